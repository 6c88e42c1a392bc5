// Description lengths, in bits: a model, then the cells at which it is wrong.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "boolean/ones.hpp"

namespace tallynet::boolean {

/// A set of cells, and how many of them are ones.
struct CellCount {
  std::int64_t ones = 0;
  std::int64_t cells = 0;

  friend CellCount operator+(CellCount a, CellCount b) {
    return {a.ones + b.ones, a.cells + b.cells};
  }
  friend CellCount operator-(CellCount a, CellCount b) {
    return {a.ones - b.ones, a.cells - b.cells};
  }
};

/// A subset's size, then its members at their entropy. Precise however large the whole is.
inline double subset_bits(double whole, double part) {
  const double size_bits = std::log2(whole + 1);
  if (part <= 0 || part >= whole) return size_bits;
  return size_bits + part * std::log2(whole / part) -
         (whole - part) * std::log1p(-part / whole) * std::numbers::log2e;
}

inline double column_bits(const Ones& ones, int mode, const IndexSet& column) {
  return subset_bits(ones.shape[mode], static_cast<double>(column.size()));
}

inline double block_bits(const Ones& ones, const Block& block) {
  double bits = 0;
  for (int mode = 0; mode < ones.order; ++mode) bits += column_bits(ones, mode, block[mode]);
  return bits;
}

/// Which of the covered cells are ones, and which of the others are. The others never count as more
/// than half ones, or a full tensor would be described best by no blocks at all.
inline double error_bits(const Ones& ones, CellCount covered) {
  const auto inside = static_cast<double>(covered.cells);
  const double outside = ones.cells - inside;
  return subset_bits(inside, static_cast<double>(covered.ones)) +
         subset_bits(outside,
                     std::min(outside / 2, static_cast<double>(ones.count() - covered.ones)));
}

}  // namespace tallynet::boolean
