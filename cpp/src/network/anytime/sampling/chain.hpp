// One independent run of the sampler. It finds a population of particles, by annealing or by
// importance sampling. They then go on at full strength, where the marginals are averaged.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "network/anytime/blocks/knots.hpp"
#include "network/anytime/graph/lowering.hpp"
#include "network/anytime/sampling/annealing.hpp"
#include "network/anytime/sampling/flip_factors.hpp"
#include "network/anytime/sampling/proposal.hpp"

namespace tallynet::anytime {

struct WantedDraws {
  std::size_t count = 0;
  std::span<const int> variables;  ///< The model's.
};

struct ChainPlan {
  Schedule schedule;
  std::vector<Block> blocks;         ///< With none, variables are only updated one at a time.
  std::optional<Proposal> proposal;  ///< For the first block. With none, the chain anneals.
  const Particle* start = nullptr;   ///< If set, it is the whole population, and Z is not found.
  int particles = 1;
  double first_share = 1;  ///< Of the chain's time, for finding the population.
  bool keeps_one = false;  ///< Only one particle goes on, to show how well it mixes alone.
  /// The variables of successive sweeps at full strength. By default each sweep has them all.
  std::vector<std::vector<int>> sweeps;
  std::optional<FlipFactors> flips;    ///< If set, a pack of particles makes those sweeps.
  std::shared_ptr<const Knots> knots;  ///< Drawn between those sweeps, if there are no blocks.
  WantedDraws draws;                   ///< Of each chain.
  /// The chain keeps its particles' states to learn a proposal from, and its marginals are rough.
  bool gives_examples = false;
};

struct ChainResult {
  double log_total = kNever;   ///< kNever if no particle became possible; the rest is then empty.
  Schedule schedule;           ///< As the annealing measured it.
  double effective_draws = 0;  ///< Of the importance sampling.
  double updates = 0;          ///< At full strength.
  /// By state: of the graph's variables, and then of the followers.
  std::vector<double> marginals;
  std::vector<double> visits;  ///< Likewise: how many distributions each marginal is the mean of.
  std::optional<Particle> last;
  std::vector<std::vector<int>> examples;
  std::vector<int> draws;  ///< Draws x the wanted variables.
};

/// What a thread keeps from one chain to the next, so that it plans each block once.
struct Solvers {
  /// Does nothing the second time.
  void make(const FactorGraph& graph, engine::Query& query);

  std::unique_ptr<BlockSolver> annealing;
  std::unique_ptr<BlockSolver> full;
  std::unique_ptr<BlockSolver> knots;
};

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query);

}  // namespace tallynet::anytime
