#include "network/plan/slicer.hpp"

#include <algorithm>
#include <cmath>

namespace tallynet::engine {
namespace {

/// Calls visit(place) once for each distinct index of a join's three tables.
template <class Visit>
void for_each_index(const JoinTree& tree, int join, Visit visit) {
  tree.for_each_axis(join, [&](const Axis& axis, const std::array<int, 3>& at) {
    if (at[0] < 0 || at[1] < 0 || !convolves(axis, tree.open_axes[at[0]], tree.open_axes[at[1]])) {
      return visit(std::max(at[0], at[1]));
    }
    for (const int place : at) {
      if (place >= 0) visit(place);
    }
  });
}

}  // namespace

Slicer::Slicer(const JoinTree& tree)
    : tree_(tree), index_at_(tree.open_axes.size(), -1), sizes_(tree.problem->axes.size(), 1) {
  slicing_.index_of.assign(tree.open_axes.size(), -1);
  for (auto n = static_cast<int>(tree.nodes.size()); n-- > 0;) {
    if (!tree.nodes[n].is_join()) continue;
    tree.for_each_axis(n, [&](const Axis& axis, const std::array<int, 3>& at) {
      const bool apart =
          at[0] >= 0 && at[1] >= 0 && convolves(axis, tree.open_axes[at[0]], tree.open_axes[at[1]]);
      int index = at[2] >= 0 ? index_at_[at[2]] : -1;
      for (const int place : {at[0], at[1]}) {
        if (place < 0) continue;
        if (!axis.is_tally) {
          index = tree.open_axes[place].axis;
        } else if (apart || index < 0) {
          index = static_cast<int>(sizes_.size());
          sizes_.push_back(0);
        }
        index_at_[place] = index;
        // Slices of a best explanation are compared, never added, so a summed axis is no choice.
        const bool may_slice = !tree.problem->flags.maximises || axis.maximised;
        sizes_[index] = may_slice ? tree.open_axes[place].size : 1;
      }
    });
  }
}

int Slicer::best_index(bool variables_only) const {
  // The sum of cubed sizes is a smooth measure of peak memory, in which the largest tables count
  // most.
  std::vector<double> bulk(sizes_.size());
  std::vector<double> work(sizes_.size());
  double all_bulk = 0;
  double all_work = 0;
  for (int n = 0; n < std::ssize(tree_.nodes); ++n) {
    const TreeNode& node = tree_.nodes[n];
    double entries = 1;
    const int end = node.open_axes.first + node.open_axes.count;
    for (int place = node.open_axes.first; place < end; ++place) {
      if (slicing_.index_of[place] < 0) entries *= tree_.open_axes[place].size;
    }
    entries *= node.density;
    const double cube = entries * entries * entries;
    all_bulk += cube;
    for (int place = node.open_axes.first; place < end; ++place) {
      if (slicing_.index_of[place] < 0 && index_at_[place] >= 0) bulk[index_at_[place]] += cube;
    }
    if (!node.is_join()) continue;
    const double own_work = sliced_work(tree_, slicing_, n);
    all_work += own_work;
    for_each_index(tree_, n, [&](int place) { work[index_at_[place]] += own_work; });
  }
  int best = -1;
  double best_score = 0;
  const std::size_t candidates = variables_only ? tree_.problem->axes.size() : sizes_.size();
  for (std::size_t index = 0; index < candidates; ++index) {
    const double size = sizes_[index];
    const double gain = -std::log1p(-bulk[index] / all_bulk * (1 - 1 / (size * size * size)));
    const double overhead = std::log(size - (size - 1) * std::min(1.0, work[index] / all_work));
    const double score = gain / (overhead + 0.02 * std::log(size + 1));
    if (score <= best_score) continue;
    best_score = score;
    best = static_cast<int>(index);
  }
  return best;
}

void Slicer::slice(int index) {
  for (std::size_t place = 0; place < index_at_.size(); ++place) {
    if (index_at_[place] == index)
      slicing_.index_of[place] = static_cast<int>(slicing_.sizes.size());
  }
  slicing_.sizes.push_back(sizes_[index]);
}

double sliced_work(const JoinTree& tree, const Slicing& slicing, int join) {
  double work = tree.nodes[join].work;
  if (slicing.sizes.empty()) return work;
  for (const int size : slicing.sizes) work *= size;
  for_each_index(tree, join, [&](int place) {
    if (slicing.index(place) >= 0) work /= tree.open_axes[place].size;
  });
  return work;
}

}  // namespace tallynet::engine
