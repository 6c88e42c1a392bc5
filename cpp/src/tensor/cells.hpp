// From cells in any order to a tensor's nonzeros.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/context.hpp"
#include "tallynet/tensor.hpp"
#include "tensor/array.hpp"

namespace tallynet {

struct Cells {
  Array<std::int32_t> indices;  ///< A row for each cell.
  Array<double> values;
};

/// Sorts the cells, adds up repeated ones and drops zeros. Empty `values` stand for ones.
Cells add_up(Array<std::int32_t> indices, std::span<const double> values,
             std::span<const std::int32_t> shape, Context& context);

/// The columns of rows of `order` indices.
template <class Index>
std::vector<IndexColumn> columns_of(std::span<const Index> rows, int order) {
  std::vector<IndexColumn> columns(order);
  for (int mode = 0; mode < order && !rows.empty(); ++mode) columns[mode] = {&rows[mode], order};
  return columns;
}

/// Calls body(begin, end) on runs of cells that stay in the cache, so that it can take one mode at
/// a time in a simple loop.
template <class Body>
void for_blocks(std::size_t cells, Context& context, const Body& body) {
  constexpr std::size_t kBlock = 1024;
  for (std::size_t begin = 0; begin < cells; begin += kBlock) {
    if (begin % (256 * kBlock) == 0) context.poll();
    body(begin, std::min(begin + kBlock, cells));
  }
}

}  // namespace tallynet
