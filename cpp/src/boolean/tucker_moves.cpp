#include "boolean/tucker_moves.hpp"

#include <array>
#include <utility>

#include "boolean/updates.hpp"

namespace tallynet::boolean {
namespace {

Cell moved(Cell cell, int mode, Index column) {
  cell[mode] = column;
  return cell;
}

/// Moves each cell of a column to both substitutes.
void hand_over(TuckerModel& model, int mode, Index column, std::array<Index, 2> substitutes) {
  for (const Cell& cell : model.cells_of(mode, column)) {
    model.remove(cell);
    for (const Index substitute : substitutes) model.add(moved(cell, mode, substitute));
  }
}

}  // namespace

std::vector<Similar> similar_columns(TuckerModel& model, int mode, Index column, std::size_t most) {
  constexpr std::size_t kHoldersPerIndex = 16;  // Keeps the work at a hub linear.
  constexpr double kLeastSimilarity = 0.05;
  const IndexSet& indices = model.column(mode, column);
  Counter& counts = model.cover.scanner.counter;
  counts.reset(model.column_count(mode));
  for (const Index index : indices) {
    const auto some = some_of(model.holders(mode, index), kHoldersPerIndex, scramble(column));
    for (const Index other : some) counts.add(other);
    model.cover.scanner.spend(8 * some.size());
  }
  std::vector<Similar> similar;
  for (const Index other : counts.met()) {
    const double shared = counts[other];
    const auto either = static_cast<double>(indices.size() + model.column(mode, other).size());
    const double similarity = shared / (either - shared);
    if (other != column && similarity >= kLeastSimilarity) similar.push_back({other, similarity});
  }
  const auto kept = similar.begin() + std::min(most, similar.size());
  std::ranges::partial_sort(similar, kept, {}, [](const Similar& item) {
    return std::pair(-item.similarity, item.column);
  });
  similar.erase(kept, similar.end());
  return similar;
}

bool merge_columns(TuckerModel& model, int mode, const IndexSet& columns) {
  std::vector<Cell> slice;
  for (const Index column : columns) {
    for (const Cell& cell : model.cells_of(mode, column)) {
      model.remove(cell);
      slice.push_back(moved(cell, mode, columns[0]));
    }
  }
  std::vector<Block> group;
  std::vector<Cell> distinct;
  for_counts(slice, [&](const Cell& cell, std::int64_t /*count*/) {
    distinct.push_back(cell);
    group.push_back(model.block(cell));
  });
  IndexSet indices = best_shared_side(model.cover, group, mode, model.cover.density());
  if (indices.empty() || (columns.size() == 1 && indices == model.column(mode, columns[0])))
    return false;
  const Index merged = model.column_number(mode, std::move(indices));
  bool all_kept = true;
  for (const Cell& old : distinct) {
    const Cell cell = moved(old, mode, merged);
    const CellCount open = model.cover.measure(model.block(cell));
    if (model.cover.gain(open) > 0) {
      model.add(cell);
    } else if (open.cells > 0) {
      all_kept = false;
    }
  }
  return all_kept;
}

bool dissolve_column(TuckerModel& model, int mode, Index column,
                     const std::vector<Similar>& substitutes) {
  const std::vector<Cell> cells = model.cells_of(mode, column);
  for (const Cell& cell : cells) model.remove(cell);
  bool all_kept = true;
  for (const Cell& old : cells) {
    bool kept = false;
    for (const Similar& substitute : substitutes) {
      const Cell cell = moved(old, mode, substitute.column);
      if (!model.has(cell) && model.pays(model.cover.measure(model.block(cell)))) model.add(cell);
      kept = kept || model.has(cell);
    }
    all_kept = all_kept && kept;
  }
  return all_kept;
}

bool peel_column(TuckerModel& model, int mode, Index column, Index part) {
  const IndexSet& whole = model.column(mode, column);
  IndexSet rest = without(whole, model.column(mode, part));
  const std::size_t shared = whole.size() - rest.size();
  if (rest.empty() || shared < 2 || 4 * shared < 3 * model.column(mode, part).size()) return false;
  hand_over(model, mode, column, {model.column_number(mode, std::move(rest)), part});
  return true;
}

bool split_column(TuckerModel& model, int mode, Index column, const Cell& probe) {
  const IndexSet whole = model.column(mode, column);
  Block row = model.block(probe);
  std::vector<double> densities;
  for (const Index index : whole) {
    row[mode] = {index};
    densities.push_back(static_cast<double>(model.cover.scanner.count_ones(row)) / volume(row));
  }
  const auto [least, most] = std::ranges::minmax(densities);
  if (most - least < 0.2) return false;
  IndexSet dense;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    if (2 * densities[place] > least + most) dense.push_back(whole[place]);
  }
  hand_over(model, mode, column,
            {model.column_number(mode, without(whole, dense)), model.column_number(mode, dense)});
  return true;
}

}  // namespace tallynet::boolean
