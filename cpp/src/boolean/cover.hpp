// The OR of some blocks laid over a tensor: what it covers, and what a change would gain.
// A one or a cell is "open" while no block covers it.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "boolean/block_set.hpp"
#include "boolean/description.hpp"
#include "support/random.hpp"

namespace tallynet::boolean {

class Cover {
 public:
  /// The open ones of a fibre.
  struct Open {
    Index count = 0;
    Index indices = 0;  ///< XORed together, so that a sole one is found without reading the fibre.
  };

  Cover(const Ones& of, double density, Context& context);
  Cover(const Cover&) = delete;
  Cover& operator=(const Cover&) = delete;

  [[nodiscard]] double density() const { return density_; }
  /// At density one half, this is half the fall in wrong cells.
  [[nodiscard]] double gain(CellCount counted) const {
    return static_cast<double>(counted.ones) - density_ * static_cast<double>(counted.cells);
  }
  [[nodiscard]] CellCount covered() const { return covered_; }
  [[nodiscard]] BooleanErrors errors() const {
    return {ones.count() - covered_.ones, covered_.cells - covered_.ones};
  }
  [[nodiscard]] bool is_exact() const {
    return covered_.ones == ones.count() && covered_.cells == covered_.ones;
  }
  [[nodiscard]] bool is_open(Index one) const { return times_covered_[one] == 0; }
  [[nodiscard]] Open open_in(int mode, Index fibre) const { return open_[mode][fibre]; }
  /// Draws a one of the tensor at random. It is open unless nearly all are covered.
  [[nodiscard]] Index random_open_one(Random& random) const;

  /// Each returns the cells that the block alone covers.
  CellCount put(Index slot, Block block);
  CellCount take(Index slot);
  std::int64_t open_ones(const Block& block);
  /// The open cells of a block.
  CellCount measure(const Block& block);
  /// The same, given its open ones, and a lower bound on all the ones `inside` it.
  CellCount with_open_cells(const Block& block, std::int64_t inside, std::int64_t open);

  /// Whether the block in a slot is all ones, and shares none of them.
  bool stands_alone(Index slot);

  /// Changes are recorded from `begin` until the matching `commit` or `undo`. Trials may nest.
  void begin();
  void commit();
  void undo();

  const Ones& ones;
  Scanner scanner;
  BlockSet blocks;  ///< Change it only through the cover.

 private:
  struct Change {
    Index slot;
    Block taken;  ///< Empty for a put.
  };
  struct Trial {
    std::size_t first_change;
    CellCount covered;
  };

  /// Adds `step` to the count of each one inside; returns their number, and how many of them opened
  /// or closed.
  std::pair<std::int64_t, std::int64_t> recount(const Block& block, int step);

  double density_;
  CellCount covered_;
  std::vector<Index> times_covered_;
  std::vector<std::vector<Open>> open_;
  std::vector<Change> changes_;
  std::vector<Trial> trials_;
};

/// Repeats a round of changes to a model on a cover, until a round gains next to nothing or the
/// rounds have taken their share of steps, which grows no faster than the tensor.
template <class Model, class Round>
void until_settled(Model& model, Round round) {
  constexpr int kMostRounds = 6;
  const std::size_t last_step =
      model.cover.scanner.steps + 100'000'000 + 50ULL * model.cover.ones.count();
  for (int rounds = 0; rounds < kMostRounds && model.cover.scanner.steps < last_step; ++rounds) {
    const double before = model.objective();
    round();
    if (model.objective() > before - 2e-3 * std::abs(before) - 1e-6) break;
  }
}

}  // namespace tallynet::boolean
