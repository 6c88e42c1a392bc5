// A scope is a list of variables by index, such as a factor's axes or a node's parents.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tallynet/model.hpp"

namespace tallynet {

/// In a Bayesian network, the parents of the variable whose factor this is.
inline std::span<const int> parents_of(const Factor& factor) {
  return std::span(factor.scope).first(factor.scope.size() - 1);
}

inline std::span<const int> parents_of(const Model& model, int variable) {
  return parents_of(model.factors()[variable]);
}

/// The number of states of each variable in a scope. `variables` may also be nodes.
template <class Size = int, class Variables>
std::vector<Size> sizes_of(std::span<const int> scope, const Variables& variables) {
  std::vector<Size> sizes;
  sizes.reserve(scope.size());
  for (const int variable : scope) sizes.push_back(variables[variable].states.size());
  return sizes;
}

inline std::vector<std::string> names_of(std::span<const int> scope,
                                         const std::vector<Variable>& variables) {
  std::vector<std::string> names;
  names.reserve(scope.size());
  for (const int variable : scope) names.push_back(variables[variable].name);
  return names;
}

/// The number of joint states, as a double because it may be astronomical.
inline double joint_states(std::span<const int> scope, const std::vector<Variable>& variables) {
  double product = 1;
  for (const int variable : scope) product *= variables[variable].states.size();
  return product;
}

/// Moves to the next joint state of axes with these sizes, the last axis fastest. Returns how many
/// axes went back to state 0, which after the last joint state is all of them.
inline std::size_t next_joint_state(std::span<int> states, std::span<const int> sizes) {
  std::size_t axis = states.size();
  for (; axis > 0 && ++states[axis - 1] == sizes[axis - 1]; --axis) states[axis - 1] = 0;
  return states.size() - axis;
}

}  // namespace tallynet
