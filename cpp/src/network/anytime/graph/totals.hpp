// The distribution of a gate's total, built up one input at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/wide.hpp"
#include "tallynet/gate.hpp"

namespace tallynet::anytime {

/// A number for each total from 0. Many unlikely amounts together would underflow a double.
using ByTotal = std::vector<Wide>;

/// Totals past `last` count as `last`.
inline int combined(Combine combine, int total, int amount, int last) {
  const std::int64_t both =
      combine == Combine::Sum ? std::int64_t{total} + amount : std::max(total, amount);
  return static_cast<int>(std::min<std::int64_t>(both, last));
}

/// The distribution once a parent in `state` has brought its amount too.
inline ByTotal with_input(const ByTotal& before, Combine combine, const Contribution& input,
                          int state, int last) {
  ByTotal after;
  input.for_each_amount(state, [&](int amount, double chance) {
    for (int total = static_cast<int>(before.size()); total-- > 0;) {
      const std::size_t next = combined(combine, total, amount, last);
      if (next >= after.size()) after.resize(next + 1);
      after[next] += before[total] * Wide(chance);
    }
  });
  for (Wide& chance : after) chance = chance.tidy();
  return after;
}

}  // namespace tallynet::anytime
