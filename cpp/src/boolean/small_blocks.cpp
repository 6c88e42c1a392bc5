// Walk'n'Merge's second stage: small blocks of only ones, and long fibres.
#include <optional>
#include <utility>

#include "boolean/walk_and_merge.hpp"
#include "support/random.hpp"

namespace tallynet::boolean {
namespace {

/// Longer fibres are skipped. They form squares by chance, and the walks find their real blocks.
constexpr std::size_t kLongFibre = 64;

/// How many ones of a fibre are tried as the next corner of a square. Where squares are rare among
/// long fibres, they are no sign of a block.
std::size_t corners_tried(std::size_t length) { return length <= 6 ? length : 2; }

/// A 2 x 2 block of ones through `one`, flat in the other modes.
std::optional<Block> find_square(Scanner& scanner, Index one, Random& random) {
  const Ones& ones = scanner.ones;
  const std::uint8_t* lengths = ones.fibre_lengths(one);
  for (int mode = 0; mode < ones.order; ++mode) {
    const int next = ones.next(mode);
    if (std::min(lengths[mode], lengths[next]) < 2 ||
        std::cmp_greater(lengths[mode] + lengths[next], kLongFibre))
      continue;
    const auto down = ones.fibre_through(one, mode);
    const auto across = ones.fibre_through(one, next);
    const std::uint32_t turn = random.below(1U << 31U);
    for (std::size_t row = 0; row < corners_tried(down.size()); ++row) {
      const Entry below = down[(turn + row) % down.size()];
      if (below.one == one || ones.fibre_lengths(below.one)[next] < 2) continue;
      std::span shorter = ones.fibre_through(below.one, next);
      std::span longer = across;
      if (shorter.size() > longer.size()) std::swap(shorter, longer);
      scanner.spend(50);
      for (std::size_t column = 0; column < corners_tried(shorter.size()); ++column) {
        const Index beside = shorter[(turn + column) % shorter.size()].index;
        if (beside == ones.at(one)[next].index || !holds(longer, beside, &Entry::index)) continue;
        Block square = ones.cell_block(one);
        square[mode].push_back(below.index);
        square[next].push_back(beside);
        for (IndexSet& side : square) std::ranges::sort(side);
        return square;
      }
    }
  }
  return std::nullopt;
}

/// Lengthens one side of an all-ones block as far as it stays all ones. Fails if all the fibres
/// along that mode are long, since each of their thousands of squares would read them again.
bool extend(Scanner& scanner, Block& block, int mode) {
  std::vector<std::span<const Entry>> fibres;
  scanner.for_fibres(block, mode,
                     [&](Index fibre) { fibres.push_back(scanner.ones.fibres[mode][fibre]); });
  std::ranges::sort(fibres, {}, &std::span<const Entry>::size);
  if (fibres[0].size() > kLongFibre) return false;
  IndexSet common;
  for (const Entry& entry : fibres[0]) common.push_back(entry.index);
  for (std::size_t at = 1; at < fibres.size() && common.size() > block[mode].size(); ++at) {
    IndexSet kept;
    scanner.spend(for_entries(scanner.place(common, mode), fibres[at],
                              [&](const Entry& entry) { kept.push_back(entry.index); }));
    common = std::move(kept);
  }
  block[mode] = std::move(common);
  return true;
}

void keep(Scanner& scanner, Block block, FoundBlocks& found) {
  scanner.for_ones(block, [&](Index one) { found.explained[one] = true; });
  const auto inside = static_cast<std::int64_t>(volume(block));
  found.blocks.push_back({std::move(block), inside});
}

}  // namespace

void add_small_blocks(Scanner& scanner, const WalkOptions& options, FoundBlocks& found) {
  Random random(options.seed, scanner.ones.count() + 1ULL);
  for (Index one = 0; one < scanner.ones.count(); ++one) {
    if (found.explained[one]) continue;
    std::optional<Block> block = find_square(scanner, one, random);
    if (!block) continue;
    // A flat side goes first, to reach 2 x 2 x 2.
    auto mode =
        static_cast<int>(std::ranges::min_element(*block, {}, &IndexSet::size) - block->begin());
    int extended = 0;
    for (; extended < order_of(*block) && extend(scanner, *block, mode); ++extended) {
      mode = scanner.ones.next(mode);
    }
    if (extended == order_of(*block) && volume(*block) >= options.min_ones) {
      keep(scanner, std::move(*block), found);
    }
  }
}

void add_long_fibres(Scanner& scanner, const WalkOptions& options, FoundBlocks& found) {
  const Ones& ones = scanner.ones;
  const auto is_new = [&](const Entry& entry) { return !found.explained[entry.one]; };
  for (int mode = 0; mode < ones.order; ++mode) {
    for (Index fibre = 0; fibre < ones.fibres[mode].count(); ++fibre) {
      const auto entries = ones.fibres[mode][fibre];
      if (std::ssize(entries) >= options.min_ones &&
          std::ranges::count_if(entries, is_new) >= options.min_ones) {
        keep(scanner, ones.fibre_block(entries[0].one, mode), found);
      }
      scanner.spend(entries.size());
    }
  }
}

}  // namespace tallynet::boolean
