// Chooses indices to slice: those that shrink the largest tables most for the least extra work.
#pragma once

#include <vector>

#include "network/plan/layout.hpp"

namespace tallynet::engine {

class Slicer {
 public:
  /// The tree must outlive the slicer.
  explicit Slicer(const JoinTree& tree);

  /// An index is a variable's axis, or a number past all axes for a stretch of a tally.
  /// Returns -1 if none is left.
  [[nodiscard]] int best_index(bool variables_only) const;
  void slice(int index);

  [[nodiscard]] const Slicing& slicing() const { return slicing_; }

 private:
  const JoinTree& tree_;
  std::vector<int> index_at_;  ///< By place.
  std::vector<int> sizes_;     ///< By index.
  Slicing slicing_;
};

/// The multiply-adds of a join over all slices.
double sliced_work(const JoinTree& tree, const Slicing& slicing, int join);

}  // namespace tallynet::engine
