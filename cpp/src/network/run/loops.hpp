// A join as nested loops over three tables. Each backward step has the same loops, with another of
// the three as its output.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "network/plan/plan.hpp"

namespace tallynet::engine {

using Triple = std::array<std::size_t, 3>;

/// One axis of a join.
struct Loop {
  std::array<int, 3> size{1, 1, 1};
  Triple stride{};  ///< 0 where a table lacks the axis.
  /// On a convolution, the table whose index is the total of the other two; otherwise -1.
  int total = -1;
  bool takes_max = false;
  std::array<int, 3> first{};  ///< The total that each table's index 0 stands for.
  int floor = 0;
  int ceiling = 0;

  [[nodiscard]] bool convolves() const { return total >= 0; }
  [[nodiscard]] int length() const { return std::max({size[0], size[1], size[2]}); }
  /// At least the number of index triples.
  [[nodiscard]] double terms() const {
    return convolves() ? static_cast<double>(size[(total + 1) % 3]) * size[(total + 2) % 3]
                       : length();
  }

  /// Calls visit(indices, steps, length) for runs that cover all index triples. Each step is 0
  /// or 1.
  template <class Visit>
  void for_each_run(Visit visit) const {
    using Indices = std::array<int, 3>;
    if (!convolves())
      return visit(Indices{}, Indices{size[0] > 1, size[1] > 1, size[2] > 1}, length());
    int still = (total + 1) % 3;
    int moving = (total + 2) % 3;
    if (size[still] > size[moving]) std::swap(still, moving);
    for (int j = 0; j < size[still]; ++j) {
      // Along the moving index i the total is i + shift, clamped.
      const int amount = first[still] + j;
      const int shift = first[moving] + (takes_max ? 0 : amount) - first[total];
      const int low = (takes_max ? std::max(floor, amount) : floor) - first[total];
      const int high = ceiling - first[total];
      const auto emit = [&](int from, int to, int result, int step) {
        if (from >= to || result < 0 || result >= size[total]) return;
        Indices at{};
        Indices steps{};
        at[still] = j;
        at[moving] = from;
        at[total] = result;
        steps[moving] = 1;
        steps[total] = step;
        visit(at, steps, to - from);
      };
      emit(0, std::min(low - shift, size[moving]), low, 0);
      const int from = std::max(std::max(low, 0) - shift, 0);
      emit(from, std::min(std::min(high + 1, size[total]) - shift, size[moving]), from + shift, 1);
      emit(std::max(high + 1 - shift, 0), size[moving], high, 0);
    }
  }

  /// Calls visit(indices) for each index triple.
  template <class Visit>
  void for_each_term(Visit visit) const {
    for_each_run([&](std::array<int, 3> at, const std::array<int, 3>& steps, int length) {
      for (int i = 0; i < length; ++i) {
        visit(at);
        for (int t = 0; t < 3; ++t) at[t] += steps[t];
      }
    });
  }

  [[nodiscard]] Triple offsets(const std::array<int, 3>& at) const {
    return {at[0] * stride[0], at[1] * stride[1], at[2] * stride[2]};
  }

  /// The same loop with table order[t] in place t.
  [[nodiscard]] Loop permuted(const std::array<int, 3>& order) const;
};

/// At least the number of index triples of the nested loops.
inline double terms_of(std::span<const Loop> loops) {
  double terms = 1;
  for (const Loop& loop : loops) terms *= loop.terms();
  return terms;
}

/// The entries of each table that the nested loops cover.
std::array<double, 3> entries_of(std::span<const Loop> loops);

/// Removes the loops at these positions, and any other that has a single step.
void remove_loops(std::vector<Loop>& loops, std::span<const int> positions);

/// Lets the first two tables change places.
void swap_inputs(std::span<Loop> loops);

/// Fills in a new loop for one axis of a join, whose places are as `for_each_axis` gives them.
inline void set_loop(Loop& loop, const Plan& plan, const Axis& axis, const std::array<int, 3>& at,
                     std::span<const int> slice) {
  const std::vector<OpenAxis>& open_axes = plan.tree.open_axes;
  for (int t = 0; t < 3; ++t) {
    if (at[t] < 0) continue;
    if (const int sliced = plan.slicing.index(at[t]); sliced >= 0) {
      loop.first[t] = slice[sliced];
    } else {
      loop.size[t] = open_axes[at[t]].size;
      loop.stride[t] = plan.layout.strides[at[t]];
    }
  }
  if (at[0] < 0 || at[1] < 0 || !convolves(axis, open_axes[at[0]], open_axes[at[1]])) return;
  const std::array reach{open_axes[at[0]].reach, open_axes[at[1]].reach,
                         open_axes[at[0]].reach + open_axes[at[1]].reach};
  for (int t = 0; t < 3; ++t) loop.first[t] += axis.tally.window(reach[t]).first;
  loop.total = reach[0] < 0 ? 0 : reach[1] < 0 ? 1 : 2;
  loop.takes_max = axis.tally.combine == Combine::Max;
  const Window totals = axis.tally.window(reach[loop.total]);
  loop.floor = axis.tally.floor(totals);
  loop.ceiling = axis.tally.ceiling(totals);
}

/// The loops of a join, over (left, right, result), in the slice that has these index values.
void loops_of(const Plan& plan, int join, std::span<const int> slice, std::vector<Loop>& loops);

}  // namespace tallynet::engine
