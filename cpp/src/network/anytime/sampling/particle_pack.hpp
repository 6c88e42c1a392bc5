// Eight particles that sweep in step, at full strength. That is nearly all that a chain does in a
// model that mixes well, such as rare causes with noisy tests.
//
// A visit to a variable rarely changes it. So each term keeps, for every particle, the factor by
// which a flip would change its weight, and a visit only multiplies those, for all eight at once.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "network/anytime/graph/particle.hpp"
#include "network/anytime/sampling/flip_factors.hpp"

namespace tallynet::anytime {

class ParticlePack {
 public:
  static constexpr int kSize = 8;

  /// It changes the particles, of which there must be kSize, all possible.
  ParticlePack(const FactorGraph& graph, const FlipFactors& factors, std::span<Particle> particles);

  /// As Particle::sweep, for each particle.
  void sweep(std::span<const int> variables, Random& random, Sums& sums);

  /// Changes a variable of one particle.
  void flip(int variable, int lane);

 private:
  using Lanes = Eigen::Array<double, kSize, 1>;  ///< A number for each particle.

  struct Factors {
    Lanes turning_on;
    Lanes turning_off;
  };

  [[nodiscard]] Lanes odds_of_flip(int variable) const;
  void refresh_term(int term, int cap, int lane);
  void refresh_or(int term, int lane);

  const FactorGraph& graph_;
  const FlipFactors& factors_;
  std::span<Particle> particles_;
  std::vector<Lanes> is_on_;  ///< By variable: 1 or 0.
  std::vector<Factors> by_effect_;
  std::vector<Lanes> if_fired_;  ///< By noisy-OR: the factor if one more link fired for sure.
};

}  // namespace tallynet::anytime
