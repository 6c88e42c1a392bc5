// A binary tree of two-table steps over a problem's leaves: the collect pass.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "network/plan/costs.hpp"
#include "network/reduce/problem.hpp"

namespace tallynet::engine {

/// An axis of a table in the tree. It is open because some leaf outside the table has it too.
struct OpenAxis {
  int axis = 0;
  int leaves = 1;  ///< How many of the axis's leaves are under the table.
  int reach = 0;   ///< Their summed reach, on a tally.
  int size = 1;
};

/// What a join does with an axis that both its children have. The axis stays open unless the join
/// has all its leaves below it.
struct Meeting {
  OpenAxis open_axis;
  bool open;
  double products;  ///< The multiply-adds along this axis.
};

/// Fills in the size and the products where two sides convolve along a tally.
void convolve(const Tally& tally, const OpenAxis& a, const OpenAxis& b, Meeting& meeting);

/// Two parts of a tally are convolved, except in the last join: there one child has the total that
/// the inputs bring and the other the total that the output needs, and they must be equal.
inline bool convolves(const Axis& axis, const OpenAxis& a, const OpenAxis& b) {
  return axis.is_tally && (a.leaves + b.leaves < axis.leaves || a.reach + b.reach >= 0);
}

inline Meeting meet(const Axis& axis, const OpenAxis& a, const OpenAxis& b) {
  const OpenAxis both{a.axis, a.leaves + b.leaves, a.reach + b.reach, a.size};
  Meeting meeting{both, both.leaves < axis.leaves, static_cast<double>(a.size)};
  if (convolves(axis, a, b)) convolve(axis.tally, a, b, meeting);
  return meeting;
}

struct TreeNode {
  int left = -1;
  int right = -1;
  int leaf = -1;       ///< With no children either, the node is the number 1.
  Range open_axes;     ///< By increasing axis.
  double size = 1;     ///< The entries that it stores.
  double density = 1;  ///< For a sparse leaf, their share of its whole shape.
  double work = 0;     ///< Multiply-adds.
  bool maximises = false;
  bool is_sparse = false;

  [[nodiscard]] bool is_join() const { return left >= 0; }
};

/// Children come before their parent.
class JoinTree {
 public:
  JoinTree() = default;
  /// Starts with node i for leaf i. An axis flagged in `cut` counts as having one state.
  explicit JoinTree(const Problem& source, std::span<const char> cut = {});

  const Problem* problem = nullptr;
  std::vector<TreeNode> nodes;
  std::vector<OpenAxis> open_axes;
  std::vector<int> roots;  ///< One for each independent part.

  int add_one();
  int join(int left, int right);

  [[nodiscard]] std::span<const OpenAxis> axes(int node) const {
    return nodes[node].open_axes.in(open_axes);
  }
  /// The time to run the collect pass, in multiply-adds.
  [[nodiscard]] double cost() const;
  [[nodiscard]] std::size_t bytes() const {
    return nodes.size() * sizeof(TreeNode) + open_axes.size() * sizeof(OpenAxis);
  }

  /// Calls visit(axis, places) for each axis of a join. `places` index `open_axes`, for the left
  /// child, the right child and the join itself, and are -1 where the axis is absent.
  template <class Visit>
  void for_each_axis(int join, Visit visit) const {
    const std::array ranges{nodes[nodes[join].left].open_axes, nodes[nodes[join].right].open_axes,
                            nodes[join].open_axes};
    std::array<int, 3> taken{};
    const auto next = [&](int table) {
      const Range range = ranges[table];
      return taken[table] < range.count ? open_axes[range.first + taken[table]].axis : kNoAxis;
    };
    for (;;) {
      const std::array upcoming{next(0), next(1), next(2)};
      const int axis = std::min(upcoming[0], upcoming[1]);
      if (axis == kNoAxis) return;
      std::array<int, 3> places{};
      for (int t = 0; t < 3; ++t)
        places[t] = upcoming[t] == axis ? ranges[t].first + taken[t]++ : -1;
      visit(problem->axes[axis], places);
    }
  }

 private:
  static constexpr int kNoAxis = std::numeric_limits<int>::max();
};

/// Joins each group into its dense table and sums out the axes that only one leaf has. The results
/// are the tree's roots.
void join_groups(JoinTree& tree);

/// Joins the roots, eliminating axes in the given order. Tables wait in lists, as in lazy
/// propagation, and are multiplied only when an axis must go.
void join_in_order(JoinTree& tree, std::span<const int> order);

}  // namespace tallynet::engine
