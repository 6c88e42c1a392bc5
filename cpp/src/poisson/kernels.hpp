// The vectorised loops of CP-APR. Phi is the factor by which Chi and Kolda's update multiplies an
// entry: the ratio of the events that the entry explains to those that it predicts.
//
// A row of `stride` doubles holds one value for each component and
// zeros up to a whole number of vectors; rows are aligned to a vector.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/isa.hpp"

namespace tallynet::poisson {

/// Arrays of cells must be readable, and `model` writable, this far past their end.
inline constexpr std::size_t kCellPadding = 8;
inline constexpr std::size_t kScratchRows = 1 + kCellPadding;

/// Cells [begin, end) of a tensor sorted by one mode.
struct RatioTask {
  std::size_t stride;
  int others;                        ///< How many other modes there are.
  const double* const* other_rows;   ///< Their factors.
  const std::uint32_t* coordinates;  ///< `others` rows of those for each cell.
  const double* counts;
  const std::uint32_t* row_starts;
  std::size_t first_row, begin, end;
  const double* rows;  ///< This mode's factor.
  const double* weights;
  double* sums;       ///< Out, a row for each row.
  double* first_sum;  ///< Out, in place of the first row of those.
  double* model;      ///< Out, the model at each cell from `begin`.
  double* scratch;    ///< kScratchRows rows.
};

/// Some rows of a factor. The three scales hold one value for each component.
struct UpdateTask {
  std::size_t stride, count;
  const double* rows;
  const double* sums;      ///< From `sum_ratios`.
  const double* to_phi;    ///< Turns a sum into Phi, which is 1 less the gradient.
  const double* to_count;  ///< Turns an entry into the events it explains.
  const double* rescale;   ///< Applied to each new entry; 0 in the padding.
  double floor;            ///< The least new entry.
  double lift_below;       ///< An entry of fewer events that should grow is lifted off zero.
  double lift_unit;        ///< The size of such a lift, in events.
  double momentum;
  bool from_rest;       ///< Ignore what `boosts` holds.
  double* boosts;       ///< In and out: the factor by which momentum moves each entry. May be null.
  double* updated;      ///< Out.
  double* column_sums;  ///< Out, of `updated`.
};

/// All rows of a factor, with their sums over observed cells and over missing ones.
struct ExposureTask {
  std::size_t stride, count;
  const double* rows;
  const double* missing_sums;  ///< From `sum_products`.
  const double* to_share;      ///< For each component; turns such a sum into 1 less the exposure.
  /// An exposure is topped up to the sum of its row's exposures times `shares`, plus the least.
  const double* shares;
  double least_exposure;
  double* sums;    ///< In from `sum_ratios`, and out.
  double* missed;  ///< Out: for each component, the sum of entry * missing sum.
  double* pulls;   ///< Scratch, one row.
};

}  // namespace tallynet::poisson

namespace tallynet {

TALLYNET_DECLARE_PER_ISA(std::size_t poisson_lanes())
/// For each row, the sum over its cells of count / model times the other modes' rows.
TALLYNET_DECLARE_PER_ISA(void sum_ratios(const poisson::RatioTask& task))
/// Packs the cells of whole rows: rank + 2 doubles a cell, each row padded to whole vectors.
TALLYNET_DECLARE_PER_ISA(void pack_cells(const poisson::RatioTask& task, std::size_t rank,
                                         double* packed))
/// `sum_ratios` from packed cells. Of the outputs it writes only `sums`.
TALLYNET_DECLARE_PER_ISA(void sum_packed_ratios(const poisson::RatioTask& task, std::size_t rank,
                                                double* packed))
/// For each row from `first_row` up to `end_row`, the sum over its cells of the other modes' rows.
TALLYNET_DECLARE_PER_ISA(void sum_products(const poisson::RatioTask& task, std::size_t end_row))
/// Turns the sums over observed cells into those that the update needs.
TALLYNET_DECLARE_PER_ISA(void divide_by_exposure(const poisson::ExposureTask& task))
/// One multiplicative update. Returns the largest KKT violation before it.
TALLYNET_DECLARE_PER_ISA(double update_rows(const poisson::UpdateTask& task))
/// Multiplies each entry by its boost.
TALLYNET_DECLARE_PER_ISA(void boost_rows(const poisson::UpdateTask& task))
/// The sum of weights[i] * ln(values[i]), for positive values.
TALLYNET_DECLARE_PER_ISA(double sum_logs(const double* weights, const double* values,
                                         std::size_t count))
/// The sum of t ln t over t = first[i] + second[i].
TALLYNET_DECLARE_PER_ISA(double sum_t_log_t(const double* first, const double* second,
                                            std::size_t count))

}  // namespace tallynet
