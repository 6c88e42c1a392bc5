// One assignment of a factor graph, and updates of one variable at a time.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/graph/factor_graph.hpp"
#include "support/random.hpp"

namespace tallynet::anytime {

/// A binary variable flips with probability odds / (max(odds, 1) + kReluctance * min(odds, 1)).
/// Flipping more readily than a fresh draw would, as Metropolis does, mixes faster. The little
/// reluctance at even odds keeps the chain from going round in a cycle.
inline constexpr double kReluctance = 0.2;

/// A power of the weights at which only the greatest has a chance.
inline constexpr double kOnlyTheBest = 1e6;

/// Scales the weights to sum to 1, and draws an index whose weight is not zero.
int draw_state(std::span<double> weights, Random& random);

/// Conditional distributions, added up. Their mean varies less than that of the draws.
struct Sums {
  explicit Sums(const FactorGraph& graph) : by_state(graph.states) {}

  void add(const Site& site, std::span<const double> chances, double weight) {
    for (int s = 0; s < site.states(); ++s) by_state[site.first_state + s] += weight * chances[s];
  }

  std::vector<double> by_state;
};

class Particle {
 public:
  /// Draws each variable from its prior, raised to a power. The graph must outlive the particle.
  Particle(const FactorGraph& graph, Random& random, double power = 1);

  [[nodiscard]] const std::vector<int>& states() const { return states_; }
  [[nodiscard]] Place place(int term) const { return places_[term]; }
  [[nodiscard]] double hazard(int or_term) const { return hazards_[or_term].sum; }
  void set(int variable, int state);

  [[nodiscard]] double log_weight(const Strength& strength) const;
  /// What the terms' logs gain from one strength to another.
  [[nodiscard]] double gain(const Strength& from, const Strength& to) const;
  /// Whether the model gives it a weight above zero.
  [[nodiscard]] bool is_possible() const { return log_weight({}) > -Strength::kForbidden / 2; }
  /// The log of the weight of the other state of a binary variable, over that of its own.
  [[nodiscard]] double log_odds_of_flip(int variable, const Strength& strength) const;

  /// Updates each of the variables in turn, given all the others.
  void sweep(std::span<const int> variables, const Strength& strength, Random& random,
             Sums* sums = nullptr, double weight = 1);

  /// No single flip keeps an exact count. This tries pairs of its binary variables, of which one
  /// turns on as the other turns off.
  void exchange(const Term& count, const Strength& strength, Random& random);

  /// With all binary variables flipped. A magnet's two modes are mirror images, and no smaller
  /// move leads from one to the other.
  [[nodiscard]] Particle mirrored() const;

 private:
  struct Hazard {
    double sum;
    double peak;  ///< The greatest sum since it was added up afresh, which bounds its rounding.
  };

  /// The term's hazard without one of its causes.
  [[nodiscard]] Hazard other_hazards(int variable, const Site::OrLink& link) const;
  /// What a flip adds to the logs of the prior and the tables, and to those of the noisy-ORs.
  [[nodiscard]] double flip_in_tables(int variable, const Strength& strength) const;
  [[nodiscard]] double flip_in_ors(int variable, const Strength& strength) const;
  /// The exp of log_odds_of_flip. `if_fired` keeps, by noisy-OR, the factor that a cause which
  /// fires for sure would bring. An entry below 0 is worked out when it is needed.
  double odds_of_flip(int variable, const Strength& strength, std::span<double> if_fired) const;
  /// Flips both variables or neither, and returns whether it did.
  bool flip_pair(int first, int second, const Strength& strength, Random& random);
  void conditional(int variable, const Strength& strength, std::vector<double>& weights) const;

  const FactorGraph* graph_;
  std::vector<int> states_;
  std::vector<Place> places_;    ///< By term.
  std::vector<Hazard> hazards_;  ///< By noisy-OR.
};

}  // namespace tallynet::anytime
