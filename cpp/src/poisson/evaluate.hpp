// Sums over a given model, for the calls that take one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "poisson/block_diagram.hpp"
#include "tallynet/poisson.hpp"

namespace tallynet::poisson {

std::vector<std::int32_t> shape_of(const CpModel& model);

/// Of a matrix with `rank` columns.
std::vector<double> column_sums(std::span<const double> factor, std::size_t rank);

/// The sum of count * ln model over the nonzeros.
double sum_of_logs(const CpModel& model, const SparseTensor& tensor, Context& context);

/// `predict` without its checks. The model may have a single mode.
std::vector<double> values_at(const CpModel& model, std::span<const std::int32_t> cells,
                              Context& context);

/// A model, with its factors' column sums. The model must outlive this.
class SummedModel {
 public:
  explicit SummedModel(const CpModel& model);

  /// The events expected in the cells that have these slices; -1 stands for all of a mode.
  [[nodiscard]] double expected(std::span<const std::int32_t> slices) const;
  /// Those of them that fall in the blocks.
  [[nodiscard]] double expected(std::span<const std::int32_t> slices,
                                const BlockDiagram& blocks) const;
  /// The model summed over all modes but these.
  [[nodiscard]] CpModel margin(std::span<const int> modes) const;

 private:
  const CpModel& model_;
  std::vector<std::vector<double>> sums_;
};

}  // namespace tallynet::poisson
