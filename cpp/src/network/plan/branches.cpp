#include "network/plan/branches.hpp"

#include <algorithm>
#include <cstddef>
#include <queue>
#include <utility>

namespace tallynet::engine {
namespace {

constexpr std::size_t kMostBranches = 8;

/// A step's time on two threads, outside a branch.
double shared_cost(const TreeNode& node, double cost) {
  return node.work >= kLeastSharedWork && cost >= node.work ? 0.6 * cost : cost;
}

}  // namespace

std::vector<Branch> find_branches(const JoinTree& tree, std::span<const double> costs) {
  std::vector<double> below(costs.begin(), costs.end());
  double unbranched = 0;
  for (std::size_t n = 0; n < below.size(); ++n) {
    const TreeNode& node = tree.nodes[n];
    if (node.is_join()) below[n] += below[node.left] + below[node.right];
    unbranched += shared_cost(node, costs[n]);
  }
  const int root = tree.roots.front();
  if (below[root] < kCostPerTask) return {};

  // The trunk takes the top of the costliest subtree, until the others can keep a thread as busy.
  std::priority_queue<std::pair<double, int>> subtrees;
  subtrees.emplace(below[root], root);
  double trunk = 0;
  double rest = below[root];
  while (subtrees.top().first > rest / 2 && tree.nodes[subtrees.top().second].is_join()) {
    const int top = subtrees.top().second;
    subtrees.pop();
    trunk += shared_cost(tree.nodes[top], costs[top]);
    rest -= costs[top];
    for (const int child : {tree.nodes[top].left, tree.nodes[top].right})
      subtrees.emplace(below[child], child);
  }
  if (trunk + rest / 2 > 0.9 * unbranched) return {};

  std::vector<Branch> branches(std::min(kMostBranches, subtrees.size()));
  std::vector<double> loads(branches.size());
  for (; !subtrees.empty(); subtrees.pop()) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += subtrees.top().first;
    branches[lightest - loads.begin()].push_back(subtrees.top().second);
  }
  return branches;
}

}  // namespace tallynet::engine
