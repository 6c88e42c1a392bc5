#include "network/plan/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "network/plan/anneal.hpp"

namespace tallynet::engine {
namespace {

void drop_parts_without_targets(JoinTree& tree) {
  const Problem& problem = *tree.problem;
  std::vector<char> wanted_axis(problem.axes.size());
  for (const VariableAxis& target : problem.targets) {
    if (target.dimension.axis >= 0) wanted_axis[target.dimension.axis] = 1;
  }
  std::vector<char> wanted(tree.nodes.size());
  for (int n = 0; n < std::ssize(wanted); ++n) {
    const TreeNode& node = tree.nodes[n];
    const auto is_wanted = [&](const OpenAxis& open_axis) {
      return wanted_axis[open_axis.axis] != 0;
    };
    wanted[n] = static_cast<char>(node.is_join() ? wanted[node.left] != 0 || wanted[node.right] != 0
                                                 : std::ranges::any_of(tree.axes(n), is_wanted));
  }
  std::erase_if(tree.roots, [&](int root) { return wanted[root] == 0; });
  tree = with_cut(tree, {});
}

TreeSearch greedy(const std::shared_ptr<Problem>& problem, Heuristic heuristic, double limit,
                  Context& context) {
  TreeSearch search{problem, JoinTree(*problem), heuristic};
  join_groups(search.tree);
  Triangulation triangulation = triangulate(search.tree, heuristic, limit, context);
  search.too_wide = std::move(triangulation.too_wide);
  if (!search.too_wide.empty()) return search;
  context.poll();
  join_in_order(search.tree, triangulation.order);
  if (!problem->needs_total) drop_parts_without_targets(search.tree);
  return search;
}

/// Derivatives take two backward steps for each join.
double passes(const Problem& problem) {
  const Answer answer = problem.flags.answer;
  return answer == Answer::Derivatives || (answer == Answer::Marginals && !problem.targets.empty())
             ? 3
             : 1;
}

}  // namespace

double TreeSearch::run_cost() const {
  return too_wide.empty() ? passes(*problem) * tree.cost()
                          : std::numeric_limits<double>::infinity();
}

double TreeSearch::planning_cost() const {
  constexpr std::size_t kLeavesPerPlan = 10;  // Its fixed cost.
  return kCostPerLeaf * static_cast<double>(problem->leaves.size() + kLeavesPerPlan);
}

TreeSearch start_search(Problem problem, double limit, Context& context) {
  context.poll();
  const Heuristic heuristic =
      problem.flags.uses_tallies ? Heuristic::WeightedMinFill : Heuristic::MinWeight;
  return greedy(std::make_shared<Problem>(std::move(problem)), heuristic, limit, context);
}

void improve(TreeSearch& search, double runs, double most_cost, Context& context) {
  constexpr double kShareOfRunTime = 0.5;
  constexpr double kFirstMovesPerLeaf = 16;
  constexpr double kGrowth = 2.5;
  constexpr double kMostMoves = 2e8;
  constexpr int kRoundsBeforeGivingUp = 4;
  constexpr double kPatience = 2e10;  // About a second.
  constexpr double kMostLateGain = 1e6;
  for (const Heuristic heuristic : {Heuristic::MinFill, Heuristic::MinWeight}) {
    if (search.too_wide.empty()) break;
    TreeSearch other = greedy(search.problem, heuristic, kHopelessSize, context);
    if (other.too_wide.empty()) search = std::move(other);
  }
  if (!search.too_wide.empty()) return;
  const Problem& problem = *search.problem;
  const auto leaves = static_cast<double>(problem.leaves.size());
  double cost = search.tree.cost();
  double spent = 0;
  const auto affordable = [&] {
    const double largest = std::ranges::max_element(search.tree.nodes, {}, &TreeNode::size)->size;
    return kShareOfRunTime * runs * (passes(problem) * cost + cost_of_fresh_memory(3 * largest)) -
           spent;
  };

  const double order_cost = kCostPerLeaf / 2 * leaves;
  for (const Heuristic heuristic : {Heuristic::MinFill, Heuristic::MinWeight}) {
    if (search.moves > 0 || affordable() < 6 * order_cost) break;
    spent += order_cost;
    TreeSearch other = greedy(search.problem, heuristic, kHopelessSize, context);
    if (!other.too_wide.empty() || other.tree.cost() >= cost) continue;
    cost = other.tree.cost();
    search = std::move(other);
  }

  // Short rounds come first, since each lowers the cost and with it the effort that pays.
  double best_gain = 1;
  for (int round = 0;; ++round) {
    const double moves = std::max(kFirstMovesPerLeaf * leaves, kGrowth * search.moves);
    if (moves * kCostPerMove > affordable() || moves > kMostMoves) return;
    // A tree that stays out of reach will be refused, and should be soon. Long rounds can find what
    // short ones missed, though, so one that is not far off gets a little more time.
    const double hoped_for = passes(problem) * cost / (best_gain * best_gain);
    const bool patient = spent + moves * kCostPerMove < std::min(kPatience, most_cost / 20) &&
                         hoped_for < kMostLateGain * most_cost;
    if (round >= kRoundsBeforeGivingUp && hoped_for > most_cost && !patient) return;
    search.tree = anneal(search.tree, {}, moves, static_cast<std::uint64_t>(moves), context);
    search.moves = moves;
    best_gain = std::max(cost / search.tree.cost(), std::sqrt(best_gain));
    cost = search.tree.cost();
    spent += moves * kCostPerMove;
  }
}

}  // namespace tallynet::engine
