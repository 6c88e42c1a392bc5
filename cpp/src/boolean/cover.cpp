#include "boolean/cover.hpp"

#include <utility>

namespace tallynet::boolean {

Cover::Cover(const Ones& of, double density, Context& context)
    : ones(of),
      scanner(of, context),
      blocks(scanner),
      density_(density),
      times_covered_(of.count()) {
  for (int mode = 0; mode < of.order; ++mode) {
    open_.emplace_back(of.fibres[mode].count());
    for (Index fibre = 0; fibre < of.fibres[mode].count(); ++fibre) {
      for (const Entry& entry : of.fibres[mode][fibre]) {
        ++open_[mode][fibre].count;
        open_[mode][fibre].indices ^= entry.index;
      }
    }
  }
}

Index Cover::random_open_one(Random& random) const {
  constexpr int kTries = 200;
  Index one = random.below(ones.count());
  for (int tried = 1; tried < kTries && !is_open(one); ++tried) one = random.below(ones.count());
  return one;
}

CellCount Cover::with_open_cells(const Block& block, std::int64_t inside, std::int64_t open) {
  return {open, inside == volume(block) ? open : blocks.cells_outside(block)};
}

std::pair<std::int64_t, std::int64_t> Cover::recount(const Block& block, int step) {
  const Index turning_count = step > 0 ? 1 : 0;
  std::int64_t inside = 0;
  std::int64_t turned = 0;
  scanner.for_ones(block, [&](Index one) {
    ++inside;
    times_covered_[one] += step;
    if (times_covered_[one] != turning_count) return;
    ++turned;
    const Position* at = ones.at(one);
    for (int mode = 0; mode < ones.order; ++mode) {
      Open& open = open_[mode][at[mode].fibre];
      open.count -= step;
      open.indices ^= at[mode].index;
    }
  });
  scanner.steps += 2 * turned;
  return {inside, turned};
}

CellCount Cover::put(Index slot, Block block) {
  const auto [inside, closed] = recount(block, 1);
  const CellCount alone = with_open_cells(block, inside, closed);
  covered_ = covered_ + alone;
  blocks.put(slot, std::move(block));
  if (!trials_.empty()) changes_.push_back({slot, {}});
  return alone;
}

CellCount Cover::take(Index slot) {
  Block block = blocks.take(slot);
  const auto [inside, opened] = recount(block, -1);
  const CellCount alone = with_open_cells(block, inside, opened);
  covered_ = covered_ - alone;
  if (!trials_.empty()) changes_.push_back({slot, std::move(block)});
  return alone;
}

std::int64_t Cover::open_ones(const Block& block) {
  std::int64_t open = 0;
  scanner.for_ones(block, [&](Index one) { open += is_open(one); });
  return open;
}

CellCount Cover::measure(const Block& block) {
  std::int64_t inside = 0;
  std::int64_t open = 0;
  scanner.for_ones(block, [&](Index one) {
    ++inside;
    open += is_open(one);
  });
  return with_open_cells(block, inside, open);
}

bool Cover::stands_alone(Index slot) {
  double alone = 0;
  scanner.for_ones(blocks[slot], [&](Index one) { alone += times_covered_[one] == 1; });
  return alone == volume(blocks[slot]);
}

void Cover::begin() { trials_.push_back({changes_.size(), covered_}); }

void Cover::commit() {
  trials_.pop_back();
  if (trials_.empty()) changes_.clear();
}

void Cover::undo() {
  for (; changes_.size() > trials_.back().first_change; changes_.pop_back()) {
    auto& [slot, taken] = changes_.back();
    if (taken.empty()) {
      recount(blocks.take(slot), -1);
    } else {
      recount(taken, 1);
      blocks.put(slot, std::move(taken));
    }
  }
  covered_ = trials_.back().covered;
  trials_.pop_back();
}

}  // namespace tallynet::boolean
