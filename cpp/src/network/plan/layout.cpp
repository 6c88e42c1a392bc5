#include "network/plan/layout.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace tallynet::engine {
namespace {

constexpr double kLargeTable = 64;

/// For each place, the next join at which the other side has the axis too.
std::vector<int> next_meetings(const JoinTree& tree) {
  std::vector<int> meeting(tree.open_axes.size());
  for (auto n = static_cast<int>(tree.nodes.size()); n-- > 0;) {
    if (!tree.nodes[n].is_join()) continue;
    tree.for_each_axis(n, [&](const Axis& /*axis*/, const std::array<int, 3>& at) {
      const bool passes = at[2] >= 0 && (at[0] < 0 || at[1] < 0);
      for (const int side : {0, 1}) {
        if (at[side] >= 0) meeting[at[side]] = passes ? meeting[at[2]] : n;
      }
    });
  }
  return meeting;
}

class Arranger {
 public:
  Arranger(const JoinTree& tree, const Slicing& slicing)
      : tree_(tree),
        slicing_(slicing),
        layout_{std::vector<std::size_t>(tree.open_axes.size()),
                std::vector<double>(tree.nodes.size())} {}

  Layout run() {
    for (int n = 0; n < std::ssize(tree_.nodes); ++n) {
      const TreeNode& node = tree_.nodes[n];
      order_.resize(node.open_axes.count);
      std::iota(order_.rbegin(), order_.rend(), node.open_axes.first);
      if (node.leaf >= 0) {
        const Dimension* dimensions =
            tree_.problem->dimensions.data() + tree_.problem->leaves[node.leaf].dimensions.first;
        std::ranges::sort(
            order_, {}, [&](int place) { return dimensions[place - node.open_axes.first].stride; });
      } else if (node.size >= kLargeTable) {
        order_large_table(n);
      }
      double entries = 1;
      for (const int place : order_) {
        layout_.strides[place] = static_cast<std::size_t>(std::min(entries, 0x1p62));
        entries *= extent(place);
      }
      layout_.entries[n] = node.is_sparse ? 1 : entries;  // Its ones are read where they lie.
    }
    return std::move(layout_);
  }

 private:
  [[nodiscard]] int extent(int place) const {
    return slicing_.index(place) >= 0 ? 1 : tree_.open_axes[place].size;
  }

  /// Orders a large table's axes in memory. It keeps the innermost axes of its larger child if the
  /// next join leaves them alone too, and otherwise puts innermost those that are joined last.
  void order_large_table(int n) {
    constexpr double kLongEnough = 48;
    if (meetings_.empty()) meetings_ = next_meetings(tree_);
    const TreeNode& node = tree_.nodes[n];
    const int larger = layout_.entries[node.left] >= layout_.entries[node.right] ? 0 : 1;
    int next_step = meetings_[order_.front()];
    for (const int place : order_) next_step = std::min(next_step, meetings_[place]);

    inherited_.clear();
    tree_.for_each_axis(n, [&](const Axis& /*axis*/, const std::array<int, 3>& at) {
      if (at[larger] < 0 || extent(at[larger]) == 1) return;
      const bool outlasts = at[1 - larger] < 0 && at[2] >= 0 && meetings_[at[2]] > next_step;
      inherited_.emplace_back(layout_.strides[at[larger]], outlasts ? at[2] : -1);
    });
    std::ranges::sort(inherited_);
    std::size_t kept = 0;
    double run = 1;
    for (; kept < inherited_.size() && inherited_[kept].second >= 0; ++kept) {
      run *= extent(inherited_[kept].second);
    }
    if (run < kLongEnough) kept = 0;

    const auto rank = [&](int place) {
      const auto in_child = static_cast<std::size_t>(
          std::ranges::find(inherited_, place, &std::pair<std::size_t, int>::second) -
          inherited_.begin());
      return std::tuple(std::min(in_child, kept), -meetings_[place], in_child, -place);
    };
    ranked_.clear();
    for (const int place : order_) ranked_.push_back(rank(place));
    std::ranges::sort(ranked_);
    for (std::size_t i = 0; i < order_.size(); ++i) order_[i] = -std::get<3>(ranked_[i]);

    // Beside a long tally the other axes are too few to fill vectors, so it must be contiguous.
    const auto is_long_tally = [&](int place) {
      const double length = extent(place);
      return tree_.problem->axes[tree_.open_axes[place].axis].is_tally &&
             length * length > 8 * node.size;
    };
    if (const auto tally = std::ranges::find_if(order_, is_long_tally); tally != order_.end())
      std::rotate(order_.begin(), tally, tally + 1);
  }

  const JoinTree& tree_;
  const Slicing& slicing_;
  Layout layout_;
  std::vector<int> meetings_;
  std::vector<int> order_;  ///< Innermost first.
  std::vector<std::pair<std::size_t, int>> inherited_;
  std::vector<std::tuple<std::size_t, int, std::size_t, int>> ranked_;
};

}  // namespace

Layout lay_out(const JoinTree& tree, const Slicing& slicing) {
  return Arranger(tree, slicing).run();
}

}  // namespace tallynet::engine
