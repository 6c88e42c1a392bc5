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

bool is_exact_count(const Term& term) {
  return term.axes.empty() && term.weights->back().violation > 0 &&
         std::ranges::count(*term.weights, 0.0, &Weight::violation) == 1;
}

}  // namespace

Moves::Moves(const FactorGraph& graph, Random& random)
    : random_(random), all_(indices_below(graph.size())), mirrors_(is_like_a_magnet(graph)) {
  for (const Term& term : graph.terms) {
    if (is_exact_count(term)) exact_counts_.push_back(&term);
  }
}

/// No single flip keeps an exact count, so one of its variables turns on as another turns off.
void Moves::exchange(Particle& particle, const Term& count, const Strength& strength) {
  auto& [off, on] = sides_;
  off.clear();
  on.clear();
  for (std::size_t i = 0; i < count.counted.size(); ++i) {
    const std::vector<int>& amounts = count.amounts[i];
    const int state = particle.states()[count.counted[i]];
    if (amounts.size() == 2 && amounts[0] != amounts[1])
      (amounts[state] > amounts[1 - state] ? on : off).push_back(count.counted[i]);
  }
  if (off.empty() || on.empty()) return;
  for (std::size_t tries = (off.size() + on.size()) / 2; tries > 0; --tries) {
    int& coming = off[random_.below(static_cast<std::uint32_t>(off.size()))];
    int& going = on[random_.below(static_cast<std::uint32_t>(on.size()))];
    const int before = particle.states()[coming];
    particle.flip_pair(coming, going, strength, random_);
    if (particle.states()[coming] != before) std::swap(coming, going);
  }
}

void Moves::sweep(Particle& particle, std::span<const int> variables, const Strength& strength,
                  Sums* sums, double weight) {
  constexpr std::uint32_t kSweepsPerMirror = 16;
  particle.sweep(variables, strength, random_, sums, weight);
  for (const Term* count : exact_counts_) exchange(particle, *count, strength);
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
