#include "tallynet/tensor.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/context.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"
#include "tensor/cells.hpp"
#include "tensor/counts.hpp"

namespace tallynet {
namespace {

constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();

std::string at_row(std::size_t row) { return "row " + std::to_string(row) + ": "; }

void check_order(std::int64_t order) {
  if (order >= 2 && order <= SparseTensor::kMostModes) return;
  throw ModelError("a tensor has from 2 to " + std::to_string(SparseTensor::kMostModes) +
                   " modes, not " + std::to_string(order));
}

void check_sizes(std::size_t order, std::size_t cells, std::span<const std::int64_t> shape) {
  if (!shape.empty() && shape.size() != order) {
    throw ModelError("the shape has " + std::to_string(shape.size()) + " modes, the indices " +
                     std::to_string(order));
  }
  if (cells > kMost) throw TooLarge("a tensor holds under 2^31 cells", cells, kMost);
  for (const auto size : shape) {
    if (size < 0) throw ModelError("a mode cannot have size " + std::to_string(size));
    if (size > kMost) {
      throw TooLarge("a mode has under 2^31 slices, not " + std::to_string(size), size, kMost);
    }
  }
}

void check_values(std::span<const double> values) {
  const auto bad =
      std::find_if_not(values.begin(), values.end(), [](double value) { return is_count(value); });
  if (bad == values.end()) return;
  throw ModelError(at_row(bad - values.begin()) + kCountRule + ", but this is " + exact_text(*bad));
}

[[noreturn]] void refuse_count(std::size_t values, std::size_t rows) {
  throw ModelError("there are " + std::to_string(values) + " values for " + std::to_string(rows) +
                   " rows of indices");
}

[[noreturn]] void refuse_index(std::size_t row, std::size_t mode, std::int64_t index,
                               std::int64_t bound, bool inferred) {
  const auto what =
      at_row(row) + "index " + std::to_string(index) + " of mode " + std::to_string(mode);
  if (index < 0) throw ModelError(what + " is negative");
  if (!inferred) throw ModelError(what + " is outside its size, " + std::to_string(bound));
  throw TooLarge(what + " is far past the number of cells; if it is meant, give the shape", index,
                 bound);
}

/// Checks and copies the indices. `sizes` becomes `shape`, or else just what the indices need.
Array<std::int32_t> gather_indices(std::span<const IndexColumn> columns, std::size_t cells,
                                   std::span<const std::int64_t> shape,
                                   std::vector<std::int32_t>& sizes, Context& context) {
  const auto order = columns.size();
  const auto inferred_bound =
      std::min(kMost, SparseTensor::kMostSpareSlices + static_cast<std::int64_t>(cells));
  sizes.assign(shape.begin(), shape.end());
  sizes.resize(order);
  Array<std::int32_t> indices;
  indices.reserve(cells * order);
  for_runs(cells, context, [&](std::size_t begin, std::size_t end) {
    indices.resize(end * order);
    for (std::size_t mode = 0; mode < order; ++mode) {
      const auto bound = shape.empty() ? inferred_bound : shape[mode];
      const auto copy = [&](const auto* first) {
        const auto stride = columns[mode].stride;
        auto size = sizes[mode];
        for (auto row = begin; row < end; ++row) {
          const std::int64_t index = first[static_cast<std::ptrdiff_t>(row) * stride];
          if (index < 0 || index >= size) [[unlikely]] {
            if (index < 0 || index >= bound) refuse_index(row, mode, index, bound, shape.empty());
            size = static_cast<std::int32_t>(index + 1);
          }
          indices[row * order + mode] = static_cast<std::int32_t>(index);
        }
        sizes[mode] = size;
      };
      std::visit(copy, columns[mode].first);
    }
  });
  return indices;
}

std::vector<IndexColumn> checked_columns(int order, std::span<const std::int64_t> indices,
                                         std::size_t cells) {
  check_order(order);
  if (indices.size() != cells * order) refuse_count(cells, indices.size() / order);
  return columns_of(indices, order);
}

}  // namespace

SparseTensor tensor_of(std::span<const std::int32_t> cells, std::span<const double> values,
                       std::span<const std::int32_t> shape, const Control& control) {
  const std::vector<std::int64_t> sizes(shape.begin(), shape.end());
  return {columns_of(cells, static_cast<int>(shape.size())), cells.size() / shape.size(), values,
          sizes, control};
}

SparseTensor::SparseTensor(int order, std::span<const std::int64_t> indices,
                           std::span<const double> values, std::span<const std::int64_t> shape,
                           const Control& control)
    : SparseTensor(checked_columns(order, indices, values.size()), values.size(), values, shape,
                   control) {}

SparseTensor::SparseTensor(std::span<const IndexColumn> columns, std::size_t cells,
                           std::span<const double> values, std::span<const std::int64_t> shape,
                           const Control& control) {
  Context context(control);
  check_order(std::ssize(columns));
  if (!values.empty() && values.size() != cells) refuse_count(values.size(), cells);
  check_sizes(columns.size(), cells, shape);
  check_values(values);
  auto indices = gather_indices(columns, cells, shape, shape_, context);
  const auto stored = std::make_shared<Cells>(add_up(std::move(indices), values, shape_, context));
  storage_ = stored;
  indices_ = stored->indices;
  values_ = stored->values;
}

}  // namespace tallynet
