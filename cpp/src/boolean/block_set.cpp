#include "boolean/block_set.hpp"

#include <bit>
#include <limits>
#include <numeric>
#include <utility>

namespace tallynet::boolean {
namespace {

/// For each side, a bit for each of its indices, hashed.
std::array<std::uint64_t, 3> outlines(const Block& block) {
  std::array<std::uint64_t, 3> bits{};
  for (int mode = 0; mode < 3; ++mode) {
    for (const Index index : block[mode]) bits[mode] |= 1ULL << (index % 64);
  }
  return bits;
}

}  // namespace

BlockSet::BlockSet(Scanner& scanner) : scanner_(scanner) {
  for (int mode = 0; mode < 3; ++mode) holders_[mode].resize(scanner.ones.extent(mode));
}

void BlockSet::put(Index slot, Block block) {
  if (slot >= slots()) {
    blocks_.resize(slot + 1);
    places_in_holders_.resize(slot + 1);
    seen_in_query_.resize(slot + 1);
  }
  const auto bits = outlines(block);
  for (int mode = 0; mode < 3; ++mode) {
    IndexSet& places = places_in_holders_[slot][mode];
    places.resize(block[mode].size());
    for (Index place = 0; place < std::ssize(places); ++place) {
      auto& holders = holders_[mode][block[mode][place]];
      places[place] = static_cast<Index>(holders.size());
      holders.push_back({slot, place, {bits[next(mode)], bits[previous(mode)]}});
    }
  }
  blocks_[slot] = std::move(block);
}

Block BlockSet::take(Index slot) {
  for (int mode = 0; mode < 3; ++mode) {
    const IndexSet& side = blocks_[slot][mode];
    for (std::size_t place = 0; place < side.size(); ++place) {
      auto& holders = holders_[mode][side[place]];
      const Index gap = places_in_holders_[slot][mode][place];
      const Holder moved = holders[gap] = holders.back();
      places_in_holders_[moved.slot][mode][moved.place] = gap;
      holders.pop_back();
    }
  }
  return std::exchange(blocks_[slot], {});
}

const std::vector<Index>& BlockSet::overlapping(const Block& block) {
  overlapping_.clear();
  overlaps_.clear();
  shared_.clear();
  // An overlapping block holds an index of every side, so the least crowded side finds them all.
  int quietest = 0;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (int mode = 0; mode < 3; ++mode) {
    std::size_t crowd = 0;
    for (const Index index : block[mode]) crowd += holders_[mode][index].size();
    if (crowd == 0) return overlapping_;
    if (crowd < least) {
      least = crowd;
      quietest = mode;
    }
  }
  const std::array<Placed, 3> sides{scanner_.place(block[0], 0), scanner_.place(block[1], 1),
                                    scanner_.place(block[2], 2)};
  const auto bits = outlines(block);
  const int longest = longest_mode(block);  // It is compared last.
  ++query_;
  for (const Index index : block[quietest]) {
    for (const Holder& holder : holders_[quietest][index]) {
      if (std::min(bits[next(quietest)] & holder.outlines[0],
                   bits[previous(quietest)] & holder.outlines[1]) == 0 ||
          std::exchange(seen_in_query_[holder.slot], query_) == query_) {
        continue;
      }
      const std::size_t earlier = shared_.size();
      Overlap overlap;
      bool meets = true;
      for (int turn = 0, mode = next(longest); turn < 3 && meets; ++turn, mode = next(mode)) {
        const std::size_t first = shared_.size();
        scanner_.steps += 8 + sides[mode].for_shared(blocks_[holder.slot][mode],
                                                     [&](Index at) { shared_.push_back(at); });
        overlap[mode] = {first, shared_.size()};
        meets = shared_.size() > first;
      }
      if (meets) {
        overlapping_.push_back(holder.slot);
        overlaps_.push_back(overlap);
      } else {
        shared_.resize(earlier);
      }
    }
  }
  scanner_.spend(least + side_lengths(block));
  return overlapping_;
}

std::span<const Index> BlockSet::shared(const Overlap& overlap, int mode) const {
  return {shared_.data() + overlap[mode].first, shared_.data() + overlap[mode].second};
}

bool BlockSet::same_overlaps(Index link, Index other) const {
  while (link >= 0 && other >= 0 && links_[link].overlap == links_[other].overlap) {
    link = links_[link].earlier;
    other = links_[other].earlier;
  }
  return link < 0 && other < 0;
}

// Paints the overlaps of one row on a grid of bits, whose lines run along the longer side.
std::int64_t BlockSet::union_area(const Block& block, int mode, Index link) {
  int across = next(mode);
  int along = previous(mode);
  if (block[across].size() > block[along].size()) std::swap(across, along);
  const std::size_t words = (block[along].size() + 63) / 64;
  grid_.assign(block[across].size() * words, 0);
  for (; link >= 0; link = links_[link].earlier) {
    const Overlap& overlap = overlaps_[links_[link].overlap];
    mask_.assign(words, 0);
    for (const Index place : shared(overlap, along)) mask_[place / 64] |= 1ULL << (place % 64);
    for (const Index line : shared(overlap, across)) {
      for (std::size_t word = 0; word < words; ++word) grid_[line * words + word] |= mask_[word];
    }
    scanner_.spend(8 + shared(overlap, along).size() + shared(overlap, across).size() * words);
  }
  std::int64_t area = 0;
  for (const std::uint64_t word : grid_) area += std::popcount(word);
  return area;
}

const std::vector<std::int64_t>& BlockSet::shaded(const Block& block, int mode) {
  shaded_.assign(block[mode].size(), 0);
  if (overlapping(block).empty()) return shaded_;
  links_.clear();
  last_link_.assign(shaded_.size(), -1);
  for (Index overlap = 0; overlap < std::ssize(overlaps_); ++overlap) {
    for (const Index row : shared(overlaps_[overlap], mode)) {
      links_.push_back({overlap, last_link_[row]});
      last_link_[row] = static_cast<Index>(links_.size()) - 1;
    }
  }
  Index painted = -1;  // Neighbouring rows often lie in the same blocks.
  for (Index row = 0; row < std::ssize(shaded_); ++row) {
    const Index link = last_link_[row];
    if (link < 0) continue;
    if (links_[link].earlier < 0) {
      const Overlap& only = overlaps_[links_[link].overlap];
      shaded_[row] =
          std::ssize(shared(only, next(mode))) * std::ssize(shared(only, previous(mode)));
    } else if (painted >= 0 && same_overlaps(link, last_link_[painted])) {
      shaded_[row] = shaded_[painted];
    } else {
      shaded_[row] = union_area(block, mode, link);
      painted = row;
    }
  }
  return shaded_;
}

std::int64_t BlockSet::cells_outside(const Block& block) {
  const int mode = longest_mode(block);
  const auto& rows = shaded(block, mode);
  return row_area(block, mode) * std::ssize(rows) - std::reduce(rows.begin(), rows.end());
}

}  // namespace tallynet::boolean
