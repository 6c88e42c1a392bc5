#include "network/plan/anneal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "network/plan/rotations.hpp"
#include "support/random.hpp"

namespace tallynet::engine {
namespace {

using Children = std::array<int, 2>;

std::vector<Children> children_of(const JoinTree& tree) {
  std::vector<Children> children;
  children.reserve(tree.nodes.size());
  for (const TreeNode& node : tree.nodes) children.push_back({node.left, node.right});
  return children;
}

/// Builds the tree that has the nodes of `like`, connected as `children` says.
JoinTree rebuild(const JoinTree& like, std::span<const Children> children,
                 std::span<const char> cut) {
  JoinTree tree(*like.problem, cut);
  std::vector<int> built(children.size(), -1);
  std::vector<int> pending;
  for (const int root : like.roots) {
    for (pending.push_back(root); !pending.empty();) {
      const int node = pending.back();
      const auto [left, right] = children[node];
      if (left >= 0 && built[left] < 0) {
        pending.insert(pending.end(), {right, left});
        continue;
      }
      const int leaf = like.nodes[node].leaf;
      built[node] = left >= 0   ? tree.join(built[left], built[right])
                    : leaf >= 0 ? leaf
                                : tree.add_one();
      pending.pop_back();
    }
    tree.roots.push_back(built[root]);
  }
  return tree;
}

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

/// Between rounds the tree is cut afresh into regions, which threads can work on apart.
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
    const std::size_t regions = rotations.split_into_regions(random);
    const std::uint64_t seed = random.bits();
    context.parallel_for(regions, [&](std::size_t region, int /*worker*/) {
      rotations.sweep(region, sweeps_a_round, tolerances, Random(seed, region));
    });
    context.report("planning", round + 1, rounds);
    if (const double cost = rotations.cost(); cost < lowest) {
      lowest = cost;
      rotations.copy_children(best);
    }
  }
}

}  // namespace

JoinTree anneal(const JoinTree& tree, std::span<const char> cut, double moves, std::uint64_t seed,
                Context& context) {
  constexpr double kFewestSweeps = 2;
  constexpr double kMostSweeps = 30000;
  std::vector<Children> children = children_of(tree);
  const double whole = tree.cost();
  Random random(seed);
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

JoinTree with_cut(const JoinTree& tree, std::span<const char> cut) {
  return rebuild(tree, children_of(tree), cut);
}

}  // namespace tallynet::engine
