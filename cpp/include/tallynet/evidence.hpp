// Evidence and targets by name.
//
//   const Posterior posterior = infer(net, observe(net, {{"siren", "1"}, {"gauge", {.2, .8}}}));
//   posterior[net.index("storm")];
#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "tallynet/inference.hpp"
#include "tallynet/intervals.hpp"

namespace tallynet {

/// A variable with its observed state, or with a likelihood for each of its states.
struct Observation {
  Observation(std::string name, std::string observed)
      : variable(std::move(name)), state(std::move(observed)) {}
  /// The state whose name is this number, such as a count. It is never a position.
  Observation(std::string name, int observed)
      : variable(std::move(name)), state(std::to_string(observed)) {}
  Observation(std::string name, std::vector<double> weights)
      : variable(std::move(name)), likelihood(std::move(weights)) {}
  Observation(std::string name, std::initializer_list<double> weights)
      : variable(std::move(name)), likelihood(weights) {}

  std::string variable;
  std::string state;
  std::vector<double> likelihood;
};

/// An unknown name throws EvidenceError, which suggests the nearest.
Evidence observe(const Model& model, const std::vector<Observation>& observations);

/// The finding that a variable is in one of these states.
Finding in_states(const Model& model, int variable, const std::vector<int>& states);

/// The states of a variable whose number lies in an interval: the one state that holds the whole
/// interval, or else those within it. Throws EvidenceError if there is none, or if the interval
/// cuts a state in two.
std::vector<int> states_in(const Variable& variable, const Interval& interval);

/// The variables of these names, as `QueryOptions::targets` and `joint` take them.
std::vector<int> indices(const Model& model, const std::vector<std::string>& names);

}  // namespace tallynet
