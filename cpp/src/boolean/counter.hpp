// How often each of a range of numbers was met. Clearing it costs no more than counting did.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "boolean/block.hpp"

namespace tallynet::boolean {

class Counter {
 public:
  /// Forgets the counts, and makes room for the numbers below `bound`.
  void reset(std::size_t bound) {
    for (const Index item : met()) counts_[item] = 0;
    distinct_ = 0;
    if (bound < counts_.size()) return;
    counts_.resize(bound + 1);
    met_.resize(bound + 1);
  }

  /// Takes no branch, since none could be predicted. `times` may be 0.
  void add(Index item, Index times = 1) {
    const Index before = counts_[item];
    counts_[item] = before + times;
    met_[distinct_] = item;
    distinct_ += static_cast<std::size_t>(before == 0) & static_cast<std::size_t>(times != 0);
  }

  [[nodiscard]] Index operator[](Index item) const { return counts_[item]; }
  [[nodiscard]] std::span<const Index> met() const { return {met_.data(), distinct_}; }

 private:
  std::vector<Index> counts_;
  std::vector<Index> met_;
  std::size_t distinct_ = 0;
};

}  // namespace tallynet::boolean
