// A guess at the joint distribution of the variables that a block holds, learnt from earlier draws.
// The block itself is summed exactly, so importance sampling has only these few variables to guess.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "network/anytime/blocks/block_choice.hpp"

namespace tallynet::anytime {

/// A small Bayesian network. To find modes that the examples lack, a variable sometimes strays: it
/// takes a state at random instead. In most draws hardly any do, in some a few, and in some all.
class Proposal {
 public:
  /// Each example has a state for every variable of the graph. There must be at least one.
  Proposal(const FactorGraph& graph, const Held& held, std::span<const std::vector<int>> examples);

  /// The held variables, in the order in which they are drawn.
  [[nodiscard]] const std::vector<int>& variables() const { return variables_; }
  /// The mean of -ln P(example). The lower it is, the easier the variables are to guess.
  [[nodiscard]] double entropy() const { return entropy_; }

  /// Gives `states` one state for each of `variables()`, and returns the log of their chance.
  double draw(std::vector<int>& states, Random& random) const;

 private:
  struct Node {
    int states;
    std::vector<double> astray = {};   ///< Even over the states that the prior allows.
    std::vector<int> parents = {};     ///< Earlier nodes. The last varies fastest in `chances`.
    std::vector<double> chances = {};  ///< By the parents' states, and then by its own.
  };

  /// The chances of a node's states, given those of the earlier nodes.
  [[nodiscard]] std::span<const double> row(const Node& node, std::span<const int> states) const;

  std::vector<int> variables_;
  std::vector<Node> nodes_;
  double entropy_ = 0;
};

}  // namespace tallynet::anytime
