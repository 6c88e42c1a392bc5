// The edges of an undirected graph, for quick tests of adjacency.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/random.hpp"

namespace tallynet::engine {

/// A bit matrix in tiles of 8 x 8. A large graph keeps only the tiles in use, in a flat hash table;
/// std::unordered_set took most of a large network's planning time.
class EdgeSet {
 public:
  explicit EdgeSet(std::size_t vertices)
      : side_(vertices / 8 + 1),
        keys_(vertices <= kMostInMatrix ? 0 : std::bit_ceil(vertices)),
        tiles_(keys_.empty() ? side_ * side_ : keys_.size()) {}

  [[nodiscard]] bool contains(int a, int b) const {
    return (tiles_[slot(key(a, b))] & bit(a, b)) != 0;
  }

  void insert(int a, int b) {
    const std::size_t at = slot(key(a, b));
    const bool is_new = std::exchange(tiles_[at], tiles_[at] | bit(a, b)) == 0;
    if (keys_.empty() || !is_new) return;
    keys_[at] = key(a, b);
    if (2 * ++used_ > keys_.size()) grow();
  }

 private:
  static constexpr std::size_t kMostInMatrix = 4096;

  [[nodiscard]] std::uint64_t key(unsigned a, unsigned b) const {
    return std::min(a, b) / 8 * side_ + std::max(a, b) / 8;
  }
  static std::uint64_t bit(unsigned a, unsigned b) {
    return std::uint64_t{1} << (std::min(a, b) % 8 * 8 + std::max(a, b) % 8);
  }

  /// Where the tile is, or else an empty one.
  [[nodiscard]] std::size_t slot(std::uint64_t tile) const {
    if (keys_.empty()) return tile;
    const std::size_t mask = keys_.size() - 1;
    std::size_t at = scramble(tile) & mask;
    while (tiles_[at] != 0 && keys_[at] != tile) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    const auto keys = std::exchange(keys_, std::vector<std::uint64_t>(2 * keys_.size()));
    const auto tiles = std::exchange(tiles_, std::vector<std::uint64_t>(keys_.size()));
    for (std::size_t old = 0; old < keys.size(); ++old) {
      if (tiles[old] == 0) continue;
      const std::size_t at = slot(keys[old]);
      keys_[at] = keys[old];
      tiles_[at] = tiles[old];
    }
  }

  std::uint64_t side_;
  std::vector<std::uint64_t> keys_;  ///< Empty for a whole matrix.
  std::vector<std::uint64_t> tiles_;
  std::size_t used_ = 0;
};

}  // namespace tallynet::engine
