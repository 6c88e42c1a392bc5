#include "network/anytime/sampling/importance.hpp"

#include <map>

namespace tallynet::anytime {

Weighed sample_by_importance(const FactorGraph& graph, int particles, const Proposal& proposal,
                             const Block& block, BlockSolver& solver, const Deadline& deadline,
                             Random& random, Context& context) {
  Particle particle(graph, random);
  const auto hold = [&](const std::vector<int>& states) {
    for (std::size_t i = 0; i < states.size(); ++i)
      particle.set(proposal.variables()[i], states[i]);
  };
  struct Drawn {
    double log_weight = 0;
    double times = 0;
  };
  // States that come up again need not be solved again. A longer time limit buys larger blocks
  // rather than more of them, so this does not grow with it.
  std::map<std::vector<int>, Drawn> seen;
  std::vector<int> states;
  double draws = 0;
  while (draws == 0 || !deadline.passed()) {
    ++draws;
    context.poll();
    const double log_chance = proposal.draw(states, random);
    Drawn& drawn = seen[states];
    if (++drawn.times > 1) continue;
    hold(states);
    drawn.log_weight = solver.log_total(block, particle) - log_chance;
  }

  std::vector<double> logs;
  logs.reserve(seen.size());
  for (const auto& [held, drawn] : seen) logs.push_back(drawn.log_weight + std::log(drawn.times));
  if (std::ranges::max(logs) == kNever) return {};
  const Weights weights(logs);
  Weighed found{{{}, weights.log_scale + std::log(weights.sum / draws)}};
  const std::vector<std::size_t> copies = weights.shares(particles, random);
  double squares = 0;
  for (std::size_t i = 0; const auto& [held, drawn] : seen) {
    squares += weights.values[i] * weights.values[i] / drawn.times;
    // Each copy draws the block for itself, since the block may have modes of its own.
    for (std::size_t copy = 0; copy < copies[i]; ++copy) {
      context.poll();
      hold(held);
      solver.draw(block, particle, random);
      found.particles.push_back(particle);
    }
    ++i;
  }
  found.effective_draws = weights.sum * weights.sum / squares;
  return found;
}

}  // namespace tallynet::anytime
