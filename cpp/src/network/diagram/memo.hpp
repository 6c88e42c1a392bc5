// Large arrays, and a cache for the results of an operation on two edges.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "network/diagram/circuit.hpp"
#include "support/aligned.hpp"

namespace tallynet::diagram {

/// Large tables are read at random, which is much faster on huge pages.
template <class T>
struct HugePageAllocator {
  using value_type = T;
  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    return static_cast<T*>(allocate_aligned(bytes, bytes >= kHugePage ? kHugePage : 16));
  }
  void deallocate(T* memory, std::size_t /*count*/) { free_aligned(memory); }
  bool operator==(const HugePageAllocator&) const = default;
};

template <class T>
using LargeArray = std::vector<T, HugePageAllocator<T>>;

/// Its upper bits are the well-mixed ones.
constexpr std::uint64_t hash_of(std::uint64_t left, std::uint64_t right) {
  return left * 0x9e3779b97f4a7c15ULL + right * 0xc2b2ae3d27d4eb4fULL;
}

/// The room that a Memo gets beside a diagram of this many nodes.
constexpr std::size_t most_results(std::size_t nodes) {
  return std::max(nodes / 2, std::min(16 * nodes, std::size_t{1} << 18U));
}

/// Each pair of edges has one place, and pushes out what was there. A lost result is worked out
/// again with all those below it, so the cache grows with the work and not with the diagram.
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
    for (const Entry& entry : std::exchange(entries_, LargeArray<Entry>(2 * entries_.size()))) {
      if (entry.left != kFalse || entry.right != kFalse) {
        entries_[place(entry.left, entry.right)] = entry;
      }
    }
  }

  unsigned shift_ = 64 - 5;
  LargeArray<Entry> entries_ = LargeArray<Entry>(32);
  std::size_t stores_ = 0;
};

}  // namespace tallynet::diagram
