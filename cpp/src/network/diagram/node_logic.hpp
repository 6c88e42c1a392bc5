// A deterministic node as Boolean functions of its parents' states.
#pragma once

#include <span>
#include <vector>

#include "network/diagram/circuit.hpp"
#include "network/diagram/effort.hpp"
#include "tallynet/model.hpp"

namespace tallynet::diagram {

/// For each state of a variable, the function that is true when the variable is in it.
using StateFunctions = std::vector<Literal>;

/// Whether the node's state follows from its parents' with certainty.
bool is_deterministic(const Factor& factor, int states);

/// An input of a gate that brings a given amount whatever its parent's state. The leak is the
/// input after the last.
struct ForcedInput {
  int input = -1;
  int amount = 0;
};

/// `known` goes by variable and has the factor's parents.
StateFunctions lower_node(const Factor& factor, int states, std::span<const StateFunctions> known,
                          Circuit& circuit, Effort& effort, ForcedInput forced = {});

}  // namespace tallynet::diagram
