// The moves of a Markov chain. Each leaves the distribution at its strength as it is.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/blocks/block_solver.hpp"

namespace tallynet::anytime {

class Moves {
 public:
  /// The random numbers must outlive it.
  Moves(const FactorGraph& graph, Random& random);

  /// Whether a sweep only changes one variable at a time, so that a pack of particles can make it.
  [[nodiscard]] bool are_single() const { return !mirrors_ && exact_counts_.empty(); }
  [[nodiscard]] std::span<const int> all_variables() const { return all_; }

  /// As Particle::sweep, followed by the moves that suit the graph.
  void sweep(Particle& particle, std::span<const int> variables, const Strength& strength,
             Sums* sums = nullptr, double weight = 1);
  /// As BlockSolver::draw.
  double draw(BlockSolver& solver, const Block& block, Particle& particle);

 private:
  Random& random_;
  std::vector<int> all_;
  bool mirrors_;  ///< The graph is like a magnet, so a move may flip all variables at once.
  std::vector<const Term*> exact_counts_;
};

}  // namespace tallynet::anytime
