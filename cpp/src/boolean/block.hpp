// Set operations on blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <vector>

#include "tallynet/boolean.hpp"

namespace tallynet::boolean {

using Index = std::int32_t;

constexpr int next(int mode) { return mode == 2 ? 0 : mode + 1; }
constexpr int previous(int mode) { return mode == 0 ? 2 : mode - 1; }

/// The cells in one row of a block: one index of `mode` with all of the other two sides.
inline std::int64_t row_area(const Block& block, int mode) {
  return std::ssize(block[next(mode)]) * std::ssize(block[previous(mode)]);
}

inline double volume(const Block& block) {
  return static_cast<double>(row_area(block, 0)) * static_cast<double>(block[0].size());
}

inline std::size_t side_lengths(const Block& block) {
  return block[0].size() + block[1].size() + block[2].size();
}

inline int longest_mode(const Block& block) {
  return static_cast<int>(std::ranges::max_element(block, {}, &IndexSet::size) - block.begin());
}

/// A binary search without branches, which could not be predicted.
template <class Items, class Key = std::identity>
bool holds(const Items& items, Index index, Key key = {}) {
  if (items.empty()) return false;
  const auto* at = items.data();
  for (std::size_t left = items.size(); left > 1; left -= left / 2) {
    at += std::invoke(key, at[left / 2]) <= index ? left / 2 : 0;
  }
  return std::invoke(key, *at) == index;
}

inline void sort_unique(IndexSet& set) {
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
}

/// Sorts the items, and calls visit(item, count) for each distinct one.
template <class Item, class Visit>
void for_counts(std::vector<Item>& items, Visit visit) {
  std::ranges::sort(items);
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    while (last != items.end() && *last == *first) ++last;
    visit(*first, last - first);
  }
}

inline IndexSet united(const IndexSet& a, const IndexSet& b) {
  IndexSet either;
  either.reserve(a.size() + b.size());
  std::ranges::set_union(a, b, std::back_inserter(either));
  return either;
}

inline IndexSet without(const IndexSet& a, const IndexSet& b) {
  IndexSet rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return rest;
}

inline Block block_at(const std::array<std::vector<IndexSet>, 3>& factors, const Cell& cell) {
  return {factors[0][cell[0]], factors[1][cell[1]], factors[2][cell[2]]};
}

/// While it lives, places[i] is one more than i's place in the set; all other entries are 0.
class Placed {
 public:
  Placed(std::vector<Index>& places, const IndexSet& set) : places_(places), set_(set) {
    Index place = 0;
    for (const Index index : set) places[index] = ++place;
  }
  ~Placed() {
    for (const Index index : set_) places_[index] = 0;
  }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;

  [[nodiscard]] bool holds(Index index) const { return places_[index] != 0; }

  /// Calls visit(place in this set, item) for each of the items whose key is in the set. The keys
  /// ascend. Scans the items or searches them, whichever is cheaper, and returns that cost.
  template <class Item, class Key, class Visit>
  std::size_t for_shared(const Item* first, const Item* last, Key key, Visit visit) const {
    const auto items = static_cast<std::size_t>(last - first);
    if (items <= kSearchCost * set_.size()) {
      const Index* places = places_.data();
      for (; first != last; ++first) {
        if (const Index place = places[key(*first)]) visit(place - 1, *first);
      }
      return items;
    }
    for (Index place = 0; place < std::ssize(set_); ++place) {
      first = std::ranges::lower_bound(first, last, set_[place], {}, key);
      if (first == last) break;
      if (key(*first) == set_[place]) visit(place, *first);
    }
    return kSearchCost * set_.size();
  }

  template <class Visit>
  std::size_t for_shared(const IndexSet& other, Visit visit) const {
    return for_shared(other.data(), other.data() + other.size(), std::identity{},
                      [&](Index place, Index /*index*/) { visit(place); });
  }

 private:
  static constexpr std::size_t kSearchCost = 16;
  std::vector<Index>& places_;
  const IndexSet& set_;
};

}  // namespace tallynet::boolean
