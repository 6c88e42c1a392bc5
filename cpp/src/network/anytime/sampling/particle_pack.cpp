#include "network/anytime/sampling/particle_pack.hpp"

#include <bit>

namespace tallynet::anytime {

ParticlePack::ParticlePack(const FactorGraph& graph, const FlipFactors& factors,
                           std::span<Particle> particles)
    : graph_(graph),
      factors_(factors),
      particles_(particles),
      is_on_(graph.size()),
      by_effect_(factors.effects.size()),
      if_fired_(graph.ors.size()) {
  for (int lane = 0; lane < kSize; ++lane) {
    for (int v = 0; v < graph.size(); ++v)
      is_on_[v][lane] = particles[lane].states()[v] == factors.variables[v].off_state ? 0 : 1;
    for (int term = 0; term < std::ssize(graph.terms); ++term)
      refresh_term(term, graph.terms[term].cap, lane);
    for (int term = 0; term < std::ssize(graph.ors); ++term) refresh_or(term, lane);
  }
}

inline void ParticlePack::refresh_term(int term, int cap, int lane) {
  const Place now = particles_[lane].place(term);
  for (int e = factors_.first_effect[term]; e < factors_.first_effect[term + 1]; ++e) {
    const auto [step, first] = factors_.effects[e];
    // If no variable is on to take the step back, any ratio will do.
    const auto before =
        std::min<std::size_t>(first + now.row - step.row + std::min(now.total - step.total, cap),
                              factors_.ratios.size() - 1);
    by_effect_[e].turning_on[lane] =
        factors_.ratios[first + now.row + std::min(now.total, cap)].forward;
    by_effect_[e].turning_off[lane] = factors_.ratios[before].back;
  }
}

void ParticlePack::refresh_or(int term, int lane) {
  const OrTerm& gate = graph_.ors[term];
  if_fired_[term][lane] =
      std::exp(gate.fires.log - gate.log_weight(particles_[lane].hazard(term), {}));
}

inline ParticlePack::Lanes ParticlePack::odds_of_flip(int variable) const {
  const FlipFactors::Variable& own = factors_.variables[variable];
  const FlipFactors::Variable& next = factors_.variables[variable + 1];
  const Lanes& is_on = is_on_[variable];
  Lanes on = (1 - is_on) * own.prior_odds;
  Lanes off = is_on * (1 / own.prior_odds);
  for (int i = own.first_link; i < next.first_link; ++i) {
    const Factors& factors = by_effect_[factors_.effect_of_link[i]];
    on *= factors.turning_on;
    off *= factors.turning_off;
  }
  if (own.first_cause == next.first_cause) return on + off;
  for (int i = own.first_cause; i < next.first_cause; ++i) {
    const FlipFactors::Cause& cause = factors_.causes[i];
    on *= cause.fails + cause.fires * if_fired_[cause.term];
  }
  // Taking a cause away depends on what the others bring, so it has no shared factor.
  if (is_on.sum() == 0) return on;
  Lanes odds = on;
  for (int lane = 0; lane < kSize; ++lane) {
    if (is_on[lane] != 0) odds[lane] = std::exp(particles_[lane].log_odds_of_flip(variable, {}));
  }
  return odds;
}

void ParticlePack::flip(int variable, int lane) {
  const Site& site = graph_.sites[variable];
  is_on_[variable][lane] = 1 - is_on_[variable][lane];
  particles_[lane].set(variable, 1 - particles_[lane].states()[variable]);
  for (const Site::Link& link : site.links) refresh_term(link.term, link.cap, lane);
  for (const Site::OrLink& link : site.or_links) refresh_or(link.term, lane);
}

void ParticlePack::sweep(std::span<const int> variables, Random& random, Sums& sums) {
  // The particles share one random number, each shifted by its own eighth, round the unit circle.
  Eigen::Array<double, 2 * kSize, 1> shifts;
  for (int i = 0; i < 2 * kSize; ++i) shifts[i] = (i % kSize) / double{kSize};
  for (const int variable : variables) {
    const Lanes odds = odds_of_flip(variable);
    Lanes& is_on = is_on_[variable];
    const Lanes stays = 1 / (1 + odds);
    const Lanes moves = odds * stays;
    const int off = factors_.variables[variable].off_state;
    sums.by_state[2 * variable + off] += (is_on * moves + (1 - is_on) * stays).sum();
    sums.by_state[2 * variable + 1 - off] += (is_on * stays + (1 - is_on) * moves).sum();

    const double scaled = kSize * random.uniform();
    const auto turn = static_cast<int>(scaled);
    const Lanes marks = shifts.segment<kSize>(turn) + (scaled - turn) / kSize;
    const Lanes margins = odds - marks * (odds.max(1.0) + kReluctance * odds.min(1.0));
    if (margins.maxCoeff() <= 0) continue;
    unsigned flipped = 0;
    for (int lane = 0; lane < kSize; ++lane) flipped |= unsigned{margins[lane] > 0} << lane;
    for (; flipped != 0; flipped &= flipped - 1) flip(variable, std::countr_zero(flipped));
  }
}

}  // namespace tallynet::anytime
