#include "network/plan/reshape.hpp"

namespace tallynet::engine {

std::vector<Children> children_of(const JoinTree& tree) {
  std::vector<Children> children;
  children.reserve(tree.nodes.size());
  for (const TreeNode& node : tree.nodes) children.push_back({node.left, node.right});
  return children;
}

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

JoinTree with_cut(const JoinTree& tree, std::span<const char> cut) {
  return rebuild(tree, children_of(tree), cut);
}

}  // namespace tallynet::engine
