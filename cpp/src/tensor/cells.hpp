// From cells in any order to a tensor's nonzeros.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/array.hpp"
#include "support/context.hpp"
#include "tallynet/tensor.hpp"

namespace tallynet {

struct Cells {
  Array<std::int32_t> indices;  ///< A row for each cell.
  Array<double> values;
};

/// Sorts the cells, adds up repeated ones and drops zeros. Empty `values` stand for ones.
Cells add_up(Array<std::int32_t> indices, std::span<const double> values,
             std::span<const std::int32_t> shape, Context& context);

/// The tensor with these values at these rows of indices. A value of zero leaves its cell out, and
/// empty `values` stand for ones.
SparseTensor tensor_of(std::span<const std::int32_t> cells, std::span<const double> values,
                       std::span<const std::int32_t> shape, const Control& control);

/// Views rows of `order` indices as one column for each mode.
template <class Index>
std::vector<IndexColumn> columns_of(std::span<const Index> rows, int order) {
  std::vector<IndexColumn> columns(order);
  for (int mode = 0; mode < order && !rows.empty(); ++mode) columns[mode] = {&rows[mode], order};
  return columns;
}

/// Calls body(begin, end) on runs of cells that stay in the cache, so that it can take one mode at
/// a time in a simple loop.
template <class Body>
void for_runs(std::size_t cells, Context& context, const Body& body) {
  constexpr std::size_t kBlock = 1024;
  for (std::size_t begin = 0; begin < cells; begin += kBlock) {
    if (begin % (256 * kBlock) == 0) context.poll();
    body(begin, std::min(begin + kBlock, cells));
  }
}

/// Calls body(begin, end) on runs of `run` items, on all threads.
template <class Body>
void parallel_runs(std::size_t items, std::size_t run, Context& context, const Body& body) {
  context.parallel_for((items + run - 1) / run, [&](std::size_t task, int /*worker*/) {
    body(task * run, std::min((task + 1) * run, items));
  });
}

}  // namespace tallynet
