#include "network/anytime/graph/particle.hpp"

#include <cstdint>
#include <numeric>
#include <utility>

namespace tallynet::anytime {
namespace {

/// Never infinite, and 0 where exp would be slow and as good as 0.
double bounded_exp(double log) {
  return log < -kWidestLog ? 0 : std::exp(std::min(log, kWidestLog));
}

/// Turns logs into weights whose greatest is 1.
void exponentiate(std::span<double> logs) {
  const double greatest = *std::ranges::max_element(logs);
  for (double& log : logs) log = bounded_exp(log - greatest);
}

bool accepts(double odds, Random& random) {
  return random.uniform() * (std::max(odds, 1.0) + kReluctance * std::min(odds, 1.0)) < odds;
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
  for (const OrTerm& term : graph.ors) hazards_.push_back({term.leak, 0});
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
    for (const Site::OrLink& link : site.or_links) hazards_[link.term].sum += link.hazards[state];
  }
  for (Hazard& hazard : hazards_) hazard.peak = hazard.sum;
}

Particle::Hazard Particle::other_hazards(int variable, const Site::OrLink& link) const {
  constexpr double kCancelled = 1e-5;
  const auto [sum, peak] = hazards_[link.term];
  if (const double rest = sum - link.hazards[states_[variable]]; rest >= kCancelled * peak)
    return {rest, peak};
  // The difference has lost its digits, and a tiny link or a true zero may hide in them.
  const OrTerm& term = graph_->ors[link.term];
  double rest = term.leak;
  for (std::size_t i = 0; i < term.causes.size(); ++i) {
    if (term.causes[i] != variable) rest += term.hazards[i][states_[term.causes[i]]];
  }
  return {rest, rest};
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
  for (const Site::OrLink& link : site.or_links) {
    const Hazard others = other_hazards(variable, link);
    const double sum = others.sum + link.hazards[state];
    hazards_[link.term] = {sum, std::max(others.peak, sum)};
  }
  states_[variable] = state;
}

double Particle::gain(const Strength& from, const Strength& to) const {
  Weight sum;
  for (std::size_t t = 0; t < places_.size(); ++t) {
    const Weight weight = graph_->terms[t].at(places_[t]);
    sum.log += weight.log;
    sum.violation += weight.violation;
  }
  double gained = to.of(sum) - from.of(sum);
  for (int t = 0; t < std::ssize(hazards_); ++t)
    gained += graph_->ors[t].log_weight(hazard(t), to) - graph_->ors[t].log_weight(hazard(t), from);
  return gained;
}

double Particle::log_weight(const Strength& strength) const {
  double priors = 0;
  for (int v = 0; v < graph_->size(); ++v) priors += graph_->sites[v].priors[states_[v]];
  return strength.priors * priors + gain({0, 0}, strength);
}

inline double Particle::flip_in_tables(int variable, const Strength& strength) const {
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
  return strength.of(change) + strength.priors * (site.priors[other] - site.priors[own]);
}

double Particle::flip_in_ors(int variable, const Strength& strength) const {
  double change = 0;
  for (const Site::OrLink& link : graph_->sites[variable].or_links) {
    const OrTerm& term = graph_->ors[link.term];
    const double after = other_hazards(variable, link).sum + link.hazards[1 - states_[variable]];
    change += term.log_weight(after, strength) - term.log_weight(hazard(link.term), strength);
  }
  return change;
}

double Particle::log_odds_of_flip(int variable, const Strength& strength) const {
  return flip_in_tables(variable, strength) + flip_in_ors(variable, strength);
}

inline double Particle::odds_of_flip(int variable, const Strength& strength,
                                     std::span<double> if_fired) const {
  const double in_tables = flip_in_tables(variable, strength);
  const std::vector<Site::OrLink>& links = graph_->sites[variable].or_links;
  if (links.empty()) return bounded_exp(in_tables);
  // Most causes are off. Turning one on multiplies each of its terms by a factor that needs no exp.
  const int own = states_[variable];
  double factor = 1;
  for (const Site::OrLink& link : links) {
    if (link.hazards[own] > link.hazards[1 - own]) {
      factor = 0;
      break;
    }
    double& fired = if_fired[link.term];
    if (fired < 0) {
      const OrTerm& term = graph_->ors[link.term];
      fired = std::exp((strength.of(term.fires) - term.log_weight(hazard(link.term), strength)) /
                       strength.priors);
    }
    factor *= link.fails + link.fires * fired;
  }
  return bounded_exp(in_tables + (std::isnormal(factor) ? strength.priors * std::log(factor)
                                                        : flip_in_ors(variable, strength)));
}

bool Particle::flip_pair(int first, int second, const Strength& strength, Random& random) {
  // The penalty for the broken count in between must cancel without taking the other digits along.
  constexpr double kMostPenalty = 1e6;
  const Strength finite{strength.terms, std::min(strength.penalty, kMostPenalty), strength.priors};
  const double halfway = log_odds_of_flip(first, finite);
  if (halfway == kNever) return false;
  set(first, 1 - states_[first]);
  const int next =
      accepts(bounded_exp(halfway + log_odds_of_flip(second, finite)), random) ? second : first;
  set(next, 1 - states_[next]);
  return next == second;
}

void Particle::exchange(const Term& count, const Strength& strength, Random& random) {
  std::vector<int> off;
  std::vector<int> on;
  for (std::size_t i = 0; i < count.counted.size(); ++i) {
    const std::vector<int>& amounts = count.amounts[i];
    const int state = states_[count.counted[i]];
    if (amounts.size() == 2 && amounts[0] != amounts[1])
      (amounts[state] > amounts[1 - state] ? on : off).push_back(count.counted[i]);
  }
  if (off.empty() || on.empty()) return;
  for (std::size_t tries = (off.size() + on.size()) / 2; tries > 0; --tries) {
    int& coming = off[random.below(static_cast<std::uint32_t>(off.size()))];
    int& going = on[random.below(static_cast<std::uint32_t>(on.size()))];
    if (flip_pair(coming, going, strength, random)) std::swap(coming, going);
  }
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
    const double rest = other_hazards(variable, link).sum;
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
  std::vector<double> chances;
  std::vector<double> if_fired(hazards_.size(), -1);
  for (const int variable : variables) {
    const Site& site = graph_->sites[variable];
    const int own = states_[variable];
    int next = own;
    if (site.states() == 2) {
      const double odds = odds_of_flip(variable, strength, if_fired);
      if (sums != nullptr) {
        const double stays = weight / (1 + odds);
        sums->by_state[site.first_state + own] += stays;
        sums->by_state[site.first_state + 1 - own] += stays * odds;
      }
      if (accepts(odds, random)) next = 1 - own;
    } else {
      conditional(variable, strength, chances);
      next = draw_state(chances, random);
      if (sums != nullptr) sums->add(site, chances, weight);
    }
    if (next == own) continue;
    set(variable, next);
    for (const Site::OrLink& link : site.or_links) if_fired[link.term] = -1;
  }
}

}  // namespace tallynet::anytime
