// The distribution of a gate's total, built up one input at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "network/reduce/gate_parts.hpp"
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

/// A gate's total so far, starting from its leak. Certain amounts are kept apart from the noisy
/// ones, so that each of thousands of noiseless parents costs one addition.
class RunningTotal {
 public:
  RunningTotal(const Gate& gate, int last) : combine_(gate.combine), last_(last) {
    add(gate.leak, 0);
  }

  void add(int amount) { certain_ = combined(combine_, certain_, amount, last_); }
  void add(const Contribution& input, int state) {
    const engine::Bounds bounds = engine::amount_bounds(input, state);
    if (bounds.low == bounds.high) return add(bounds.low);
    noisy_ = with_input(noisy_, combine_, input, state, last_);
  }

  [[nodiscard]] ByTotal chances() const {
    const auto greatest = static_cast<int>(noisy_.size()) - 1;
    ByTotal all(combined(combine_, greatest, certain_, last_) + 1);
    for (int total = 0; total <= greatest; ++total)
      all[combined(combine_, total, certain_, last_)] += noisy_[total];
    return all;
  }

 private:
  Combine combine_;
  int last_;
  int certain_ = 0;
  ByTotal noisy_{Wide(1)};
};

}  // namespace tallynet::anytime
