#include "network/plan/join_tree.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tallynet::engine {
namespace {

double triangle(int side) { return side > 0 ? 0.5 * side * (side + 1.0) : 0; }

}  // namespace

void convolve(const Tally& tally, const OpenAxis& a, const OpenAxis& b, Meeting& meeting) {
  const Window result = tally.window(meeting.open_axis.reach);
  meeting.open_axis.size = result.size;
  // Whichever side holds the output is indexed by the total of the other two tables.
  Window first = tally.window(a.reach);
  Window second = tally.window(b.reach);
  Window total = result;
  if (a.reach < 0) std::swap(first, total);
  if (b.reach < 0) std::swap(second, total);
  double products = static_cast<double>(first.size) * second.size;
  if (tally.combine == Combine::Sum) {
    if (!tally.merges_low) products -= triangle(total.first - first.first - second.first);
    if (!tally.merges_high) products -= triangle(first.last() + second.last() - total.last());
  }
  meeting.products = std::max(products, 1.0);
}

JoinTree::JoinTree(const Problem& source, std::span<const char> cut) : problem(&source) {
  nodes.reserve(2 * source.leaves.size() + source.leaves.size() / 2 + 4);
  open_axes.reserve(3 * source.dimensions.size());
  for (const Leaf& leaf : source.leaves) {
    TreeNode node{.leaf = static_cast<int>(nodes.size()),
                  .open_axes = {static_cast<int>(open_axes.size()), leaf.dimensions.count}};
    for (const Dimension& dimension : leaf.dimensions.in(source.dimensions)) {
      open_axes.push_back({dimension.axis, 1, dimension.reach,
                           !cut.empty() && cut[dimension.axis] != 0 ? 1 : dimension.size});
      node.size *= open_axes.back().size;
    }
    if (const std::optional<Range>& ones = leaf.ones) {
      node.density = std::min(1.0, ones->count / node.size);
      node.is_sparse = true;
      node.size *= node.density;
    }
    nodes.push_back(node);
  }
}

int JoinTree::add_one() {
  nodes.emplace_back();
  return static_cast<int>(nodes.size()) - 1;
}

int JoinTree::join(int left, int right) {
  // A step can take one sparse leaf, so the second is first written out in full.
  if (nodes[left].is_sparse && nodes[right].is_sparse) right = join(right, add_one());
  TreeNode node{.left = left,
                .right = right,
                .open_axes = {static_cast<int>(open_axes.size()), 0},
                .work = nodes[left].density * nodes[right].density};
  node.maximises = problem->flags.maximises;
  int i = nodes[left].open_axes.first;
  int j = nodes[right].open_axes.first;
  const int left_end = i + nodes[left].open_axes.count;
  const int right_end = j + nodes[right].open_axes.count;
  while (i < left_end || j < right_end) {
    Meeting next{};
    if (i < left_end && j < right_end && open_axes[i].axis == open_axes[j].axis) {
      next = meet(problem->axes[open_axes[i].axis], open_axes[i], open_axes[j]);
      ++i;
      ++j;
    } else {
      const OpenAxis& alone =
          open_axes[j == right_end || (i < left_end && open_axes[i].axis < open_axes[j].axis)
                        ? i++
                        : j++];
      next = {alone, alone.leaves < problem->axes[alone.axis].leaves,
              static_cast<double>(alone.size)};
    }
    node.maximises = node.maximises && problem->axes[next.open_axis.axis].maximised;
    node.work *= next.products;
    if (!next.open) continue;
    open_axes.push_back(next.open_axis);
    node.size *= next.open_axis.size;
    ++node.open_axes.count;
  }
  nodes.push_back(node);
  return static_cast<int>(nodes.size()) - 1;
}

double JoinTree::cost() const {
  double total = 0;
  for (const TreeNode& node : nodes) total += node.work + kCostPerEntry * node.size;
  return total;
}

void join_groups(JoinTree& tree) {
  const Problem& problem = *tree.problem;
  const auto leaves = static_cast<int>(problem.leaves.size());
  tree.roots.reserve(leaves);
  for (int leaf = 0; leaf < leaves;) {
    const int group = problem.leaves[leaf].group;
    int node = leaf++;
    while (group >= 0 && leaf < leaves && problem.leaves[leaf].group == group) {
      node = tree.join(node, leaf++);
    }
    const auto is_private = [&](const OpenAxis& open_axis) {
      return problem.axes[open_axis.axis].leaves == 1;
    };
    if (std::ranges::any_of(tree.axes(node), is_private)) node = tree.join(node, tree.add_one());
    tree.roots.push_back(node);
  }
}

void join_in_order(JoinTree& tree, std::span<const int> order) {
  std::vector<int> turn(tree.problem->axes.size());
  for (int i = 0; i < std::ssize(order); ++i) turn[order[i]] = i;
  const std::vector<int> pieces = std::exchange(tree.roots, {});
  // Each table waits, in a linked list, for the first of its axes to go.
  std::vector<int> first_waiting(order.size(), -1);
  std::vector<int> next_waiting(tree.nodes.size() + 3 * pieces.size());
  const auto put_aside = [&](int node) {
    if (tree.axes(node).empty()) return tree.roots.push_back(node);
    auto soonest = static_cast<int>(order.size());
    for (const OpenAxis& open_axis : tree.axes(node))
      soonest = std::min(soonest, turn[open_axis.axis]);
    next_waiting[node] = std::exchange(first_waiting[soonest], node);
  };
  for (const int piece : pieces) put_aside(piece);

  std::vector<int> bucket;
  const auto larger = [&](int a, int b) {
    return std::pair(tree.nodes[a].size, a) > std::pair(tree.nodes[b].size, b);
  };
  const auto take_smallest = [&] {
    std::ranges::pop_heap(bucket, larger);
    const int node = bucket.back();
    bucket.pop_back();
    return node;
  };
  for (const int first : first_waiting) {
    for (int node = first; node >= 0; node = next_waiting[node]) bucket.push_back(node);
    std::ranges::make_heap(bucket, larger);
    while (bucket.size() > 1) {
      const int smallest = take_smallest();
      bucket.push_back(tree.join(take_smallest(), smallest));
      std::ranges::push_heap(bucket, larger);
    }
    if (!bucket.empty()) put_aside(take_smallest());
  }
}

}  // namespace tallynet::engine
