// Walk'n'Merge's last stage: merging blocks that overlap.
#include <utility>

#include "boolean/block_set.hpp"
#include "boolean/walk_and_merge.hpp"

namespace tallynet::boolean {
namespace {

// These bounds keep the work linear when thousands of blocks meet at a hub.
constexpr std::size_t kHoldersPerIndex = 8;
constexpr int kFailuresPerRound = 4;

/// Blocks that share indices with this one, those that lie furthest inside it first. Much larger
/// ones are left out, since they have already tried to absorb this one.
IndexSet partners(const BlockSet& set, Index own, const IndexSet& lengths, Counter& shared) {
  const Block& block = set[own];
  shared.reset(lengths.size());
  for (int mode = 0; mode < order_of(block); ++mode) {
    for (const Index index : block[mode]) {
      const auto holders = set.holders(mode, index);
      for (const auto& holder : holders.last(std::min(holders.size(), kHoldersPerIndex))) {
        shared.add(holder.slot);
      }
    }
  }
  IndexSet slots;
  for (const Index slot : shared.met()) {
    if (shared[slot] >= order_of(block) && slot != own &&
        std::cmp_less_equal(lengths[slot], 2 * side_lengths(block))) {
      slots.push_back(slot);
    }
  }
  std::ranges::sort(
      slots, {}, [&](Index slot) { return std::pair(-1.0 * shared[slot] / lengths[slot], slot); });
  return slots;
}

/// Grows `block` to the hull of both, if the cells in neither are dense.
bool absorb(Scanner& scanner, double density, DenseBlock& block, const DenseBlock& partner) {
  const auto& [other, other_ones] = partner;
  Block outside(other.size());
  Block common(other.size());
  for (int mode = 0; mode < order_of(other); ++mode) {
    for (const Index index : other[mode]) {
      (holds(block.sides[mode], index) ? common : outside)[mode].push_back(index);
    }
  }
  if (common == other) return true;
  if (std::ranges::count_if(common, &IndexSet::empty) > 1) return false;
  // The hull less `block` is a box for each mode, so its own ones are not counted again.
  std::int64_t hull_ones = block.ones;
  Block hull = block.sides;
  for (int mode = 0; mode < order_of(hull); ++mode) {
    if (outside[mode].empty()) continue;
    hull[mode] = outside[mode];
    hull_ones += scanner.count_ones(hull);
    hull[mode] = united(block.sides[mode], outside[mode]);
  }
  const std::int64_t common_ones = volume(common) > 0 ? scanner.count_ones(common) : 0;
  const double added_cells = volume(hull) - volume(block.sides) - volume(other) + volume(common);
  const std::int64_t added_ones = hull_ones - block.ones - other_ones + common_ones;
  if (added_cells > 0 && added_ones <= density * added_cells) return false;
  if (hull_ones <= density * volume(hull)) return false;
  block = {std::move(hull), hull_ones};
  return true;
}

}  // namespace

std::vector<DenseBlock> merge_blocks(Scanner& scanner, double density,
                                     std::vector<DenseBlock> blocks) {
  std::ranges::stable_sort(blocks, std::greater{}, &DenseBlock::ones);
  BlockSet set(scanner);
  IndexSet lengths(blocks.size());
  for (Index slot = 0; slot < std::ssize(blocks); ++slot) {
    lengths[slot] = side_lengths(blocks[slot].sides);
    set.put(slot, blocks[slot].sides);
  }
  for (Index slot = 0; slot < set.slots(); ++slot) {
    // A fibre absorbs nothing. Two fibres that could merge hold a 2 x 2 block, which absorbs them.
    if (!set.filled(slot) || row_area(set[slot], longest_mode(set[slot])) == 1) continue;
    DenseBlock& block = blocks[slot];
    while (true) {
      bool merged = false;
      int failures = 0;
      scanner.spend(kHoldersPerIndex * side_lengths(block.sides));
      for (const Index other : partners(set, slot, lengths, scanner.counter)) {
        if (absorb(scanner, density, block, blocks[other])) {
          set.take(other);
          merged = true;
        } else if (++failures == kFailuresPerRound) {
          break;
        }
      }
      if (!merged) break;
      lengths[slot] = side_lengths(block.sides);
      set.take(slot);
      set.put(slot, block.sides);
    }
  }
  std::vector<DenseBlock> kept;
  for (Index slot = 0; slot < set.slots(); ++slot) {
    if (set.filled(slot)) kept.push_back(std::move(blocks[slot]));
  }
  return kept;
}

}  // namespace tallynet::boolean
