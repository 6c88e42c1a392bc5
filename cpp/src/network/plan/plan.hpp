// The third stage: from shapes alone, a list of two-table steps with known work and memory.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "network/plan/layout.hpp"
#include "network/plan/schedule.hpp"
#include "network/plan/search.hpp"
#include "support/budget.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::engine {

struct Plan {
  std::shared_ptr<Problem> problem;  ///< Only its values ever change.
  JoinTree tree;                     ///< With one root.
  Heuristic heuristic;               ///< Of the order that the tree started from.
  double moves = 0;                  ///< Of its longest annealing.
  Slicing slicing;
  Layout layout;
  std::vector<Readout> readouts;
  std::vector<int> readout_of_target;  ///< -1 for a target without an axis.
  std::size_t results = 0;             ///< How many numbers the readouts give in all.
  Schedule schedule;
  Stats stats;
  double cost = 0;   ///< The predicted time of one run, in multiply-adds.
  bool fits = true;  ///< If not, the plan is the unsliced one, and only fit to be described.

  [[nodiscard]] TreeSearch search() const { return {problem, tree, heuristic, moves}; }
  /// The axes of the largest table.
  [[nodiscard]] std::vector<int> costly_axes() const;
};

/// Schedules a tree within the budget, recomputing and slicing if need be. The plan runs only on
/// numbers of `entry_bytes`.
Plan make_plan(TreeSearch search, const Budget& budget, std::size_t entry_bytes, Context& context);

}  // namespace tallynet::engine
