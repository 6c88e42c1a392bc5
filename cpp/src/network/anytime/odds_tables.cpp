#include "network/anytime/odds_tables.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace tallynet::anytime {

std::optional<OddsTables> OddsTables::of(const FactorGraph& graph) {
  constexpr std::size_t kMostRatios = 1 << 21;
  constexpr double kMostLogOdds = 700;
  OddsTables tables;
  // Where each table starts, and the range of its term's logs.
  std::map<std::tuple<const Weight*, int, int, int>, std::pair<int, double>> known;
  for (const Site& site : graph.sites) {
    if (site.states() != 2 || !site.or_links.empty()) return std::nullopt;
    tables.priors_.push_back(std::exp(site.priors[1] - site.priors[0]));
    double range = std::abs(site.priors[1] - site.priors[0]);
    for (const Site::Link& link : site.links) {
      const std::vector<Weight>& weights = *graph.terms[link.term].weights;
      const Place* const steps = &site.steps[link.first_step];
      const Place step{steps[1].row - steps[0].row, steps[1].total - steps[0].total};
      if (step.total < 0 || tables.ratios_.size() + weights.size() > kMostRatios)
        return std::nullopt;
      const auto [entry, is_new] =
          known.try_emplace({link.weights, link.cap, step.row, step.total});
      if (is_new)
        entry->second = {static_cast<int>(tables.ratios_.size()), -std::ranges::min(weights).log};
      for (int at = 0; is_new && at < std::ssize(weights); ++at) {
        const int total = at % (link.cap + 1);
        const std::size_t on = at - total + step.row + std::min(total + step.total, link.cap);
        // Entries at which the state is already 1 are never read.
        tables.ratios_.push_back(
            on < weights.size() ? std::exp(Strength{}.of(weights[on]) - Strength{}.of(weights[at]))
                                : 0);
      }
      tables.links_.push_back({link.term, entry->second.first, link.cap, step});
      range += entry->second.second;
    }
    if (range > kMostLogOdds) return std::nullopt;
    tables.first_link_.push_back(static_cast<int>(tables.links_.size()));
  }
  return tables;
}

}  // namespace tallynet::anytime
