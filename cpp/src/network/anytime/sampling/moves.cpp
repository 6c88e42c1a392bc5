#include "network/anytime/sampling/moves.hpp"

#include <utility>

#include "support/indices.hpp"

namespace tallynet::anytime {
namespace {

bool is_like_a_magnet(const FactorGraph& graph) {
  return graph.ors.empty() &&
         std::ranges::all_of(graph.sites, [](const Site& site) { return site.states() == 2; }) &&
         std::ranges::all_of(graph.terms, [](const Term& term) { return term.counted.empty(); });
}

}  // namespace

Moves::Moves(const FactorGraph& graph, Random& random)
    : random_(random),
      all_(indices_below(graph.size())),
      mirrors_(is_like_a_magnet(graph)),
      exact_counts_(graph.exact_counts()) {}

void Moves::sweep(Particle& particle, std::span<const int> variables, const Strength& strength,
                  Sums* sums, double weight) {
  constexpr std::uint32_t kSweepsPerMirror = 16;
  particle.sweep(variables, strength, random_, sums, weight);
  for (const Term* count : exact_counts_) particle.exchange(*count, strength, random_);
  if (!mirrors_ || random_.below(kSweepsPerMirror) != 0) return;
  Particle image = particle.mirrored();
  if (std::log(random_.uniform()) < image.log_weight(strength) - particle.log_weight(strength))
    particle = std::move(image);
}

double Moves::draw(BlockSolver& solver, const Block& block, Particle& particle) {
  const double log_total = solver.draw(block, particle, random_);
  if (!mirrors_ || random_.below(2) == 0) return log_total;
  // With the block summed out, the variables that should not flip can stay as they are.
  Particle image = particle.mirrored();
  if (std::log(random_.uniform()) < solver.log_total(block, image) - log_total) {
    solver.draw(block, image, random_);
    particle = std::move(image);
  }
  return log_total;
}

}  // namespace tallynet::anytime
