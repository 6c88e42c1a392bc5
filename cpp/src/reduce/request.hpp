// What a plan is compiled for: all that the reduce stage reads besides the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tallynet/inference.hpp"

namespace tallynet::engine {

/// How much of a variable's evidence is known when the plan is made.
enum class Role : std::uint8_t {
  Free,   ///< Unobserved.
  Fixed,  ///< Observed in a known state.
  Late,   ///< Observed, in a state that each run gives.
  Soft    ///< Weighted by a likelihood or an indicator that each run gives.
};

enum class Goal : std::uint8_t {
  Marginals,  ///< Of each target.
  Joint,      ///< Of the targets together.
  Maximum,    ///< Over the targets, with all else summed.
  Sample,     ///< Of the targets, which are all the evidence's ancestors.
  Gradient    ///< By every number of the factors that matter.
};

struct Request {
  Goal goal = Goal::Marginals;
  Method method = Method::Tally;
  std::vector<Role> roles;  ///< By variable.
  std::vector<int> states;  ///< By variable; read where the role is Fixed.
  std::vector<int> targets;
  /// False drops the parts that no target depends on, and with them P(evidence).
  bool needs_total = true;

  bool operator==(const Request&) const = default;
};

}  // namespace tallynet::engine
