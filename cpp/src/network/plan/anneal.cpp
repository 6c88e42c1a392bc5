#include "network/plan/anneal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "network/plan/reshape.hpp"
#include "network/plan/rotations.hpp"
#include "support/random.hpp"

namespace tallynet::engine {
namespace {

/// For each root, the joins that annealing may move. Moving the others would gain nothing: those
/// inside a small gate, those that multiply a table by a vector, and the cheapest branches of a
/// huge tree.
std::vector<std::vector<int>> movable_joins(const JoinTree& tree) {
  constexpr std::size_t kMostJoins = 20000;
  const std::size_t count = tree.nodes.size();
  std::vector<char> movable(count);
  std::vector<int> group(count, -1);
  std::vector<double> below(count);
  for (std::size_t n = 0; n < count; ++n) {
    const TreeNode& node = tree.nodes[n];
    if (node.leaf >= 0) group[n] = tree.problem->leaves[node.leaf].group;
    if (!node.is_join()) continue;
    const TreeNode& left = tree.nodes[node.left];
    const TreeNode& right = tree.nodes[node.right];
    if (group[node.left] == group[node.right]) group[n] = group[node.left];
    const bool absorbs =
        !left.is_sparse && !right.is_sparse &&
        std::min(left.open_axes.count, right.open_axes.count) <= 1 &&
        (node.work <= std::max(left.size, right.size) || node.open_axes.count <= 1);
    movable[n] = static_cast<char>(movable[node.left] != 0 || movable[node.right] != 0 ||
                                   (group[n] < 0 && !absorbs));
    below[n] = below[node.left] + below[node.right] + node.work;
  }
  double least = 0;
  if (count > 2 * kMostJoins) {
    std::vector<double> ranked = below;
    std::ranges::nth_element(ranked, ranked.begin() + kMostJoins, std::greater());
    least = ranked[kMostJoins];
  }
  std::vector<std::vector<int>> parts;
  for (const int root : tree.roots) {
    std::vector<int> joins;
    for (std::vector<int> pending{root}; !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      if (movable[node] == 0 || below[node] <= least) continue;
      joins.push_back(node);
      pending.insert(pending.end(), {tree.nodes[node].left, tree.nodes[node].right});
    }
    if (joins.size() > 1) parts.push_back(std::move(joins));
  }
  return parts;
}

Rotations::Tolerances exponential_quantiles() noexcept {
  Rotations::Tolerances quantiles{};
  for (std::size_t i = 0; i < quantiles.size(); ++i)
    quantiles[i] = static_cast<float>(-std::log((static_cast<double>(i) + 0.5) / quantiles.size()));
  return quantiles;
}

const Rotations::Tolerances kExponential = exponential_quantiles();

/// A move that multiplies its two steps' cost by r is taken with probability r^(-beta / ln 2).
Rotations::Tolerances tolerances_at(double beta) {
  Rotations::Tolerances tolerances{};
  const auto temperature = static_cast<float>(std::numbers::ln2 / beta);
  for (std::size_t i = 0; i < tolerances.size(); ++i)
    tolerances[i] = std::exp(kExponential[i] * temperature);
  return tolerances;
}

void anneal_part(Rotations& rotations, int sweeps, Random& random, Context& context,
                 std::vector<Children>& best) {
  constexpr double kFirstBeta = 2.5;
  constexpr double kLastBeta = 16;
  const int sweeps_a_round = std::clamp(sweeps / 24, 1, 8);
  const int rounds = std::max(1, sweeps / sweeps_a_round);
  double lowest = rotations.cost();
  for (int round = 0; round < rounds; ++round) {
    const double share = (round + 1.0) / rounds;
    const double beta = kFirstBeta + (kLastBeta - kFirstBeta) * share;
    const auto tolerances = tolerances_at(round + 1 == rounds ? 4 * beta : beta);
    rotations.sweep(sweeps_a_round, tolerances, random);
    context.report("planning", round + 1, rounds);
    if (const double cost = rotations.cost(); cost < lowest) {
      lowest = cost;
      rotations.copy_children(best);
    }
  }
}

JoinTree anneal_once(const JoinTree& tree, std::span<const char> cut, double moves, Random random,
                     Context& context) {
  constexpr double kFewestSweeps = 2;
  constexpr double kMostSweeps = 30000;
  std::vector<Children> children = children_of(tree);
  const double whole = tree.cost();
  for (const std::vector<int>& joins : movable_joins(tree)) {
    double cost = 0;
    for (const int join : joins)
      cost += tree.nodes[join].work + kCostPerEntry * tree.nodes[join].size;
    const double sweeps = moves * (cost / whole) / static_cast<double>(joins.size());
    if (!(sweeps >= kFewestSweeps)) continue;
    Rotations rotations(tree, joins);
    anneal_part(rotations, static_cast<int>(std::min(sweeps, kMostSweeps)), random, context,
                children);
  }
  return rebuild(tree, children, cut);
}

}  // namespace

JoinTree anneal(const JoinTree& tree, std::span<const char> cut, double moves, std::uint64_t seed,
                Context& context) {
  // Two runs with three quarters of the moves each do about as well as one with all, since luck
  // plays a large part. Threads cannot share one run: its moves are too short.
  constexpr double kLeastMovesForTwo = 3e4;
  if (moves < kLeastMovesForTwo) return anneal_once(tree, cut, moves, Random(seed), context);
  std::array<JoinTree, 2> found;
  context.parallel_for(found.size(), [&](std::size_t run, int /*worker*/) {
    found[run] = anneal_once(tree, cut, 0.75 * moves, Random(seed, run), context);
  });
  return std::move(*std::ranges::min_element(found, {}, &JoinTree::cost));
}

}  // namespace tallynet::engine
