// The local search of a CP fit.
#include <cmath>
#include <functional>
#include <utility>

#include "boolean/components.hpp"
#include "boolean/updates.hpp"

namespace tallynet::boolean {
namespace {

// The chance of each kind of move. The other moves regrow a block.
constexpr double kInsertShare = 0.4;
constexpr double kJoinShare = 0.2;
/// The chance that a regrowth drops two blocks.
constexpr double kPairShare = 0.4;
/// The chance that a new block starts from a few ones, and not from a whole fibre.
constexpr double kThinShare = 0.5;
/// The chance that a new block first grows in its densest part.
constexpr double kStrictShare = 0.25;
/// How far the density of the first updates may fall, as a share of the usual one.
constexpr double kLooseness = 0.4;
/// In a full model, a new block is tried if it has this share of the weakest block's gain.
constexpr double kPromisingShare = 0.7;
constexpr std::size_t kNeighboursRefitted = 4;

/// A block grown around a one. The first updates are randomly looser or stricter than the last, so
/// that one seed can lead to many blocks.
std::pair<Block, CellCount> grow(Cover& cover, Index seed, Random& random) {
  const Ones& ones = cover.ones;
  Block block = ones.cell_block(seed);
  int mode = ones.random_mode(random);
  const bool strict = random.uniform() < kStrictShare;
  for (int update = 0; update <= (strict ? 2 : 1) * ones.order; ++update, mode = ones.next(mode)) {
    const double density = strict
                               ? (1 + cover.density()) / 2
                               : cover.density() * (1 + kLooseness * (1.5 * random.uniform() - 1));
    update_side(cover, block, mode, std::min(density, 0.99));
    IndexSet& side = block[mode];
    if (side.empty()) return {};
    if (update == 0 && random.uniform() < kThinShare) {
      const Index own = ones.at(seed)[mode].index;
      const double kept = 3.0 / static_cast<double>(side.size());
      std::erase_if(side, [&](Index index) { return index != own && random.uniform() > kept; });
    }
  }
  const CellCount open = alternate(cover, block, mode);
  return {std::move(block), open};
}

/// A random open one inside the block, or else anywhere.
Index seed_inside(Cover& cover, const Block& block, Random& random) {
  IndexSet open;
  cover.scanner.for_ones(block, [&](Index one) {
    if (cover.is_open(one)) open.push_back(one);
  });
  return open.empty() ? cover.random_open_one(random) : open[random.below(open.size())];
}

void refit_around(Components& model, const Block& block, Random& random) {
  IndexSet slots = model.cover.blocks.overlapping(block);
  for (std::size_t turn = 0; turn < std::min(slots.size(), kNeighboursRefitted); ++turn) {
    std::swap(slots[turn], slots[turn + random.below(slots.size() - turn)]);
    if (slots[turn] < model.count()) model.refit(slots[turn], model.cover.ones.random_mode(random));
  }
}

/// Grows a block anywhere, in place of the weakest if there is no room.
void insert(Components& model, Random& random) {
  const auto [block, open] = grow(model.cover, model.cover.random_open_one(random), random);
  if (!model.pays(block, open)) return;
  if (model.room() == 0 && model.cover.gain(open) < kPromisingShare * model.gain(model.weakest()))
    return;
  model.add(block);
  refit_around(model, block, random);
}

/// Drops a block, and perhaps one that overlaps it, and grows others from the ones this opens.
void regrow(Components& model, Random& random) {
  Cover& cover = model.cover;
  Index slot = random.below(model.count());
  std::vector<Block> dropped{cover.blocks[slot]};
  model.remove(slot);
  if (random.uniform() < kPairShare) {
    if (const auto& others = cover.blocks.overlapping(dropped[0]); !others.empty()) {
      slot = others[random.below(others.size())];
      dropped.push_back(cover.blocks[slot]);
      model.remove(slot);
    }
  }
  const std::size_t wanted = 1 + random.below(dropped.size() + 1);
  std::vector<Block> grown;
  for (std::size_t turn = 0; turn < std::max(wanted, dropped.size()); ++turn) {
    const Block& around = dropped[turn % dropped.size()];
    // If one block can do the work of two, the other's place is better spent elsewhere.
    const bool elsewhere = turn > 0 && random.below(2) == 0;
    const Index seed =
        elsewhere ? cover.random_open_one(random) : seed_inside(cover, around, random);
    auto [block, open] = grow(cover, seed, random);
    if (!model.pays(block, open)) continue;
    model.add(block);
    if (std::ranges::find(dropped, block) == dropped.end()) grown.push_back(std::move(block));
  }
  for (const Block& block : grown) refit_around(model, block, random);
}

/// Replaces a block, and one that shares an index with it, by their refitted hull.
void join(Components& model, Random& random) {
  Cover& cover = model.cover;
  const Index slot = random.below(model.count());
  const int mode = cover.ones.random_mode(random);
  Block hull = cover.blocks[slot];
  const auto holders = cover.blocks.holders(mode, hull[mode][random.below(hull[mode].size())]);
  const Index other = holders[random.below(holders.size())].slot;
  const double apart = volume(hull) + volume(cover.blocks[other]);
  for (int side = 0; side < order_of(hull); ++side)
    hull[side] = united(hull[side], cover.blocks[other][side]);
  cover.scanner.spend(50 + side_lengths(hull));
  if (other == slot || volume(hull) > 2 * apart) return;
  model.remove(std::max(slot, other));
  model.remove(std::min(slot, other));
  if (const CellCount open = alternate(cover, hull, mode); model.pays(hull, open)) model.add(hull);
  if (model.has_rank()) insert(model, random);
}

/// Cools the model once, and leaves it the best that it has been. Returns the number of moves.
std::int64_t anneal(Components& model, double steps, Random& random,
                    const std::function<void()>& report) {
  Cover& cover = model.cover;
  const std::size_t first_step = cover.scanner.steps;
  // The temperature is in proportion to the gain of the weakest block or, without a rank, to the
  // bits of an index. A move changes few blocks, so a model of many must be kept cooler if it is to
  // settle.
  const double worth = model.has_rank() && model.count() > 0 ? 0.03 * model.gain(model.weakest())
                                                             : 0.3 * std::log2(cover.ones.count());
  const double warmth = worth * std::min(1.0, 30.0 / (model.count() + 1));
  double least = model.objective();
  std::optional<std::vector<Block>> best;  // Kept only while the model is worse than it.
  std::int64_t moves = 0;
  for (; cover.scanner.steps - first_step < steps; ++moves) {
    const double spent = cover.scanner.steps - first_step;
    if (model.has_rank() && cover.is_exact()) break;
    report();
    const double before = model.objective();
    model.begin();
    if (const double move = random.uniform(); model.count() == 0 || move < kInsertShare) {
      insert(model, random);
    } else if (move < kInsertShare + kJoinShare) {
      join(model, random);
    } else {
      regrow(model, random);
    }
    while (model.room() < 0) model.remove(model.weakest());
    const double temperature = warmth * (1 - spent / steps);
    const double after = model.objective();
    if (after > before - temperature * std::log(1 - random.uniform()) + 1e-9) {
      model.undo();
    } else if (after <= least + 1e-9) {
      model.commit();
      least = after;
      best.reset();
    } else if (best) {
      model.commit();
    } else {
      // Leaving the best model so far: go back for a copy of it.
      model.undo();
      best = model.blocks();
      cover.scanner.spend(20 * best->size());
    }
  }
  if (best && model.objective() > least) model.assign(std::move(*best));
  return moves;
}

}  // namespace

void search(Components& model, double steps, Random& random, Context& context) {
  constexpr std::int64_t kMovesPerBlock = 20;
  constexpr std::int64_t kMostFruitless = 3000;
  if (model.cover.ones.count() == 0) return;
  const std::size_t first_step = model.cover.scanner.steps;
  const auto spent = [&] { return static_cast<double>(model.cover.scanner.steps - first_step); };
  // Each round is as long as all before it. One that gains nothing ends the search, provided that
  // every block has had its chances.
  std::int64_t fruitless = 0;
  for (const double end : {steps / 8, steps / 4, steps / 2, steps}) {
    const double before = model.objective();
    const std::int64_t moves =
        anneal(model, end - spent(), random, [&] { context.report("searching", spent(), steps); });
    fruitless = model.objective() < before - 1e-5 * std::abs(before) ? 0 : fruitless + moves;
    if (fruitless > std::min(kMovesPerBlock * (model.count() + 1), kMostFruitless)) break;
  }
}

}  // namespace tallynet::boolean
