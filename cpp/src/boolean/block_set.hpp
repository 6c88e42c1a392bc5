// Blocks in numbered slots, indexed so that those that overlap another are found without a search.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "boolean/ones.hpp"

namespace tallynet::boolean {

class BlockSet {
 public:
  /// A block whose side holds some index.
  struct Holder {
    Index slot;
    Index place;  ///< Of the index, in that block's sides laid end to end.
    /// A bit for each index, modulo 64, of the block's next and previous sides. Most blocks that do
    /// not overlap another are ruled out by these alone.
    std::array<std::uint64_t, 2> signatures;
  };

  explicit BlockSet(Scanner& scanner);

  [[nodiscard]] Index slots() const { return static_cast<Index>(blocks_.size()); }
  [[nodiscard]] bool filled(Index slot) const { return !blocks_[slot].empty(); }
  [[nodiscard]] const Block& operator[](Index slot) const { return blocks_[slot]; }
  /// The blocks whose side holds an index.
  [[nodiscard]] std::span<const Holder> holders(int mode, Index index) const {
    return holders_[mode][index];
  }

  /// The slot must be empty, and no side of the block may be.
  void put(Index slot, Block block);
  Block take(Index slot);

  /// The blocks that share a cell with this one. Valid until the next call of this or
  /// `covered_by_row`.
  const std::vector<Index>& overlapping(const Block& block);

  /// For each index of block[mode], the cells of its row that lie in some block of the set.
  const std::vector<std::int64_t>& covered_by_row(const Block& block, int mode);
  /// The cells of a block that lie in none of the set.
  std::int64_t cells_outside(const Block& block);

 private:
  /// An item in a row's linked list of the overlapping blocks that cross it.
  struct Link {
    Index overlap;
    Index earlier;  ///< The row's previous link, or -1.
  };

  /// The places, in one side of the block at hand, that overlapping_[overlap] shares with it.
  [[nodiscard]] std::span<const Index> shared(Index overlap, int mode) const;
  /// Records what a block shares with the one at hand, whose sides are placed, if they overlap.
  void compare(const Block& block, int longest, Index slot);
  [[nodiscard]] bool same_overlaps(Index link, Index other) const;
  std::int64_t union_area(const Block& block, int mode, Index link);

  Scanner& scanner_;
  std::vector<Block> blocks_;
  std::vector<IndexSet> places_in_holders_;  ///< By slot and place, so that `take` needs no search.
  std::vector<std::vector<std::vector<Holder>>> holders_;

  // Scratch space.
  std::uint64_t query_ = 0;
  std::vector<std::uint64_t> seen_in_query_;  ///< By slot.
  std::vector<Index> overlapping_;
  std::vector<std::pair<std::size_t, std::size_t>> ranges_;  ///< In shared_, by overlap and mode.
  std::vector<Index> shared_;
  std::vector<Link> links_;
  std::vector<Index> last_link_;
  std::vector<std::int64_t> covered_by_row_;
  std::vector<std::uint64_t> grid_;
  std::vector<std::uint64_t> mask_;
  std::vector<std::size_t> lines_;
};

}  // namespace tallynet::boolean
