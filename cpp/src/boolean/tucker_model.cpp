#include "boolean/tucker_model.hpp"

#include <functional>
#include <utility>

namespace tallynet::boolean {
namespace {

/// Searches from the back, where what was added last is.
void erase_recent(IndexSet& items, Index item) {
  *std::find(items.rbegin(), items.rend(), item) = items.back();
  items.pop_back();
}

}  // namespace

TuckerModel::TuckerModel(Cover& over, CoreShape core_shape)
    : cover(over),
      core_shape_(std::move(core_shape)),
      factors_(order()),
      users_(order()),
      live_(order()) {
  for (int mode = 0; mode < order(); ++mode) holders_.emplace_back(over.ones.extent(mode));
  for (Index slot = 0; slot < over.blocks.slots(); ++slot) {
    add_slot();
    if (over.blocks.filled(slot)) link(cell_for(over.blocks[slot]), slot);
  }
}

Cell TuckerModel::cell_for(const Block& block) {
  Cell cell(order());
  for (int mode = 0; mode < order(); ++mode) cell[mode] = column_number(mode, block[mode]);
  return cell;
}

void TuckerModel::add_slot() {
  free_slots_.push_back(static_cast<Index>(cell_in_slot_.size()));
  cell_in_slot_.emplace_back();
  places_in_users_.emplace_back(order());
}

IndexSet TuckerModel::live_columns(int mode) const {
  IndexSet numbers;
  for (Index number = 0; number < std::ssize(users_[mode]); ++number) {
    if (weight(mode, number) > 0) numbers.push_back(number);
  }
  return numbers;
}

std::vector<Cell> TuckerModel::cells() const {
  std::vector<Cell> all;
  all.reserve(slots_.size());
  for (const auto& [cell, slot] : slots_) all.push_back(cell);
  return all;
}

std::vector<Cell> TuckerModel::cells_of(int mode, Index number) const {
  std::vector<Cell> used;
  used.reserve(weight(mode, number));
  for (const Index slot : users_[mode][number]) used.push_back(cell_in_slot_[slot]);
  std::ranges::sort(used);
  return used;
}

bool TuckerModel::too_wide() const {
  return core_shape_ && !std::ranges::equal(live_, *core_shape_, std::less_equal{});
}

double TuckerModel::core_size(int more) const {
  double size = 1;
  for (const Index side : live_) size *= side + more;
  return size;
}

double TuckerModel::description_length() const {
  return column_bits_ + subset_bits(core_size(0), static_cast<double>(slots_.size())) +
         error_bits(cover.ones, cover.covered());
}

double TuckerModel::objective() const {
  constexpr double kTieBreak = 1e-4;
  return core_shape_ ? kTieBreak * description_length() - cover.gain(cover.covered())
                     : description_length();
}

bool TuckerModel::pays(CellCount open, double new_column_bits) const {
  if (cover.gain(open) <= 0) return false;
  if (core_shape_) return true;
  const double cell_bits = std::log2(core_size(1) / (static_cast<double>(slots_.size()) + 1));
  return new_column_bits + cell_bits + error_bits(cover.ones, cover.covered() + open) <
         error_bits(cover.ones, cover.covered());
}

Index TuckerModel::column_number(int mode, IndexSet indices) {
  const Index rarest =
      std::ranges::min(indices, {}, [&](Index index) { return holders_[mode][index].size(); });
  for (const Index number : holders_[mode][rarest]) {
    if (factors_[mode][number] == indices) return number;
  }
  factors_[mode].push_back(std::move(indices));
  users_[mode].emplace_back();
  return static_cast<Index>(factors_[mode].size()) - 1;
}

void TuckerModel::link(const Cell& cell, Index slot) {
  slots_.emplace(cell, slot);
  cell_in_slot_[slot] = cell;
  erase_recent(free_slots_, slot);
  for (int mode = 0; mode < order(); ++mode) {
    IndexSet& users = users_[mode][cell[mode]];
    places_in_users_[slot][mode] = static_cast<Index>(users.size());
    users.push_back(slot);
    if (users.size() > 1) continue;
    ++live_[mode];
    column_bits_ += column_bits(cover.ones, mode, column(mode, cell[mode]));
    for (const Index index : column(mode, cell[mode])) holders_[mode][index].push_back(cell[mode]);
  }
}

void TuckerModel::unlink(const Cell& cell, Index slot) {
  slots_.erase(cell);
  free_slots_.push_back(slot);
  for (int mode = 0; mode < order(); ++mode) {
    IndexSet& users = users_[mode][cell[mode]];
    const Index gap = places_in_users_[slot][mode];
    users[gap] = users.back();
    places_in_users_[users[gap]][mode] = gap;
    users.pop_back();
    if (!users.empty()) continue;
    --live_[mode];
    column_bits_ -= column_bits(cover.ones, mode, column(mode, cell[mode]));
    for (const Index index : column(mode, cell[mode])) {
      erase_recent(holders_[mode][index], cell[mode]);
    }
  }
}

void TuckerModel::add(const Cell& cell) {
  if (has(cell)) return;
  if (free_slots_.empty()) add_slot();
  const Index slot = free_slots_.back();
  link(cell, slot);
  cover.put(slot, block(cell));
  if (!trials_.empty()) changes_.push_back({cell, slot, true});
}

void TuckerModel::add(const Block& block) { add(cell_for(block)); }

CellCount TuckerModel::remove(const Cell& cell) {
  const Index slot = slots_.at(cell);
  unlink(cell, slot);
  if (!trials_.empty()) changes_.push_back({cell, slot, false});
  return cover.take(slot);
}

void TuckerModel::begin() {
  cover.begin();
  std::vector<std::size_t> columns(order());
  for (int mode = 0; mode < order(); ++mode) columns[mode] = factors_[mode].size();
  trials_.push_back({changes_.size(), std::move(columns), column_bits_});
}

void TuckerModel::commit() {
  cover.commit();
  trials_.pop_back();
  if (trials_.empty()) changes_.clear();
}

void TuckerModel::undo() {
  cover.undo();
  const Trial& trial = trials_.back();
  for (; changes_.size() > trial.first_change; changes_.pop_back()) {
    const auto& [cell, slot, added] = changes_.back();
    added ? unlink(cell, slot) : link(cell, slot);
  }
  for (int mode = 0; mode < order(); ++mode) {
    factors_[mode].resize(trial.columns[mode]);
    users_[mode].resize(trial.columns[mode]);
  }
  column_bits_ = trial.column_bits;  // Exactly, so that rounding cannot build up.
  trials_.pop_back();
}

}  // namespace tallynet::boolean
