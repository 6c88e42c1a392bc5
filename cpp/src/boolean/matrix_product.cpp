// The Boolean product of two dense matrices.
//
// Rows of the right matrix are packed 512 columns at a time: bit b of byte j is column 64 b + j, so
// that packing, ORing and unpacking are all loops over neighbouring bytes.
#include <algorithm>
#include <array>
#include <cstddef>

#include "support/context.hpp"
#include "tallynet/boolean.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

constexpr std::size_t kBytes = 64;
using Bits = std::array<std::uint8_t, kBytes>;

Bits pack(std::span<const std::uint8_t> row) {
  Bits bits{};
  for (std::uint8_t bit = 1; !row.empty(); bit *= 2) {
    const std::size_t count = std::min(kBytes, row.size());
    for (std::size_t j = 0; j < count; ++j) bits[j] |= row[j] != 0 ? bit : 0;
    row = row.subspan(count);
  }
  return bits;
}

void unpack(const Bits bits, std::span<std::uint8_t> row) {
  for (std::uint8_t bit = 1; !row.empty(); bit *= 2) {
    const std::size_t count = std::min(kBytes, row.size());
    for (std::size_t j = 0; j < count; ++j) row[j] = (bits[j] & bit) != 0 ? 1 : 0;
    row = row.subspan(count);
  }
}

}  // namespace

std::vector<std::uint8_t> boolean_product(const BooleanMatrix& a, const BooleanMatrix& b,
                                          const Control& control) {
  if (a.columns != b.rows || a.cells.size() != a.rows * a.columns ||
      b.cells.size() != b.rows * b.columns) {
    throw ModelError("the matrices' shapes do not fit each other, or their cells");
  }
  Context context(control);
  std::vector<std::uint8_t> product(a.rows * b.columns);
  std::vector<Bits> packed(b.rows);
  for (std::size_t first = 0; first < b.columns; first += 8 * kBytes) {
    const std::size_t width = std::min(8 * kBytes, b.columns - first);
    for (std::size_t k = 0; k < b.rows; ++k)
      packed[k] = pack(b.cells.subspan(k * b.columns + first, width));
    for (std::size_t row = 0; row < a.rows; ++row) {
      if (row % 64 == 0) context.poll();
      Bits any{};
      for (std::size_t k = 0; k < b.rows; ++k) {
        const std::uint8_t mask = a.cells[row * a.columns + k] != 0 ? 255 : 0;
        for (std::size_t j = 0; j < kBytes; ++j) any[j] |= packed[k][j] & mask;
      }
      unpack(any, std::span(product).subspan(row * b.columns + first, width));
    }
  }
  return product;
}

}  // namespace tallynet
