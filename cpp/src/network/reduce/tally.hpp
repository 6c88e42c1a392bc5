// The totals that a tally axis has to tell apart.
#pragma once

#include <algorithm>
#include <limits>

#include "tallynet/gate.hpp"

namespace tallynet::engine {

struct Window {
  int first = 0;
  int size = 1;

  [[nodiscard]] int last() const { return first + size - 1; }
};

/// A gate's inputs are shifted so that each brings an amount from 0 to its own "reach". A table
/// that has taken in some of the inputs is indexed by their total. A table that has taken in the
/// gate's output is indexed by the total that the remaining inputs must bring. Either way, the
/// length of the axis follows from the summed reach of those inputs: in "at least 2 of 6", one
/// input gives the totals 0 and 1, and three inputs give 0, 1 and "2 or more".
struct Tally {
  Combine combine = Combine::Sum;
  int reach = 0;  ///< Of all inputs.
  int low = 0;    ///< Lower final totals act like this one, or are impossible.
  int high = 0;   ///< Likewise higher ones.
  bool merges_low = false;
  bool merges_high = false;

  /// The reach to record for the leaf of the output. It is negative, and stays so whatever inputs
  /// are added, which marks every table that has taken the output in.
  [[nodiscard]] int output_reach() const { return ~reach; }

  /// The totals on the axis of a table whose leaves' reaches sum to `summed`.
  [[nodiscard]] Window window(int summed) const {
    const int counted = summed >= 0 ? summed : ~summed;
    const int to_come = reach - counted;
    const int first = combine == Combine::Max && to_come > 0 ? 0 : std::max(0, low - to_come);
    return {first, std::min(counted, high) - first + 1};
  }

  /// The largest window.
  [[nodiscard]] int width() const {
    return 1 + (combine == Combine::Max ? high : std::min(high, reach - low));
  }

  /// Totals are clamped to [floor, ceiling]; one that then lies outside the window is dropped.
  [[nodiscard]] int floor(Window totals) const { return merges_low ? totals.first : 0; }
  [[nodiscard]] int ceiling(Window totals) const {
    return merges_high ? totals.last() : std::numeric_limits<int>::max() / 2;
  }

  /// Where `total` lies in the window, or -1.
  [[nodiscard]] int index(Window totals, int total) const {
    const int place = std::clamp(total, floor(totals), ceiling(totals)) - totals.first;
    return place >= 0 && place < totals.size ? place : -1;
  }
};

}  // namespace tallynet::engine
