// The index triples of several loops, written out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/run/kernels.hpp"
#include "network/run/listed.hpp"
#include "network/run/loops.hpp"

namespace tallynet::engine {

/// Products grouped by output entry, for loops over (x, y, out).
struct Terms {
  std::vector<Row> rows{{0, 1}};
  std::vector<Pair> pairs{{0, 0}};

  /// Nests the present terms inside one more loop.
  void wrap(const Loop& loop);

  [[nodiscard]] TermView view() const { return {rows.data(), pairs.data(), rows.size()}; }
  [[nodiscard]] std::span<const Pair> of(std::size_t row) const {
    return {pairs.data() + (row == 0 ? 0 : rows[row - 1].end), pairs.data() + rows[row].end};
  }
};

constexpr Product make_product(const Triple& entries) {
  return entries[0] | entries[1] << 21U | entries[2] << 42U;
}

/// The list lies in `products`, which grows if need be.
std::span<Product> list_products(std::span<const Loop> loops, std::vector<Product>& products);

}  // namespace tallynet::engine
