// Runs a plan through all its slices and gathers the answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "run/machine.hpp"

namespace tallynet::engine {

/// For the goals that choose states.
struct Draws {
  std::size_t count = 1;
  std::uint64_t seed = 0;
};

/// If the total is zero, only derivatives are filled in.
struct Outcome {
  Wide total;
  int first_zero = -1;            ///< A join whose result was all zeros.
  std::vector<double> marginals;  ///< By Reading::offset.
  std::vector<Wide> derivatives;  ///< Likewise.
  /// By axis, each draw's index along it; empty for a plain tally or an axis that was summed.
  std::vector<std::vector<std::int32_t>> choices;

  /// The state that a draw gave to a target of the problem.
  [[nodiscard]] int state(const Problem& problem, const Placement& target, std::size_t draw) const {
    const int axis = target.use.axis;
    return problem.states[target.states.first + (axis < 0 ? 0 : choices[axis][draw])];
  }
};

/// Empty if a number left the range of its type, which never happens to Wide.
template <class Number>
std::optional<Outcome> evaluate(const Plan& plan, const Program* program, const Case& evidence,
                                Draws draws, Context& context);

}  // namespace tallynet::engine
