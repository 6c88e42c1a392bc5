#include "network/plan/branches.hpp"

#include <algorithm>
#include <cstddef>
#include <queue>
#include <utility>

#include "network/plan/reshape.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kMostBranches = 8;

/// A node's time on two threads, outside a branch. Threads that share a middling step lose much of
/// their gain to reading what the other wrote. Huge tables are in no cache anyway.
double shared_cost(const TreeNode& node, double cost) {
  constexpr double kHugeStep = 2e7;
  if (node.work < kLeastSharedWork || cost < node.work) return cost;
  return (cost < kHugeStep ? 0.7 : 0.5) * cost;
}

/// Branches take more memory, so they must be clearly faster than two threads that share each step.
double cost_to_beat(const JoinTree& tree, std::span<const double> costs) {
  double shared = 0;
  for (std::size_t n = 0; n < costs.size(); ++n) shared += shared_cost(tree.nodes[n], costs[n]);
  return 0.93 * shared;
}

/// Turns each node's own cost into that of its subtree.
std::vector<double> costs_below(const JoinTree& tree, std::span<const double> costs) {
  std::vector<double> below(costs.begin(), costs.end());
  for (std::size_t n = 0; n < below.size(); ++n) {
    const TreeNode& node = tree.nodes[n];
    if (node.is_join()) below[n] += below[node.left] + below[node.right];
  }
  return below;
}

/// Turns round the joins on the way from the root to `node`, which becomes the root's child.
JoinTree rooted_at(const JoinTree& tree, int node, std::span<const int> parents) {
  std::vector<int> path{node};
  while (parents[path.back()] >= 0) path.push_back(parents[path.back()]);
  std::vector<Children> children = children_of(tree);
  const auto beside = [&](std::size_t i) {
    const TreeNode& parent = tree.nodes[path[i + 1]];
    return parent.left == path[i] ? parent.right : parent.left;
  };
  int rest = beside(path.size() - 2);
  for (std::size_t i = path.size() - 2; i > 0; --i) {
    children[path[i]] = {beside(i - 1), rest};
    rest = path[i];
  }
  children[path.back()] = {node, rest};
  return rebuild(tree, children, {});
}

}  // namespace

std::vector<double> node_costs(const JoinTree& tree) {
  std::vector<double> costs;
  costs.reserve(tree.nodes.size());
  for (const TreeNode& node : tree.nodes) {
    const double products =
        std::min(kCostPerListedOnce * node.work, kCostToPrepareStep + node.work);
    costs.push_back(kCostPerStep + (node.is_join() ? products + kCostPerEntry * node.size : 0));
  }
  return costs;
}

void centre_root(JoinTree& tree) {
  if (tree.roots.empty()) return;
  const std::vector<double> costs = node_costs(tree);
  const std::vector<double> below = costs_below(tree, costs);
  const int root = std::ranges::max(tree.roots, {}, [&](int n) { return below[n]; });
  if (below[root] < kCostPerTask || below[root] / 2 > cost_to_beat(tree, costs)) return;
  if (!tree.nodes[root].is_join()) return;
  // Beside the root a table is computed from both sides, which one thread would pay for in vain.
  const auto worth = [&](int n) {
    constexpr double kWeightOfExtraWork = 8;
    return std::min(below[n], below[root] - below[n]) -
           kWeightOfExtraWork * kCostPerEntry * tree.nodes[n].size;
  };
  constexpr double kLeastGain = 0.03;
  int best = -1;
  double most = std::max(worth(tree.nodes[root].left), worth(tree.nodes[root].right)) +
                kLeastGain * below[root];
  std::vector<int> parents(tree.nodes.size(), -1);
  for (int n = root; n >= 0; --n) {
    const TreeNode& node = tree.nodes[n];
    if (n != root && parents[n] < 0) continue;
    if (n != root && node.is_join() && worth(n) > most) {
      best = n;
      most = worth(n);
    }
    // A sum cannot change places with a maximum.
    if (node.is_join() && node.maximises == tree.nodes[root].maximises)
      parents[node.left] = parents[node.right] = n;
  }
  if (best >= 0) tree = rooted_at(tree, best, parents);
}

std::vector<Branch> find_branches(const JoinTree& tree, std::span<const double> costs) {
  const std::vector<double> below = costs_below(tree, costs);
  const int root = tree.roots.front();
  if (below[root] < kCostPerTask) return {};

  // The trunk takes the top of the costliest subtree, until the others can keep a thread as busy.
  // Smaller subtrees are shared out more evenly, so it goes on while that costs next to nothing.
  constexpr double kMostShare = 0.55;
  std::priority_queue<std::pair<double, int>> subtrees;
  subtrees.emplace(below[root], root);
  double trunk = 0;
  double rest = below[root];
  for (double allowance = 0.01 * rest;;) {
    const auto [largest, top] = subtrees.top();
    const TreeNode& node = tree.nodes[top];
    if (!node.is_join() || largest < rest / kMostBranches) break;
    if (largest <= kMostShare * rest) allowance -= costs[top];
    if (allowance < 0) break;
    subtrees.pop();
    trunk += shared_cost(node, costs[top]);
    rest -= costs[top];
    for (const int child : {node.left, node.right}) subtrees.emplace(below[child], child);
  }
  if (trunk + rest / 2 > cost_to_beat(tree, costs)) return {};

  std::vector<Branch> branches(std::min(kMostBranches, subtrees.size()));
  std::vector<double> loads(branches.size());
  for (; !subtrees.empty(); subtrees.pop()) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += subtrees.top().first;
    branches[lightest - loads.begin()].push_back(subtrees.top().second);
  }
  for (Branch& branch : branches)
    std::ranges::sort(branch);  // The tree's own order suits the cache.
  return branches;
}

}  // namespace tallynet::engine
