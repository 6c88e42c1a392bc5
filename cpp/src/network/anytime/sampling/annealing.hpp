// Population annealing. Particles start from the priors, and the terms are switched on little by
// little. Resampling on the way gives each mode its share of the particles, and the mean weights
// multiply to the total weight Z.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/blocks/block_solver.hpp"
#include "network/anytime/deadline.hpp"
#include "network/anytime/sampling/population.hpp"

namespace tallynet::anytime {

/// The way from the priors, at position 0, to the model, at 1, and how to spend the time along it.
class Schedule {
 public:
  /// Notes that a step up to `position` spread the particles' log weights by `deviation`.
  void record(double position, double deviation);
  [[nodiscard]] double steps() const { return steps_; }
  /// The sum of the deviations, which hardly depends on the number of steps.
  [[nodiscard]] double length() const { return lengths_.back(); }
  /// Where to be after a share of the time: most of it goes where the weights spread most.
  [[nodiscard]] double position(double share) const;

 private:
  double steps_ = 0;
  std::vector<double> positions_{0};
  std::vector<double> lengths_{0};
};

struct Annealed : Population {
  Schedule schedule;  ///< As this run measured it.
};

/// Follows the schedule for a share of the time left, and takes more only to mend broken
/// constraints. With no blocks, `solver` may be null.
Annealed anneal(const FactorGraph& graph, int particles, const Schedule& schedule,
                std::span<const Block> blocks, BlockSolver* solver, double share,
                const Deadline& deadline, Random& random, Context& context);

}  // namespace tallynet::anytime
