// How a node's named parameters map to the entries that its table or gate stores.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tallynet/parameters.hpp"

namespace tallynet {

/// A factor stores its numbers in parts. A gate's inputs are the parts 0, 1, 2 and so on.
inline constexpr int kTablePart = -1;
inline constexpr int kLeakPart = -2;
inline constexpr int kOutputPart = -3;

inline const std::vector<double>& entries_of(const Gate& gate, int part) {
  return part == kLeakPart     ? gate.leak.probabilities
         : part == kOutputPart ? gate.output_table
                               : gate.inputs[part]->probabilities;
}

/// For a FactorGradient, constant or not.
template <class Derivatives>
auto& derivatives_of(Derivatives& gradient, int part) {
  return part == kTablePart    ? gradient.values
         : part == kLeakPart   ? gradient.leak
         : part == kOutputPart ? gradient.output_table
                               : gradient.inputs[part];
}

/// Zeros in the shape of every factor's numbers.
std::vector<FactorGradient> zeros_like(const Model& model);

/// For each item of `parameter_values`, its value times the derivative by it.
std::vector<double> values_times_derivatives(const Model& model,
                                             std::span<const FactorGradient> derivatives);

}  // namespace tallynet
