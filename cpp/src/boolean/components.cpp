#include "boolean/components.hpp"

#include <limits>
#include <utility>

#include "boolean/updates.hpp"

namespace tallynet::boolean {

std::int64_t Components::room() const {
  return std::int64_t{goal_.rank.value_or(std::numeric_limits<Index>::max())} - count_;
}

double Components::description_length() const {
  return model_bits_ + error_bits(cover.ones, cover.covered());
}

double Components::objective() const {
  return has_rank() ? goal_.least_gain * count_ - cover.gain(cover.covered())
                    : description_length();
}

bool Components::pays(const Block& block, CellCount open) const {
  if (cover.gain(open) <= goal_.least_gain) return false;
  if (has_rank()) return true;
  const Ones& ones = cover.ones;
  return block_bits(ones, block) + error_bits(ones, cover.covered() + open) <
         error_bits(ones, cover.covered());
}

Index Components::weakest() const {
  cover.scanner.spend(count_);
  return std::min_element(gains_.begin(), gains_.begin() + count_) - gains_.begin();
}

std::vector<Block> Components::blocks() const {
  std::vector<Block> all(count_);
  for (Index slot = 0; slot < count_; ++slot) all[slot] = cover.blocks[slot];
  return all;
}

void Components::put(Index slot, Block block) {
  if (slot == std::ssize(gains_)) gains_.push_back(0);
  if (saved_) saved_->gains.emplace_back(slot, gains_[slot]);
  model_bits_ += block_bits(cover.ones, block);
  gains_[slot] = cover.gain(cover.put(slot, std::move(block)));
}

Block Components::take(Index slot) {
  Block block = cover.blocks[slot];
  cover.take(slot);
  model_bits_ -= block_bits(cover.ones, block);
  return block;
}

void Components::close_gap(Index slot) {
  if (slot != --count_) put(slot, take(count_));
}

void Components::add(Block block) { put(count_++, std::move(block)); }

void Components::remove(Index slot) {
  take(slot);
  close_gap(slot);
}

void Components::assign(std::vector<Block> blocks) {
  while (count_ > 0) remove(count_ - 1);
  for (Block& block : blocks) add(std::move(block));
}

void Components::refit(Index slot, int first_mode) {
  Block block = take(slot);
  if (const CellCount open = alternate(cover, block, first_mode); pays(block, open)) {
    put(slot, std::move(block));
  } else {
    close_gap(slot);
  }
}

void Components::refit_all() {
  int mode = 0;
  until_settled(*this, [&] {
    for (Index slot = count_ - 1; slot >= 0; --slot) {
      if (cover.stands_alone(slot)) continue;
      // An update lowers the wrong cells, which may yet lengthen the description.
      const double before = objective();
      begin();
      refit(slot, mode);
      objective() > before + 1e-6 ? undo() : commit();
    }
    mode = cover.ones.next(mode);
  });
}

void Components::begin() {
  cover.begin();
  saved_ = Saved{count_, model_bits_, {}};
}

void Components::commit() {
  cover.commit();
  saved_.reset();
}

void Components::undo() {
  if (!saved_) return;
  cover.undo();
  count_ = saved_->count;
  model_bits_ = saved_->model_bits;
  for (auto gain = saved_->gains.rbegin(); gain != saved_->gains.rend(); ++gain) {
    gains_[gain->first] = gain->second;
  }
  saved_.reset();
}

}  // namespace tallynet::boolean
