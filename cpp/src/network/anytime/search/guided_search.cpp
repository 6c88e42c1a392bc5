#include "network/anytime/search/guided_search.hpp"

#include <utility>

namespace tallynet::anytime {
namespace {

constexpr double kCostOfZero = 1e4;
/// Penalties decide each move, and the costs only break ties.
constexpr double kCostOfPenalty = 1e4;

}  // namespace

bool GuidedSearch::suits(const FactorGraph& graph) {
  constexpr std::size_t kMostEntries = 1 << 22;
  std::size_t entries = 0;
  for (const Term& term : graph.terms)
    entries += term.counted.empty() ? term.weights->size() : kMostEntries;
  return graph.ors.empty() && entries < kMostEntries;
}

GuidedSearch::GuidedSearch(const FactorGraph& graph, const Particle& start)
    : graph_(graph),
      states_(start.states()),
      tables_of_(graph.size()),
      is_unsettled_(graph.size()) {
  for (const Term& term : graph.terms) add_table(term.axes, *term.weights);
  for (int v = 0; v < graph.size(); ++v) {
    std::vector<Weight> weights;
    for (const double prior : graph.sites[v].priors)
      weights.push_back(prior == kNever ? Weight{0, 1} : Weight{prior, 0});
    add_table({v}, weights);
  }
  penalties_.resize(costs_.size());
  utilities_.resize(2 * tables_.size());
  rescore();
}

void GuidedSearch::add_table(const std::vector<int>& variables,
                             const std::vector<Weight>& weights) {
  const auto first_axis = static_cast<int>(axes_.size());
  auto entry = static_cast<int>(costs_.size());
  auto stride = static_cast<int>(weights.size());
  for (const int variable : variables) {
    const Site& site = graph_.sites[variable];
    stride /= site.states();
    entry += stride * states_[variable];
    axes_.push_back({variable, stride, site.states(), site.first_state});
    tables_of_[variable].emplace_back(tables_.size(), stride);
  }
  tables_.push_back({first_axis, static_cast<int>(axes_.size()), entry});
  for (const Weight weight : weights) costs_.push_back(-Strength{1, kCostOfZero}.of(weight));
}

void GuidedSearch::set_utility(int table, double utility) {
  for (std::size_t at = tables_.size() + table; at > 0 && utilities_[at] != utility; at /= 2) {
    utilities_[at] = utility;
    utility = std::max(utility, utilities_[at ^ 1U]);
  }
}

void GuidedSearch::count(int table, double sign, int except) {
  const auto [first_axis, end_axis, entry] = tables_[table];
  cost_ += sign * costs_[entry];
  if (sign > 0) set_utility(table, costs_[entry] / (1 + penalties_[entry]));
  for (int a = first_axis; a < end_axis; ++a) {
    const Axis axis = axes_[a];
    if (axis.variable == except) continue;
    for (int s = 0, at = entry - axis.stride * states_[axis.variable]; s < axis.states;
         ++s, at += axis.stride)
      scores_[axis.first_state + s] += sign * (costs_[at] + kCostOfPenalty * penalties_[at]);
    if (std::exchange(is_unsettled_[axis.variable], 1) == 0) unsettled_.push_back(axis.variable);
  }
}

void GuidedSearch::rescore() {
  cost_ = 0;
  scores_.assign(graph_.states, 0);
  for (int table = 0; table < std::ssize(tables_); ++table) count(table, 1, -1);
}

void GuidedSearch::move(int variable, int state) {
  const int change = state - std::exchange(states_[variable], state);
  for (const auto& [table, stride] : tables_of_[variable]) {
    count(table, -1, variable);
    tables_[table].entry += change * stride;
    count(table, 1, variable);
  }
}

void GuidedSearch::climb(Random& random) {
  constexpr double kRounding = 1e-6;
  while (!unsettled_.empty()) {
    std::swap(unsettled_[random.below(static_cast<std::uint32_t>(unsettled_.size()))],
              unsettled_.back());
    const int variable = unsettled_.back();
    unsettled_.pop_back();
    is_unsettled_[variable] = 0;
    const Site& site = graph_.sites[variable];
    const double* const scores = &scores_[site.first_state];
    int best = states_[variable];
    for (int s = 0; s < site.states(); ++s) {
      if (scores[s] < scores[best] - kRounding && site.priors[s] != kNever) best = s;
    }
    if (best != states_[variable]) move(variable, best);
  }
}

void GuidedSearch::penalise() {
  constexpr int kOptimaBetweenFading = 200;
  constexpr double kFading = 0.8;
  for (const double greatest = utilities_[1]; greatest > 0 && utilities_[1] == greatest;) {
    std::size_t at = 1;
    while (at < tables_.size()) at = 2 * at + (utilities_[2 * at] == greatest ? 0 : 1);
    const auto table = static_cast<int>(at - tables_.size());
    count(table, -1, -1);
    ++penalties_[tables_[table].entry];
    count(table, 1, -1);
  }
  if (++optima_ % kOptimaBetweenFading != 0) return;
  for (double& penalty : penalties_) penalty = penalty < 1e-3 ? 0 : kFading * penalty;
  rescore();
}

Particle GuidedSearch::run(const Deadline& deadline, Random& random, Context& context) {
  std::vector<int> best = states_;
  for (double least = cost_; least > 0 && !deadline.passed(); penalise()) {
    context.poll();
    climb(random);
    if (cost_ >= least) continue;
    least = cost_;
    best = states_;
  }
  Particle found(graph_, random);
  for (int v = 0; v < graph_.size(); ++v) found.set(v, best[v]);
  return found;
}

}  // namespace tallynet::anytime
