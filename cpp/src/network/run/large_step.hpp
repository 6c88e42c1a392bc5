// One direction of a join that is too large to list: outer loops around a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "network/run/kernels.hpp"
#include "network/run/terms.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

const Kernels& active_kernels();

struct LargeStep {
  /// `loops` are over (x, y, out). Only doubles can be `vectorised`.
  LargeStep(std::vector<Loop> loops, bool takes_max, bool vectorised);

  bool maximises;
  bool swaps = false;  ///< Whether x and y change places.
  double work = 1;
  std::size_t out_entries = 1;
  std::array<Terms, 2> outer;  ///< Two nested lists, the inner first, as one would be long.
  Terms inner;

  /// With no lanes, the kernel repeats each inner term along these.
  std::vector<Run> runs;

  /// Set if the kernel is a matrix product instead; its rows m are then the lanes.
  std::optional<MatrixShape> matrix;

  std::size_t lanes = 0;
  Form form = Form::Scaled;
  std::vector<Copy> copies{{0, 0}};
  std::array<std::vector<std::uint32_t>, 3> packed_rows;
  std::array<std::vector<std::uint32_t>, 3> lane_offsets;
  std::array<std::size_t, 3> adjacent_rows{1, 1, 1};

  [[nodiscard]] Tile tile() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// Overwrites `out`. Returns its largest entry where the kernel learns it for free, or else 0.
/// Sets `out_of_range` if another thread's arithmetic underflowed or overflowed.
template <class Number>
double run_large_step(const LargeStep& step, const Number* x, const Number* y, Number* out,
                      Context& context, bool& out_of_range);

}  // namespace tallynet::engine
