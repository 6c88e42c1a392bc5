#include "boolean/block_set.hpp"

#include <bit>
#include <limits>
#include <numeric>
#include <utility>

namespace tallynet::boolean {
namespace {

/// A bit for each index of a side, hashed.
std::uint64_t signature(const IndexSet& side) {
  std::uint64_t bits = 0;
  for (const Index index : side) bits |= 1ULL << (index % 64);
  return bits;
}

/// Those of the sides after and before a mode.
std::array<std::uint64_t, 2> signatures(const Ones& ones, const Block& block, int mode) {
  return {signature(block[ones.next(mode)]), signature(block[ones.previous(mode)])};
}

}  // namespace

BlockSet::BlockSet(Scanner& scanner) : scanner_(scanner) {
  for (int mode = 0; mode < scanner.ones.order; ++mode) {
    holders_.emplace_back(scanner.ones.extent(mode));
  }
}

void BlockSet::put(Index slot, Block block) {
  if (slot >= slots()) {
    blocks_.resize(slot + 1);
    places_in_holders_.resize(slot + 1);
    seen_in_query_.resize(slot + 1);
  }
  IndexSet& places = places_in_holders_[slot];
  places.resize(side_lengths(block));
  Index place = 0;
  for (int mode = 0; mode < order_of(block); ++mode) {
    const auto bits = signatures(scanner_.ones, block, mode);
    for (const Index index : block[mode]) {
      auto& holders = holders_[mode][index];
      places[place] = static_cast<Index>(holders.size());
      holders.push_back({slot, place++, bits});
    }
  }
  blocks_[slot] = std::move(block);
}

Block BlockSet::take(Index slot) {
  const Index* gap = places_in_holders_[slot].data();
  for (int mode = 0; mode < order_of(blocks_[slot]); ++mode) {
    for (const Index index : blocks_[slot][mode]) {
      auto& holders = holders_[mode][index];
      const Holder moved = holders[*gap] = holders.back();
      places_in_holders_[moved.slot][moved.place] = *gap++;
      holders.pop_back();
    }
  }
  return std::exchange(blocks_[slot], {});
}

void BlockSet::compare(const Block& block, int longest, Index slot) {
  const Ones& ones = scanner_.ones;
  const std::size_t earlier = shared_.size();
  const std::size_t first_range = overlapping_.size() * ones.order;
  if (ranges_.size() == first_range) ranges_.resize(first_range + ones.order);
  for (int turn = 0, mode = longest; turn < ones.order; ++turn) {
    mode = ones.next(mode);  // The longest side is compared last.
    const std::size_t first = shared_.size();
    const Places side = scanner_.places(block[mode], mode);
    scanner_.steps +=
        8 + side.for_shared(blocks_[slot][mode], [&](Index at) { shared_.push_back(at); });
    if (shared_.size() == first) {
      shared_.resize(earlier);
      return;
    }
    ranges_[first_range + mode] = {first, shared_.size()};
  }
  overlapping_.push_back(slot);
}

const std::vector<Index>& BlockSet::overlapping(const Block& block) {
  overlapping_.clear();
  shared_.clear();
  // An overlapping block holds an index of every side, so the least crowded side finds them all.
  int quietest = 0;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (int mode = 0; mode < order_of(block); ++mode) {
    std::size_t crowd = 0;
    for (const Index index : block[mode]) crowd += holders_[mode][index].size();
    if (crowd == 0) return overlapping_;
    if (crowd < least) {
      least = crowd;
      quietest = mode;
    }
  }
  for (int mode = 0; mode < order_of(block); ++mode) scanner_.places(block[mode], mode).fill();
  const auto bits = signatures(scanner_.ones, block, quietest);
  const int longest = longest_mode(block);
  ++query_;
  for (const Index index : block[quietest]) {
    for (const Holder& holder : holders_[quietest][index]) {
      if (std::min(bits[0] & holder.signatures[0], bits[1] & holder.signatures[1]) != 0 &&
          std::exchange(seen_in_query_[holder.slot], query_) != query_) {
        compare(block, longest, holder.slot);
      }
    }
  }
  for (int mode = 0; mode < order_of(block); ++mode) scanner_.places(block[mode], mode).clear();
  scanner_.spend(least + side_lengths(block));
  return overlapping_;
}

std::span<const Index> BlockSet::shared(Index overlap, int mode) const {
  const auto [first, last] = ranges_[std::size_t(overlap) * scanner_.ones.order + mode];
  return {shared_.data() + first, shared_.data() + last};
}

bool BlockSet::same_overlaps(Index link, Index other) const {
  while (link >= 0 && other >= 0 && links_[link].overlap == links_[other].overlap) {
    link = links_[link].earlier;
    other = links_[other].earlier;
  }
  return link < 0 && other < 0;
}

// Paints the overlaps of one row on a grid of bits. Its lines run along the row's longest side, and
// there is one for each combination of the other sides.
std::int64_t BlockSet::union_area(const Block& block, int mode, Index link) {
  const int along = along_rows(block, mode);
  const std::size_t words = (block[along].size() + 63) / 64;
  grid_.assign(row_area(block, mode) / block[along].size() * words, 0);
  for (; link >= 0; link = links_[link].earlier) {
    const Index overlap = links_[link].overlap;
    mask_.assign(words, 0);
    for (const Index place : shared(overlap, along)) mask_[place / 64] |= 1ULL << (place % 64);
    lines_.assign(1, 0);  // Where each starts in the grid; those from `first` on are complete.
    std::size_t first = 0;
    std::size_t stride = words;
    for (int across = 0; across < order_of(block); ++across) {
      if (across == mode || across == along) continue;
      for (const std::size_t end = lines_.size(); first < end; ++first) {
        const std::size_t start = lines_[first];
        for (const Index place : shared(overlap, across)) lines_.push_back(start + place * stride);
      }
      stride *= block[across].size();
    }
    for (const std::size_t start : std::span(lines_).subspan(first)) {
      for (std::size_t word = 0; word < words; ++word) grid_[start + word] |= mask_[word];
    }
    scanner_.spend(8 + shared(overlap, along).size() + (lines_.size() - first) * words);
  }
  std::int64_t area = 0;
  for (const std::uint64_t word : grid_) area += std::popcount(word);
  return area;
}

const std::vector<std::int64_t>& BlockSet::covered_by_row(const Block& block, int mode) {
  covered_by_row_.assign(block[mode].size(), 0);
  if (overlapping(block).empty()) return covered_by_row_;
  links_.clear();
  last_link_.assign(covered_by_row_.size(), -1);
  for (Index overlap = 0; overlap < std::ssize(overlapping_); ++overlap) {
    for (const Index row : shared(overlap, mode)) {
      links_.push_back({overlap, last_link_[row]});
      last_link_[row] = static_cast<Index>(links_.size()) - 1;
    }
  }
  Index painted = -1;  // Neighbouring rows often lie in the same blocks.
  for (Index row = 0; row < std::ssize(covered_by_row_); ++row) {
    const Index link = last_link_[row];
    if (link < 0) continue;
    if (links_[link].earlier < 0) {
      covered_by_row_[row] = 1;
      for (int other = 0; other < order_of(block); ++other) {
        if (other != mode) covered_by_row_[row] *= std::ssize(shared(links_[link].overlap, other));
      }
    } else if (painted >= 0 && same_overlaps(link, last_link_[painted])) {
      covered_by_row_[row] = covered_by_row_[painted];
    } else {
      covered_by_row_[row] = union_area(block, mode, link);
      painted = row;
    }
  }
  return covered_by_row_;
}

std::int64_t BlockSet::cells_outside(const Block& block) {
  const int mode = longest_mode(block);
  const auto& rows = covered_by_row(block, mode);
  return row_area(block, mode) * std::ssize(rows) - std::reduce(rows.begin(), rows.end());
}

}  // namespace tallynet::boolean
