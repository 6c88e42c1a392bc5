// Finds a cheap join tree, with an effort that follows the predicted run time.
#pragma once

#include <memory>
#include <vector>

#include "network/plan/join_tree.hpp"
#include "network/plan/triangulate.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

/// The best tree found for a problem so far.
struct TreeSearch {
  std::shared_ptr<Problem> problem;
  JoinTree tree;
  Heuristic heuristic{};      ///< Of the elimination order that the tree started from.
  double moves = 0;           ///< Of the longest annealing so far.
  std::vector<int> too_wide;  ///< Filled, and the tree unfinished, if no order kept to the limit.

  /// The predicted time of one run, which may go over the tree more than once. Infinite
  /// if the tree is unfinished.
  [[nodiscard]] double run_cost() const;
  /// The predicted time that it took to get the first tree.
  [[nodiscard]] double planning_cost() const;
};

/// One greedy order, whose cliques may total `limit`.
TreeSearch start_search(Problem problem, double limit, Context& context);

/// Tries other orders and anneals, for as long as that pays over `runs` runs. Gives up early on a
/// tree that shows no sign of coming down to `most_cost`.
void improve(TreeSearch& search, double runs, double most_cost, Context& context);

}  // namespace tallynet::engine
