// A tensor as the solver reads it: without its empty slices, and sorted once for each mode.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "poisson/block_diagram.hpp"
#include "support/array.hpp"
#include "support/context.hpp"
#include "tallynet/poisson_shards.hpp"

namespace tallynet::poisson {

/// Cells in the order of their rows in one mode.
struct SortedCells {
  std::vector<std::uint32_t> row_starts;  ///< Each row's first cell; last, the number of cells.
  Array<std::uint32_t> coordinates;       ///< For each cell, its row in every other mode.
  Array<double> counts;
};

/// A row is a slice that is not empty, or that a missing cell or block names. Rows are sorted by
/// falling number of cells, which keeps the busy ones together in the cache and makes the loops
/// over cells predictable.
struct ModeLayout : SortedCells {
  std::vector<std::int32_t> slices;  ///< Of each row.
  std::vector<double> row_totals;    ///< Each row's events.

  [[nodiscard]] std::size_t rows() const { return slices.size(); }
  [[nodiscard]] std::size_t longest_row() const { return row_starts[1]; }
};

struct Layout {
  /// The cells that were not observed, by rows in place of slices.
  struct Missing {
    BlockDiagram blocks;
    std::vector<SortedCells> cells;  ///< For each mode; without counts.
  };

  /// Leaves out the nonzeros that are `hidden`.
  Layout(const SparseTensor& whole, const MissingCells& hidden, Context& context);
  /// For nonzeros that shards hold. `margins` is the sum of theirs. There are no sorted cells.
  Layout(const ShardMargins& margins, AskShards ask, const MissingCells& hidden, Context& context);

  std::vector<std::int32_t> shape;
  std::vector<ModeLayout> modes;
  std::size_t cells = 0;
  double total = 0;
  double least_count = std::numeric_limits<double>::infinity();
  double small_count = 0;  ///< The least count, unless that is negligible.
  /// The least entry of a normalised factor. A product of one from each mode stays a normal number,
  /// so no observed cell can reach model value 0.
  double floor = 0;
  std::unique_ptr<const Missing> missing;  ///< Null if every cell was observed.
  AskShards shards;                        ///< Empty if the nonzeros are here.
};

}  // namespace tallynet::poisson
