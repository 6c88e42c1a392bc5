// A factor graph as a network for the exact engine. The variables that a block holds fixed are that
// network's evidence, and the strength is in its parameters, so each block is planned only once.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "network/anytime/blocks/block_choice.hpp"
#include "network/anytime/graph/particle.hpp"
#include "network/query/query.hpp"

namespace tallynet::anytime {

/// A block that is solved many times.
struct Block {
  Held held;
  /// Its plans start from this elimination order, which was found for the larger block that it was
  /// cut from. A new search would rarely find so good a tree.
  std::vector<int> order = {};
};

inline constexpr double kSecondsPerJoin = 1e-7;  ///< What a step costs, however small it is.
inline constexpr double kPlannableBits = 22;     ///< The tables of a block before it is sliced.
inline constexpr int kBlocksInTurn = 4;  ///< So that a variable that one holds moves in another.

/// Whether a block can be drawn often enough in that many seconds to be of use.
inline bool affords_draws(double seconds_of_draw, double seconds) {
  constexpr double kFewestDraws = 500;
  return seconds_of_draw * kFewestDraws < seconds;
}

/// Known without planning: a block has at least one join for every two links.
inline double least_seconds_of_block(const FactorGraph& graph) {
  return kSecondsPerJoin * graph.links() / 2;
}

/// One thread at a time may use it. The graph and the context must outlive it.
class BlockSolver {
 public:
  BlockSolver(const FactorGraph& graph, const Strength& strength, std::size_t memory,
              Context& context);

  void set_strength(const Strength& strength);

  /// The predicted time to draw the whole graph; infinite if it is clearly over `limit` or does not
  /// fit in memory. With `maximise`, the time to find its best states.
  double seconds(double limit, bool maximise);

  /// The best plan for the block that about `seconds` of search find, which also sets its order.
  /// Empty if it is hopeless.
  std::vector<Join> joins(Block& block, double seconds);

  /// The log of the block's total weight, given the particle's states of the held variables.
  double log_total(const Block& block, const Particle& particle);
  /// Draws the block afresh, and returns the same log. If it is kNever, nothing has changed.
  double draw(const Block& block, Particle& particle, Random& random);
  void add_marginals(const Block& block, const Particle& particle, Sums& sums);
  /// Gives the block its best states, unless none is possible. This plan is not kept. Throws
  /// TooLarge past the time limit.
  void maximise(const Held& held, Particle& particle, double limit);

 private:
  [[nodiscard]] std::vector<double> parameters(const Strength& strength) const;
  engine::Request request(engine::Query& query, engine::Goal goal, const Held& held) const;
  void plan_once(engine::Query& query, const engine::Request& asked, const Block& block) const;
  engine::Preparation& preparation(const Held& held);
  double run(const Block& block, const Particle& particle, std::uint64_t seed, Particle* drawn);

  const FactorGraph& graph_;
  QueryOptions options_;
  std::vector<int> pieces_;  ///< By variable and then by term: how many tables its weights need.
  int first_total_;          ///< The node of the first term's total.
  Model network_;
  std::map<Held, engine::Preparation> preparations_;
};

}  // namespace tallynet::anytime
