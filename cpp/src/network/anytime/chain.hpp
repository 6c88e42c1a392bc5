// One independent run of the sampler. A population of particles starts from the priors, and the
// terms are switched on little by little (population annealing). Resampling on the way gives each
// mode its share of the particles, and the mean weights multiply to the total weight Z. The
// particles then go on at full strength, where the marginals are averaged.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "network/anytime/block_solver.hpp"
#include "network/anytime/deadline.hpp"
#include "network/anytime/lowering.hpp"

namespace tallynet::anytime {

/// The way from the priors, at position 0, to the model, at 1, and how to spend the time along it.
class Schedule {
 public:
  /// Notes that a step up to `position` spread the particles' log weights by `deviation`.
  void record(double position, double deviation);
  /// The sum of those deviations, which hardly depends on the number of steps.
  [[nodiscard]] double length() const { return lengths_.back(); }
  /// Where to be after a share of the time: most of it goes where the weights spread most.
  [[nodiscard]] double position(double share) const;

 private:
  std::vector<double> positions_{0};
  std::vector<double> lengths_{0};
};

struct ChainPlan {
  Schedule schedule;
  std::vector<Block> blocks;  ///< With none, variables are only updated one at a time.
  int particles = 1;
  double annealing_share = 1;  ///< Of the chain's time.
  bool keeps_one = false;      ///< Only one particle goes on, to show how well it mixes alone.
  /// The variables of successive sweeps at full strength. By default each sweep has them all.
  std::vector<std::vector<int>> sweeps;
  std::optional<OddsTables> odds;  ///< For those sweeps, if there are no blocks.
  std::size_t draws = 0;           ///< How many assignments to keep.
};

struct ChainResult {
  double log_total = kNever;  ///< kNever if no particle became possible; the rest is then empty.
  Schedule schedule;
  double steps = 0;    ///< Of the annealing.
  double updates = 0;  ///< At full strength.
  /// By state: of the graph's variables, and then of the followers.
  std::vector<double> marginals;
  std::optional<Particle> last;
  std::vector<int> draws;  ///< Draws x the model's variables.
};

/// What a thread keeps from one chain to the next, so that it plans each block once.
struct Solvers {
  std::unique_ptr<BlockSolver> annealing;
  std::unique_ptr<BlockSolver> full;
};

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query);

}  // namespace tallynet::anytime
