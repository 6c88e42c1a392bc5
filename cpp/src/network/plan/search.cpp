#include "network/plan/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "network/plan/anneal.hpp"
#include "network/plan/branches.hpp"
#include "network/plan/reshape.hpp"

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

constexpr std::array kOtherHeuristics{Heuristic::MinFill, Heuristic::MinWeight};

/// The planning that pays, given the present tree.
double affordable(const TreeSearch& search, double runs) {
  constexpr double kShareOfRunTime = 0.5;
  const double largest = std::ranges::max_element(search.tree.nodes, {}, &TreeNode::size)->size;
  return kShareOfRunTime * runs * (search.run_cost() + cost_of_fresh_memory(3 * largest));
}

/// Returns the effort spent.
double try_other_orders(TreeSearch& search, double runs, Context& context) {
  const double each = kCostPerLeaf / 2 * static_cast<double>(search.problem->leaves.size());
  if (affordable(search, runs) < 6 * each) return 0;
  std::array<TreeSearch, kOtherHeuristics.size()> others;
  context.parallel_for(others.size(), [&](std::size_t i, int /*worker*/) {
    others[i] = greedy(search.problem, kOtherHeuristics[i], kHopelessSize, context);
  });
  for (TreeSearch& other : others) {
    if (other.run_cost() < search.run_cost()) search = std::move(other);
  }
  return each * static_cast<double>(others.size());
}

/// Short rounds come first, since each lowers the cost and with it the effort that pays.
void anneal_in_rounds(TreeSearch& search, double runs, double spent, double most_cost,
                      Context& context) {
  constexpr double kFirstMovesPerLeaf = 16;
  constexpr double kGrowth = 2.5;
  constexpr double kMostMoves = 2e8;
  constexpr int kRoundsBeforeGivingUp = 4;
  constexpr double kPatience = 2e10;  // About a second.
  constexpr double kMostLateGain = 1e6;
  const auto leaves = static_cast<double>(search.problem->leaves.size());
  double best_gain = 1;
  for (int round = 0;; ++round) {
    const double moves = std::max(kFirstMovesPerLeaf * leaves, kGrowth * search.moves);
    spent += moves * kCostPerMove;
    if (spent > affordable(search, runs) || moves > kMostMoves) return;
    // A tree that stays out of reach will be refused, and should be soon. Long rounds can find what
    // short ones missed, though, so one that is not far off gets a little more time.
    const double cost = search.run_cost();
    const double hoped_for = cost / (best_gain * best_gain);
    const bool patient = round < kRoundsBeforeGivingUp ||
                         (spent < kPatience && hoped_for < kMostLateGain * most_cost);
    if (hoped_for > most_cost && !(patient && spent < most_cost / 20)) return;
    search.tree = anneal(search.tree, {}, moves, static_cast<std::uint64_t>(moves), context);
    search.moves = moves;
    best_gain = std::max(cost / search.run_cost(), std::sqrt(best_gain));
  }
}

}  // namespace

double TreeSearch::run_cost() const {
  return too_wide.empty() ? passes(*problem) * tree.cost()
                          : std::numeric_limits<double>::infinity();
}

double TreeSearch::planning_cost() const {
  constexpr std::size_t kLeavesPerPlan = 10;  // A plan's fixed cost, counted in leaves.
  return kCostPerLeaf * static_cast<double>(problem->leaves.size() + kLeavesPerPlan);
}

TreeSearch start_search(Problem problem, double limit, Context& context) {
  context.poll();
  const Heuristic heuristic =
      problem.flags.uses_tallies ? Heuristic::WeightedMinFill : Heuristic::MinWeight;
  return greedy(std::make_shared<Problem>(std::move(problem)), heuristic, limit, context);
}

void improve(TreeSearch& search, double runs, double most_cost, Context& context) {
  for (const Heuristic heuristic : kOtherHeuristics) {
    if (search.too_wide.empty()) break;
    TreeSearch other = greedy(search.problem, heuristic, kHopelessSize, context);
    if (other.too_wide.empty()) search = std::move(other);
  }
  if (!search.too_wide.empty()) return;
  const double spent = search.moves == 0 ? try_other_orders(search, runs, context) : 0;
  anneal_in_rounds(search, runs, spent, most_cost, context);
  if (runs * search.run_cost() > 4 * search.planning_cost()) centre_root(search.tree);
}

}  // namespace tallynet::engine
