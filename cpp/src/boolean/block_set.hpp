// Blocks in numbered slots, indexed so that those that overlap another are found without a search.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "boolean/ones.hpp"

namespace tallynet::boolean {

class BlockSet {
 public:
  struct Holder {
    Index slot;
    Index place;  ///< Of the index, in that block's side.
    /// Of its next and previous sides. They rule out most blocks unread.
    std::array<std::uint64_t, 2> outlines;
  };

  explicit BlockSet(Scanner& scanner);

  [[nodiscard]] Index slots() const { return static_cast<Index>(blocks_.size()); }
  [[nodiscard]] bool filled(Index slot) const { return !blocks_[slot][0].empty(); }
  [[nodiscard]] const Block& operator[](Index slot) const { return blocks_[slot]; }
  /// The blocks whose side holds an index.
  [[nodiscard]] std::span<const Holder> holders(int mode, Index index) const {
    return holders_[mode][index];
  }

  /// The slot must be empty, and no side of the block.
  void put(Index slot, Block block);
  Block take(Index slot);

  /// The blocks that share a cell with this one. Valid until the next call of this or `shaded`.
  const std::vector<Index>& overlapping(const Block& block);

  /// For each index of block[mode], the cells of its row that lie in some block of the set.
  const std::vector<std::int64_t>& shaded(const Block& block, int mode);
  /// The cells of a block that lie in none of the set.
  std::int64_t cells_outside(const Block& block);

 private:
  /// The places, in each side of the block at hand, that one overlapping block shares with it.
  using Overlap = std::array<std::pair<std::size_t, std::size_t>, 3>;
  struct Link {
    Index overlap;
    Index earlier;  ///< The row's previous link, or -1.
  };

  [[nodiscard]] std::span<const Index> shared(const Overlap& overlap, int mode) const;
  [[nodiscard]] bool same_overlaps(Index link, Index other) const;
  std::int64_t union_area(const Block& block, int mode, Index link);

  Scanner& scanner_;
  std::vector<Block> blocks_;
  std::vector<Block> places_in_holders_;  ///< Shaped like blocks_, so that `take` needs no search.
  std::array<std::vector<std::vector<Holder>>, 3> holders_;

  // Scratch space.
  std::uint64_t query_ = 0;
  std::vector<std::uint64_t> seen_in_query_;  ///< By slot.
  std::vector<Index> overlapping_;
  std::vector<Overlap> overlaps_;
  std::vector<Index> shared_;
  std::vector<Link> links_;
  std::vector<Index> last_link_;
  std::vector<std::int64_t> shaded_;
  std::vector<std::uint64_t> grid_;
  std::vector<std::uint64_t> mask_;
};

}  // namespace tallynet::boolean
