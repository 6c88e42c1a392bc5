// Where each axis lies in each table's memory.
#pragma once

#include <cstddef>
#include <vector>

#include "network/plan/join_tree.hpp"

namespace tallynet::engine {

/// Indices that are fixed during a run, which is then repeated for all their values. One can be a
/// variable, or a tally's total between two of its convolutions.
struct Slicing {
  std::vector<int> sizes;
  std::vector<int> index_of;  ///< By place in the tree's `open_axes`: an index into `sizes`, or -1.

  [[nodiscard]] int index(int place) const { return sizes.empty() ? -1 : index_of[place]; }
};

struct Layout {
  std::vector<std::size_t> strides;  ///< By place in the tree's `open_axes`.
  std::vector<double> entries;       ///< By node, in one slice.
};

/// A large table puts innermost the axes that will pass through the most steps untouched, so that
/// they form long contiguous runs for the vector kernels. Leaves keep their own order.
Layout lay_out(const JoinTree& tree, const Slicing& slicing);

}  // namespace tallynet::engine
