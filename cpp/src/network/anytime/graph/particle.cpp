#include "network/anytime/graph/particle.hpp"

#include <numeric>

namespace tallynet::anytime {
namespace {

/// Turns logs into weights whose greatest is 1.
void exponentiate(std::span<double> logs) {
  constexpr double kLeast = -700;  // Below this, exp is slow and the answer as good as 0.
  const double greatest = *std::ranges::max_element(logs);
  for (double& log : logs) log = log - greatest < kLeast ? 0 : std::exp(log - greatest);
}

}  // namespace

int draw_state(std::span<double> weights, Random& random) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  double left = random.uniform();
  int chosen = 0;
  for (int s = 0; s < std::ssize(weights); ++s) {
    weights[s] /= sum;
    if (left >= 0 && weights[s] > 0) chosen = s;
    left -= weights[s];
  }
  return chosen;
}

Particle::Particle(const FactorGraph& graph, Random& random, double power)
    : graph_(&graph), places_(graph.terms.size()) {
  for (const OrTerm& term : graph.ors) hazards_.push_back(term.leak);
  std::vector<double> weights;
  for (const Site& site : graph.sites) {
    weights = site.priors;
    for (double& log : weights) log *= power;
    exponentiate(weights);
    const int state = states_.emplace_back(draw_state(weights, random));
    for (const Site::Link& link : site.links) {
      places_[link.term].row += site.steps[link.first_step + state].row;
      places_[link.term].total += site.steps[link.first_step + state].total;
    }
    for (const Site::OrLink& link : site.or_links) hazards_[link.term] += link.hazards[state];
  }
}

double Particle::other_hazards(int variable, const Site::OrLink& link) const {
  constexpr double kCancelled = 1e-4;
  const double own = link.hazards[states_[variable]];
  if (const double rest = hazards_[link.term] - own; rest >= kCancelled * own) return rest;
  // The difference has lost its digits, and a tiny link or a true zero may hide in them.
  const OrTerm& term = graph_->ors[link.term];
  double rest = term.leak;
  for (std::size_t i = 0; i < term.causes.size(); ++i) {
    if (term.causes[i] != variable) rest += term.hazards[i][states_[term.causes[i]]];
  }
  return rest;
}

void Particle::set(int variable, int state) {
  const int old = states_[variable];
  if (state == old) return;
  const Site& site = graph_->sites[variable];
  for (const Site::Link& link : site.links) {
    const Place* const steps = &site.steps[link.first_step];
    places_[link.term].row += steps[state].row - steps[old].row;
    places_[link.term].total += steps[state].total - steps[old].total;
  }
  states_[variable] = state;
  for (const Site::OrLink& link : site.or_links) {
    // Adding up afresh keeps rounding from building up, and from hiding a true zero.
    const OrTerm& term = graph_->ors[link.term];
    double& hazard = hazards_[link.term] = term.leak;
    for (std::size_t i = 0; i < term.causes.size(); ++i)
      hazard += term.hazards[i][states_[term.causes[i]]];
  }
}

double Particle::gain(const Strength& from, const Strength& to) const {
  Weight sum;
  for (std::size_t t = 0; t < places_.size(); ++t) {
    const Weight weight = graph_->terms[t].at(places_[t]);
    sum.log += weight.log;
    sum.violation += weight.violation;
  }
  double gained = to.of(sum) - from.of(sum);
  for (std::size_t t = 0; t < hazards_.size(); ++t)
    gained +=
        graph_->ors[t].log_weight(hazards_[t], to) - graph_->ors[t].log_weight(hazards_[t], from);
  return gained;
}

double Particle::log_weight(const Strength& strength) const {
  double priors = 0;
  for (int v = 0; v < graph_->size(); ++v) priors += graph_->sites[v].priors[states_[v]];
  return strength.priors * priors + gain({0, 0}, strength);
}

double Particle::log_odds_of_flip(int variable, const Strength& strength) const {
  const Site& site = graph_->sites[variable];
  const int own = states_[variable];
  const int other = 1 - own;
  Weight change;
  for (const Site::Link& link : site.links) {
    const Place now = places_[link.term];
    const Place from = site.steps[link.first_step + own];
    const Place to = site.steps[link.first_step + other];
    const Weight before = link.weights[now.row + std::min(now.total, link.cap)];
    const Weight after = link.weights[now.row + to.row - from.row +
                                      std::min(now.total + to.total - from.total, link.cap)];
    change.log += after.log - before.log;
    change.violation += after.violation - before.violation;
  }
  double odds = strength.of(change) + strength.priors * (site.priors[other] - site.priors[own]);
  for (const Site::OrLink& link : site.or_links) {
    const OrTerm& term = graph_->ors[link.term];
    odds += term.log_weight(other_hazards(variable, link) + link.hazards[other], strength) -
            term.log_weight(hazards_[link.term], strength);
  }
  return odds;
}

void Particle::conditional(int variable, const Strength& strength,
                           std::vector<double>& weights) const {
  const Site& site = graph_->sites[variable];
  const int states = site.states();
  weights.resize(states);
  for (int s = 0; s < states; ++s) weights[s] = strength.priors * site.priors[s];
  const Strength local = strength;  // A copy cannot alias the weights.
  for (const Site::Link& link : site.links) {
    const Place* const steps = &site.steps[link.first_step];
    const Weight* const row =
        link.weights + (places_[link.term].row - steps[states_[variable]].row);
    const int total = places_[link.term].total - steps[states_[variable]].total;
    const int cap = link.cap;
    for (int s = 0; s < states; ++s)
      weights[s] += local.of(row[steps[s].row + std::min(total + steps[s].total, cap)]);
  }
  for (const Site::OrLink& link : site.or_links) {
    const double rest = other_hazards(variable, link);
    for (int s = 0; s < states; ++s)
      weights[s] += graph_->ors[link.term].log_weight(rest + link.hazards[s], strength);
  }
  exponentiate(weights);
}

Particle Particle::mirrored() const {
  Particle image = *this;
  for (int v = 0; v < graph_->size(); ++v) {
    if (graph_->sites[v].states() == 2) image.set(v, 1 - states_[v]);
  }
  return image;
}

void Particle::sweep(std::span<const int> variables, const Strength& strength, Random& random,
                     Sums* sums, double weight) {
  constexpr double kMostLogOdds = 700;
  std::vector<double> chances;
  for (const int variable : variables) {
    const Site& site = graph_->sites[variable];
    if (site.states() != 2) {
      conditional(variable, strength, chances);
      set(variable, draw_state(chances, random));
      if (sums != nullptr) sums->add(site, chances, weight);
      continue;
    }
    const int own = states_[variable];
    const double log_odds = log_odds_of_flip(variable, strength);
    const double odds = log_odds < -kMostLogOdds ? 0 : std::exp(std::min(log_odds, kMostLogOdds));
    if (sums != nullptr) {
      const double stays = weight / (1 + odds);
      sums->by_state[site.first_state + own] += stays;
      sums->by_state[site.first_state + 1 - own] += stays * odds;
    }
    if (random.uniform() * (std::max(odds, 1.0) + kReluctance * std::min(odds, 1.0)) < odds)
      set(variable, 1 - own);
  }
}

}  // namespace tallynet::anytime
