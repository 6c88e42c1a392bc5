// A tensor as the solver reads it: without its empty slices, and sorted once for each mode.
#pragma once

#include <cstdint>
#include <vector>

#include "support/context.hpp"
#include "tallynet/tensor.hpp"
#include "tensor/array.hpp"

namespace tallynet::poisson {

/// A row is a slice that is not empty. Rows are sorted by falling number of cells, which keeps the
/// busy ones together in the cache and makes the loops over cells predictable.
struct ModeLayout {
  std::vector<std::int32_t> slices;       ///< Of each row.
  std::vector<double> row_totals;         ///< Each row's events.
  std::vector<std::uint32_t> row_starts;  ///< Its first cell; last, the number of cells.
  Array<std::uint32_t> coordinates;       ///< For each cell, its row in every other mode.
  Array<double> counts;

  [[nodiscard]] std::size_t rows() const { return slices.size(); }
  [[nodiscard]] std::size_t longest_row() const { return row_starts[1]; }
};

struct Layout {
  Layout(const SparseTensor& tensor, Context& context);

  std::vector<std::int32_t> shape;
  std::vector<ModeLayout> modes;
  std::size_t cells = 0;
  double total = 0;
  double small_count = 0;  ///< The least count, unless that is negligible.
  /// The least entry of a normalised factor. A product of one from each mode stays a normal number,
  /// so no observed cell can reach model value 0.
  double floor = 0;
};

}  // namespace tallynet::poisson
