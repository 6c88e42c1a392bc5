// Runs a plan through all its slices and gathers the answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "network/run/runner.hpp"

namespace tallynet::engine {

/// What one run is asked for, beyond what its plan fixes.
struct RunOptions {
  std::size_t draws = 1;  ///< How many times states are chosen.
  std::uint64_t seed = 0;
  /// Derivatives are divided by this, or else by the run's own total.
  std::optional<Wide> divisor = {};
};

struct Outcome {
  Wide total;
  int first_zero = -1;  ///< A join whose result was all zeros.
  /// The marginals or the derivatives, by Readout::offset. Without a divisor they mean nothing if
  /// the total is zero.
  std::vector<double> results;
  /// Axes x draws: the index that each draw chose along each axis that stands for a variable.
  std::vector<std::int32_t> choices;
};

/// Empty if a number left the range of its type, which never happens to Wide.
template <class Number>
std::optional<Outcome> evaluate(const Plan& plan, const CompiledPlan* compiled,
                                const Case& evidence, const RunOptions& options, Context& context);

}  // namespace tallynet::engine
