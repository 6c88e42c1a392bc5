// How the flip of a binary variable changes the weight of each of its terms, at full strength,
// worked out in advance.
#pragma once

#include <optional>
#include <vector>

#include "network/anytime/graph/factor_graph.hpp"

namespace tallynet::anytime {

struct FlipFactors {
  /// Empty unless every variable is binary, a gate's parents bring only a few different amounts,
  /// and no product of factors can overflow.
  static std::optional<FlipFactors> of(const FactorGraph& graph);

  /// A variable's "on" state is the one in which it brings more to its gates. The variables'
  /// entries in `effect_of_link` and `causes` follow one another.
  struct Variable {
    int off_state;
    double prior_odds;  ///< Of being on.
    int first_link;
    int first_cause;
  };
  /// A step that a term's place makes as a variable turns on. A count's parents all share one.
  struct Effect {
    Place step;
    int first_ratio;  ///< Its ratios go by the term's place before the step.
  };
  struct Ratio {
    double forward;
    double back;
  };
  /// A link to a noisy-OR.
  struct Cause {
    int term;
    double fires;
    double fails;
  };

  std::vector<Variable> variables;  ///< With one more, which marks the end.
  std::vector<int> effect_of_link;
  std::vector<Cause> causes;
  std::vector<int> first_effect;  ///< By term, and one more.
  std::vector<Effect> effects;
  std::vector<Ratio> ratios;
};

}  // namespace tallynet::anytime
