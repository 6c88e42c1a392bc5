// A cache for the results of an operation on two edges.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "network/diagram/circuit.hpp"
#include "support/array.hpp"

namespace tallynet::diagram {

/// Its upper bits are the well-mixed ones.
constexpr std::uint64_t hash_of(std::uint64_t left, std::uint64_t right) {
  return left * 0x9e3779b97f4a7c15ULL + right * 0xc2b2ae3d27d4eb4fULL;
}

/// The most entries that a Memo gets beside a diagram of this many nodes.
constexpr std::size_t most_results(std::size_t nodes) {
  return std::max(nodes / 2, std::min(16 * nodes, std::size_t{1} << 18U));
}

/// Each pair of edges hashes to one slot, and replaces what was there. Recomputing a lost result
/// can be costly, so the cache doubles when the number of stores passes twice its size.
template <class Value>
class Memo {
 public:
  struct Entry {
    Literal left = kFalse;
    Literal right = kFalse;
    Value value{};
  };

  /// Null if it is not there. The edges must not both be kFalse.
  [[nodiscard]] const Value* find(Literal left, Literal right) const {
    const Entry& entry = entries_[place(left, right)];
    return entry.left == left && entry.right == right ? &entry.value : nullptr;
  }
  void prefetch(Literal left, Literal right) const {
    __builtin_prefetch(&entries_[place(left, right)]);
  }
  /// Grows only up to `most_entries`.
  Value store(Literal left, Literal right, const Value& value, std::size_t most_entries) {
    if (++stores_ > 2 * entries_.size() && 2 * entries_.size() <= most_entries) grow();
    entries_[place(left, right)] = {left, right, value};
    return value;
  }
  void clear() { entries_.assign(entries_.size(), Entry{}); }

 private:
  [[nodiscard]] std::size_t place(Literal left, Literal right) const {
    return hash_of(left, right) >> shift_;
  }
  void grow() {
    --shift_;
    for (const Entry& entry : std::exchange(entries_, Array<Entry>(2 * entries_.size()))) {
      if (entry.left != kFalse || entry.right != kFalse) {
        entries_[place(entry.left, entry.right)] = entry;
      }
    }
  }

  unsigned shift_ = 64 - 5;
  Array<Entry> entries_ = Array<Entry>(32);
  std::size_t stores_ = 0;
};

}  // namespace tallynet::diagram
