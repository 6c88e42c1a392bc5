// A Tucker model while it is being fitted. Each core cell is one block of the cover.
//
// Columns never change: a move makes a new one and takes the cells there. A column is live, and
// part of the model, while some cell uses it, and no two live columns of a factor are equal.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "boolean/cover.hpp"

namespace tallynet::boolean {

using CoreShape = std::optional<std::vector<int>>;

class TuckerModel {
 public:
  /// Takes over the blocks on the cover, which must be distinct, as its cells.
  TuckerModel(Cover& over, CoreShape core_shape);

  [[nodiscard]] int order() const { return cover.ones.order; }
  [[nodiscard]] const IndexSet& column(int mode, Index number) const {
    return factors_[mode][number];
  }
  /// Live or not.
  [[nodiscard]] std::size_t column_count(int mode) const { return factors_[mode].size(); }
  [[nodiscard]] IndexSet live_columns(int mode) const;
  /// The live columns that hold an index.
  [[nodiscard]] const IndexSet& holders(int mode, Index index) const {
    return holders_[mode][index];
  }
  /// How many cells use a column.
  [[nodiscard]] std::size_t weight(int mode, Index number) const {
    return users_[mode][number].size();
  }
  [[nodiscard]] std::vector<Cell> cells() const;
  [[nodiscard]] std::vector<Cell> cells_of(int mode, Index number) const;
  [[nodiscard]] bool has(const Cell& cell) const { return slots_.contains(cell); }
  [[nodiscard]] bool stands_alone(const Cell& cell) { return cover.stands_alone(slots_.at(cell)); }
  [[nodiscard]] Block block(const Cell& cell) const { return block_at(factors_, cell); }
  [[nodiscard]] bool has_shape() const { return core_shape_.has_value(); }
  [[nodiscard]] bool too_wide(int mode) const {
    return core_shape_ && live_[mode] > (*core_shape_)[mode];
  }
  [[nodiscard]] bool too_wide() const;
  [[nodiscard]] double description_length() const;
  /// With a core shape, the loss, with the description length to break ties; else that length.
  [[nodiscard]] double objective() const;
  /// Whether one more cell, with these open cells, would lower the objective.
  [[nodiscard]] bool pays(CellCount open, double new_column_bits = 0) const;
  [[nodiscard]] BooleanModel finished() const { return {factors_, cells()}; }

  /// The number of the live column with these indices, or of a new one.
  Index column_number(int mode, IndexSet indices);
  /// Does nothing if the core has the cell.
  void add(const Cell& cell);
  void add(const Block& block);
  CellCount remove(const Cell& cell);

  /// Runs a move, which returns whether it applies. Keeps it only if it lowers the objective.
  template <class Move>
  bool attempt(Move move) {
    const double before = objective();
    begin();
    const bool better = move() && objective() < before - 1e-7;
    better ? commit() : undo();
    return better;
  }

  /// How much a move would raise the objective.
  template <class Move>
  double cost(Move move) {
    const double before = objective();
    begin();
    move();
    const double rise = objective() - before;
    undo();
    return rise;
  }

  Cover& cover;

 private:
  struct Change {
    Cell cell;
    Index slot;
    bool added;
  };
  struct Trial {
    std::size_t first_change;
    std::vector<std::size_t> columns;
    double column_bits;
  };

  /// The size of the core, if each side had this many more columns.
  [[nodiscard]] double core_size(int more) const;
  Cell cell_for(const Block& block);
  void add_slot();
  void begin();
  void commit();
  void undo();
  void link(const Cell& cell, Index slot);
  void unlink(const Cell& cell, Index slot);

  CoreShape core_shape_;
  Factors factors_;
  std::vector<std::vector<IndexSet>> users_;    ///< The slots of each column's cells.
  std::vector<std::vector<IndexSet>> holders_;  ///< By index.
  std::vector<Index> live_;
  double column_bits_ = 0;
  std::map<Cell, Index> slots_;
  std::vector<Cell> cell_in_slot_;
  std::vector<Cell> places_in_users_;
  IndexSet free_slots_;
  std::vector<Change> changes_;
  std::vector<Trial> trials_;
};

}  // namespace tallynet::boolean
