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

/// Sorts items whose lowest `row_bits` bits already rise.
void radix_sort(std::span<std::uint64_t> items, int row_bits, int key_bits, Context& context);

/// Stably sorts each run of equal keys, for keys that were too short to hold all that `less` reads.
template <class Less>
void sort_ties(std::span<std::uint64_t> items, int row_bits, Context& context, const Less& less) {
  std::uint32_t comparisons = 0;
  const auto polling_less = [&](std::uint64_t a, std::uint64_t b) {
    if (++comparisons % (1U << 18U) == 0) context.poll();
    return less(a, b);
  };
  for (auto run = items.begin(), end = run; run != items.end(); run = end) {
    end = std::find_if(run, items.end(), [&](auto item) { return (item ^ *run) >> row_bits != 0; });
    if (!std::is_sorted(run, end, polling_less)) std::stable_sort(run, end, polling_less);
  }
}

}  // namespace tallynet
