#include "plan/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "plan/anneal.hpp"

namespace tallynet::engine {
namespace {

void drop_parts_without_targets(JoinTree& tree) {
  const Problem& problem = *tree.problem;
  std::vector<char> wanted_axis(problem.axes.size());
  for (const Placement& target : problem.targets) {
    if (target.use.axis >= 0) wanted_axis[target.use.axis] = 1;
  }
  std::vector<char> wanted(tree.nodes.size());
  for (int n = 0; n < std::ssize(wanted); ++n) {
    const TreeNode& node = tree.nodes[n];
    const auto is_wanted = [&](const Held& held) { return wanted_axis[held.axis] != 0; };
    wanted[n] = static_cast<char>(node.is_join() ? wanted[node.left] != 0 || wanted[node.right] != 0
                                                 : std::ranges::any_of(tree.axes(n), is_wanted));
  }
  std::erase_if(tree.roots, [&](int root) { return wanted[root] == 0; });
  tree = with_cut(tree, {});
}

Draft greedy(const Problem& problem, Heuristic heuristic, double limit, Context& context) {
  Draft draft{JoinTree(problem), heuristic};
  join_groups(draft.tree);
  Triangulation triangulation = triangulate(draft.tree, heuristic, limit, context);
  draft.too_wide = std::move(triangulation.too_wide);
  if (!draft.too_wide.empty()) return draft;
  context.poll();
  join_in_order(draft.tree, triangulation.order);
  if (!problem.needs_total) drop_parts_without_targets(draft.tree);
  return draft;
}

}  // namespace

Draft draft_tree(const Problem& problem, Method method, double limit, Context& context) {
  const Heuristic heuristic =
      method == Method::Tally ? Heuristic::WeightedMinFill : Heuristic::MinWeight;
  return greedy(problem, heuristic, limit, context);
}

double passes(const Problem& problem) {
  const bool differentiates = problem.goal == Goal::Gradient ||
                              (problem.goal == Goal::Marginals && !problem.targets.empty());
  return differentiates ? 3 : 1;
}

void improve(Draft& draft, double runs, Context& context) {
  constexpr double kShareOfRunTime = 0.5;
  constexpr double kFirstMovesPerLeaf = 16;
  constexpr double kGrowth = 2.5;
  constexpr double kMostMoves = 2e8;
  constexpr int kRoundsBeforeGivingUp = 4;
  const Problem& problem = *draft.tree.problem;
  const auto leaves = static_cast<double>(problem.leaves.size());
  double cost = draft.tree.cost();
  double spent = 0;
  const auto affordable = [&] {
    const double largest = std::ranges::max_element(draft.tree.nodes, {}, &TreeNode::size)->size;
    return kShareOfRunTime * runs * (passes(problem) * cost + cost_of_fresh_memory(3 * largest)) -
           spent;
  };

  const double order_cost = kCostPerLeaf / 2 * leaves;
  for (const Heuristic heuristic : {Heuristic::MinFill, Heuristic::MinWeight}) {
    if (draft.moves > 0 || affordable() < 6 * order_cost) break;
    spent += order_cost;
    Draft other = greedy(problem, heuristic, kHopelessSize, context);
    if (!other.too_wide.empty() || other.tree.cost() >= cost) continue;
    cost = other.tree.cost();
    draft = std::move(other);
  }

  // Short rounds come first, since each lowers the cost and with it the effort that pays.
  double best_gain = 1;
  for (int round = 0;; ++round) {
    const double moves = std::max(kFirstMovesPerLeaf * leaves, kGrowth * draft.moves);
    if (moves * kCostPerMove > affordable() || moves > kMostMoves) return;
    // A tree that stays out of reach will be refused, and should be soon.
    const double hoped_for = passes(problem) * cost / (best_gain * best_gain);
    if (round >= kRoundsBeforeGivingUp && hoped_for > kMostSlicedCost) return;
    draft.tree = anneal(draft.tree, {}, moves, static_cast<std::uint64_t>(moves), context);
    draft.moves = moves;
    best_gain = std::max(cost / draft.tree.cost(), std::sqrt(best_gain));
    cost = draft.tree.cost();
    spent += moves * kCostPerMove;
  }
}

}  // namespace tallynet::engine
