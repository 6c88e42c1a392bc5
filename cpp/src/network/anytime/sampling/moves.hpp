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

  /// Whether the graph is like a magnet, so that each move may also flip all variables at once.
  [[nodiscard]] bool mirrors() const { return mirrors_; }
  [[nodiscard]] std::span<const int> all_variables() const { return all_; }

  /// As Particle::sweep.
  void sweep(Particle& particle, std::span<const int> variables, const Strength& strength,
             Sums* sums = nullptr, double weight = 1);
  /// As BlockSolver::draw.
  double draw(BlockSolver& solver, const Block& block, Particle& particle);

 private:
  Random& random_;
  std::vector<int> all_;
  bool mirrors_;
};

}  // namespace tallynet::anytime
