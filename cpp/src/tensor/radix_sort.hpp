// Sorting in linear time. An item holds a key above a few low bits, such as a row number.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "support/context.hpp"

namespace tallynet {

/// The bits that hold any number under `count`.
inline int bits_for(std::uint64_t count) {
  return static_cast<int>(std::bit_width(std::max<std::uint64_t>(count, 1) - 1));
}

inline std::uint64_t low_bits(int count) { return (std::uint64_t{1} << count) - 1; }

/// Sorts by the `key_bits` above the lowest `row_bits`. Those low bits must already be in order.
void radix_sort(std::span<std::uint64_t> items, int row_bits, int key_bits, Context& context);

/// Calls use(run) for each run of several items with one key.
template <class Use>
void for_ties(std::span<std::uint64_t> items, int row_bits, const Use& use) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && (items[end] ^ items[begin]) >> row_bits == 0) ++end;
    if (end - begin > 1) use(items.subspan(begin, end - begin));
  }
}

}  // namespace tallynet
