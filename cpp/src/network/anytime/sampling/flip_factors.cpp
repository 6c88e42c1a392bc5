#include "network/anytime/sampling/flip_factors.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace tallynet::anytime {
namespace {

int off_state(const Site& site) {
  if (!site.or_links.empty())
    return site.or_links.front().hazards[1] < site.or_links.front().hazards[0] ? 1 : 0;
  for (std::size_t i = 0; i < site.steps.size(); i += 2) {
    if (site.steps[i + 1].total < site.steps[i].total) return 1;
  }
  return 0;
}

Place step_of(const Site& site, const Site::Link& link, int off) {
  const Place from = site.steps[link.first_step + off];
  const Place to = site.steps[link.first_step + 1 - off];
  return {to.row - from.row, to.total - from.total};
}

/// Appends the ratio of the weights across the step, from each place of the term. Returns the
/// greatest log of those between two weights that are not zero.
double add_ratios(const Term& term, Place step, std::vector<FlipFactors::Ratio>& ratios) {
  const std::vector<Weight>& weights = *term.weights;
  double greatest = 0;
  for (int from = 0; from < std::ssize(weights); ++from) {
    const int total = from % (term.cap + 1);
    // No variable can take a step that leads out of the table, so any ratio will do for it.
    const Weight to = weights[std::min<std::size_t>(
        from - total + step.row + std::min(total + step.total, term.cap), weights.size() - 1)];
    const double gain = Strength{}.of(to) - Strength{}.of(weights[from]);
    if (to.violation + weights[from].violation == 0) greatest = std::max(greatest, std::abs(gain));
    ratios.push_back({std::exp(std::min(gain, kWidestLog)), std::exp(std::min(-gain, kWidestLog))});
  }
  return greatest;
}

/// At least the log of the greatest factor by which one cause can raise the weight.
double greatest_gain(const OrTerm& term) {
  double least = term.leak > 0 ? term.leak : 1;
  for (const std::vector<double>& hazards : term.hazards) {
    for (const double hazard : hazards) least = hazard > 0 ? std::min(least, hazard) : least;
  }
  return 1 - term.quiet.log - term.fires.log - std::log(std::min(least, 1.0));
}

}  // namespace

std::optional<FlipFactors> FlipFactors::of(const FactorGraph& graph) {
  constexpr std::size_t kMostEffectsOfATerm = 8;
  constexpr std::size_t kMostRatios = 1 << 21;
  std::vector<std::vector<Place>> steps(graph.terms.size());
  for (const Site& site : graph.sites) {
    if (site.states() != 2) return std::nullopt;
    const int off = off_state(site);
    for (const Site::Link& link : site.links) {
      std::vector<Place>& known = steps[link.term];
      const Place step = step_of(site, link, off);
      if (std::ranges::find(known, step) == known.end()) known.push_back(step);
      if (step.total < 0 || known.size() > kMostEffectsOfATerm) return std::nullopt;
    }
  }

  FlipFactors made;
  std::vector<double> gains;  // By effect.
  std::map<std::tuple<const void*, int, int, int>, std::pair<int, double>> shared;
  for (const Term& term : graph.terms) {
    const std::vector<Place>& own = steps[made.first_effect.size()];
    made.first_effect.push_back(static_cast<int>(made.effects.size()));
    for (const Place step : own) {
      const auto [entry, is_new] =
          shared.try_emplace({term.weights.get(), term.cap, step.row, step.total},
                             static_cast<int>(made.ratios.size()), 0);
      if (made.ratios.size() + term.weights->size() > kMostRatios) return std::nullopt;
      if (is_new) entry->second.second = add_ratios(term, step, made.ratios);
      made.effects.push_back({step, entry->second.first});
      gains.push_back(entry->second.second);
    }
  }
  made.first_effect.push_back(static_cast<int>(made.effects.size()));

  std::vector<double> or_gains(graph.ors.size());
  std::ranges::transform(graph.ors, or_gains.begin(), greatest_gain);
  const auto add_variable = [&](int off, double log_odds) {
    made.variables.push_back({off, std::exp(log_odds), static_cast<int>(made.effect_of_link.size()),
                              static_cast<int>(made.causes.size())});
    return std::abs(log_odds);
  };
  for (const Site& site : graph.sites) {
    const int off = off_state(site);
    double range = add_variable(off, site.priors[1 - off] - site.priors[off]);
    for (const Site::Link& link : site.links) {
      const std::vector<Place>& known = steps[link.term];
      const auto nth = std::ranges::find(known, step_of(site, link, off)) - known.begin();
      made.effect_of_link.push_back(made.first_effect[link.term] + static_cast<int>(nth));
      range += gains[made.effect_of_link.back()];
    }
    for (const Site::OrLink& link : site.or_links) {
      const double hazard = link.hazards[1 - off] - link.hazards[off];
      if (hazard < 0 || graph.ors[link.term].fires.violation > 0) return std::nullopt;
      made.causes.push_back({link.term, link.fires, link.fails});
      range += or_gains[link.term];
    }
    if (range >= kWidestLog) return std::nullopt;
  }
  add_variable(0, 0);
  return made;
}

}  // namespace tallynet::anytime
