// A CP model while it is being fitted.
#pragma once

#include <optional>
#include <vector>

#include "boolean/cover.hpp"

namespace tallynet::boolean {

/// What a CP fit aims at.
struct Goal {
  /// With a rank, the most gain from that many blocks; without, the shortest description.
  std::optional<int> rank;
  /// With a rank, a block must gain more than this.
  double least_gain = 0;
};

/// The blocks fill the cover's slots from 0 to count() - 1.
class Components {
 public:
  Components(Cover& over, const Goal& goal) : cover(over), goal_(goal) {}

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool has_rank() const { return goal_.rank.has_value(); }
  [[nodiscard]] const Goal& goal() const { return goal_; }
  /// How many more blocks the rank allows; negative while there are too many.
  [[nodiscard]] std::int64_t room() const;
  /// What the goal minimises.
  [[nodiscard]] double objective() const;
  [[nodiscard]] double description_length() const;
  /// Whether a block outside the model, with these open cells, would lower the objective.
  [[nodiscard]] bool pays(const Block& block, CellCount open) const;
  /// The block that gained least when it was last fitted.
  [[nodiscard]] Index weakest() const;
  [[nodiscard]] double gain(Index slot) const { return gains_[slot]; }
  [[nodiscard]] std::vector<Block> blocks() const;

  void add(Block block);
  /// The last block moves into the slot.
  void remove(Index slot);
  void assign(std::vector<Block> blocks);
  /// Alternating updates of one block, which is removed if it no longer pays.
  void refit(Index slot, int first_mode);
  /// Refits the blocks that overlap others or hold zeros, until that stops helping.
  void refit_all();

  /// As in Cover, but trials cannot nest.
  void begin();
  void commit();
  void undo();

  Cover& cover;

 private:
  void put(Index slot, Block block);
  Block take(Index slot);
  void close_gap(Index slot);

  Goal goal_;
  Index count_ = 0;
  double model_bits_ = 0;
  std::vector<double> gains_;

  struct Saved {
    Index count;
    double model_bits;
    std::vector<std::pair<Index, double>> gains;
  };
  std::optional<Saved> saved_;
};

// The first models are in selection.cpp, and the search is in search.cpp.

/// Adds the best of the blocks, greedily, while they pay and there is room.
void choose_blocks(Components& model, const std::vector<DenseBlock>& blocks);

/// Likewise, but each block is first refitted to the ones that are still open, and every fibre is a
/// candidate too. `jitter` is the relative noise in the order of the candidates.
void grow_blocks(Components& model, const std::vector<DenseBlock>& blocks, double jitter,
                 Random& random);

/// Alternating updates from random fibres.
void alternate_from_fibres(Components& model, Random& random);

/// Drops and regrows blocks, by simulated annealing, for about this many of the scanner's steps.
void search(Components& model, double steps, Random& random, Context& context);

}  // namespace tallynet::boolean
