// Set operations on blocks. A block's "side" is its set of indices in one mode, and a "row" is one
// index of a side together with all the other sides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

#include "tallynet/boolean.hpp"

namespace tallynet::boolean {

using Index = std::int32_t;
using Factors = std::vector<std::vector<IndexSet>>;

/// The number of modes.
inline int order_of(const Block& block) { return static_cast<int>(block.size()); }

/// The cells in one row of a block: one index of `mode` with all of the other sides.
inline std::int64_t row_area(const Block& block, int mode) {
  std::int64_t area = 1;
  for (int other = 0; other < order_of(block); ++other) {
    area *= other == mode ? 1 : std::ssize(block[other]);
  }
  return area;
}

inline double volume(const Block& block) {
  double cells = 1;
  for (const IndexSet& side : block) cells *= static_cast<double>(side.size());
  return cells;
}

inline std::size_t side_lengths(const Block& block) {
  std::size_t lengths = 0;
  for (const IndexSet& side : block) lengths += side.size();
  return lengths;
}

/// The mode, other than `mode`, in which the block is longest. A tie goes to the nearest before
/// `mode`.
inline int along_rows(const Block& block, int mode) {
  int longest = -1;
  for (int back = 1; back < order_of(block); ++back) {
    const int other = mode - back + (back > mode ? order_of(block) : 0);
    if (longest < 0 || block[other].size() > block[longest].size()) longest = other;
  }
  return longest;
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

/// A run of at most `most` items. `turn` is any number, and picks where the run starts.
inline std::span<const Index> some_of(const IndexSet& items, std::size_t most, std::uint64_t turn) {
  if (items.size() <= most) return items;
  return std::span(items).subspan(turn % (items.size() - most + 1), most);
}

inline Block block_at(const Factors& factors, const Cell& cell) {
  Block block;
  block.reserve(cell.size());
  for (std::size_t mode = 0; mode < cell.size(); ++mode) block.push_back(factors[mode][cell[mode]]);
  return block;
}

/// A set with a lookup table, for fast intersections. places[i] is one more than the position of i
/// in the set, or 0 if i is not in it.
class Places {
 public:
  Places(std::vector<Index>& places, const IndexSet& set) : places_(places), set_(set) {}

  /// The table must be all zeros, as `clear` leaves it.
  void fill() const {
    Index place = 0;
    for (const Index index : set_) places_[index] = ++place;
  }
  void clear() const {
    for (const Index index : set_) places_[index] = 0;
  }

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

/// Keeps the table filled while it lives.
class Placed : public Places {
 public:
  explicit Placed(const Places& places) : Places(places) { fill(); }
  ~Placed() { clear(); }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
};

}  // namespace tallynet::boolean
