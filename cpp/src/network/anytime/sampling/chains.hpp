// The independent chains of one call, with the threads and the clock that they share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "network/anytime/sampling/agreement.hpp"
#include "network/anytime/sampling/chain.hpp"

namespace tallynet::anytime {

/// What one run of all the chains gives.
struct Sampled : Agreement {
  bool converged = false;
  std::optional<Particle> possible;  ///< A possible assignment, if any was found.
  std::vector<int> draws;            ///< Chain by chain; too few if some chain failed.
  std::vector<std::vector<int>> examples;
  double updates = 0;          ///< The mean of the chains'.
  double effective_draws = 0;  ///< Likewise.
};

/// Every `share` here is a fraction of the whole time limit.
class Chains {
 public:
  /// The model and the query must outlive it.
  Chains(const Lowered& lowered, double seconds, std::uint64_t seed, engine::Query& asking);

  const FactorGraph& graph;
  engine::Query& query;
  Deadline deadline;
  Random random;

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int workers() const { return workers_; }
  [[nodiscard]] double share_left() const { return deadline.left() / deadline.seconds(); }
  /// Later runs have that many times the chains, each for less time.
  void multiply(int factor) { count_ *= factor; }

  Sampled run(const ChainPlan& plan, double share);
  /// One more chain, which starts from this assignment. Its result is empty if that is impossible.
  ChainResult run_from(const Particle& start, ChainPlan plan, double share);
  /// Anneals up to that many particles, and gives the plan the schedule that they measure. Returns
  /// how many steps of one particle a thread would make in the whole time limit.
  double scout(ChainPlan& plan, int particles, double share);

  /// How long a draw of the block really takes, with its share of changing the strength. Large
  /// tables or underflow can make that many times the prediction.
  double seconds_of_draw(const Block& block, Particle particle);

  /// Sets the plan to anneal for `first_share` of a run in which a thread has time for `steps`.
  void fit_annealing(ChainPlan& plan, double first_share, double steps) const;
  /// As many of the `wanted` particles as a chain has room for.
  [[nodiscard]] int affordable_particles(double wanted) const;

 private:
  ChainResult run_one(const ChainPlan& plan, const Deadline& own);

  const Lowered& lowered_;
  int workers_;
  int count_;
  std::vector<Solvers> solvers_;  ///< By worker.
};

}  // namespace tallynet::anytime
