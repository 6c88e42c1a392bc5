#include "network/anytime/graph/graph_builder.hpp"

#include <utility>

#include "network/model/strided.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

constexpr double kRounding = 1e-13;
constexpr std::size_t kMostShared = 64;

[[noreturn]] void impossible() { throw ImpossibleEvidence("the evidence has probability zero"); }

/// Raises the violation of each zero in a row by its distance, in steps, from an allowed total.
void grade_violations(std::span<Weight> row, double step) {
  if (std::ranges::all_of(row, [](Weight weight) { return weight.violation > 0; })) return;
  const auto beside = [&](Weight other) {
    return other.violation == 0 ? 1 : other.violation + 1 / step;
  };
  for (Weight& weight : row) weight.violation *= Strength::kForbidden;
  for (std::size_t i = 1; i < row.size(); ++i)
    row[i].violation = std::min(row[i].violation, beside(row[i - 1]));
  for (std::size_t i = row.size() - 1; i-- > 0;)
    row[i].violation = std::min(row[i].violation, beside(row[i + 1]));
}

std::vector<Weight> weights_of(std::span<const double> logs) {
  const double greatest = *std::ranges::max_element(logs);
  if (greatest == kNever) impossible();
  double least = greatest;
  for (const double log : logs) least = log == kNever ? least : std::min(least, log);
  std::vector<Weight> weights;
  weights.reserve(logs.size());
  for (const double log : logs)
    weights.push_back({std::max(log, least) - greatest, log == kNever ? 1.0 : 0.0});
  return weights;
}

}  // namespace

int GraphBuilder::add_variable(int original, std::vector<double> priors) {
  const auto possible = std::ssize(priors) - std::ranges::count(priors, kNever);
  if (possible == 0) impossible();
  const auto best = std::ranges::max_element(priors) - priors.begin();
  fixed_.push_back(possible == 1 ? static_cast<int>(best) : -1);
  coupled_.push_back(0);
  sites_.push_back({original, std::move(priors)});
  return static_cast<int>(sites_.size()) - 1;
}

void GraphBuilder::add_prior(int variable, std::span<const double> logs) {
  std::vector<double>& priors = sites_[variable].priors;
  for (std::size_t state = 0; state < logs.size(); ++state) priors[state] += logs[state];
  if (std::ranges::max(priors) == kNever) impossible();
}

void GraphBuilder::add_table(std::span<const int> scope, std::span<const double> values) {
  Term term;
  std::vector<Stride> strides;
  const double* first = values.data();
  std::size_t stride = values.size();
  for (const int variable : scope) {
    const std::size_t states = sites_[variable].states();
    stride /= states;
    if (fixed_[variable] >= 0) {
      first += fixed_[variable] * stride;
    } else {
      term.axes.push_back(variable);
      strides.push_back({states, stride});
    }
  }
  std::vector<double> logs = strides.empty() ? std::vector{*first} : gather(first, strides);
  for (double& value : logs) value = std::log(value);
  add_term(std::move(term), std::move(logs));
}

void GraphBuilder::add_term(Term term, std::vector<double> logs) {
  if (term.counted.empty() && term.axes.size() == 1) return add_prior(term.axes.front(), logs);
  if (term.counted.size() == 1 && term.axes.empty()) {
    std::vector<double> by_state;
    for (const int amount : term.amounts.front())
      by_state.push_back(logs[std::min(amount, term.cap)]);
    return add_prior(term.counted.front(), by_state);
  }
  std::vector<Weight> weights = weights_of(logs);
  const auto is_flat = [](Weight weight) {
    return weight.violation == 0 && weight.log > -kRounding;
  };
  if (std::ranges::all_of(weights, is_flat)) return;
  int step = 1;
  for (const std::vector<int>& amounts : term.amounts)
    step = std::max(step, std::ranges::max(amounts));
  for (std::size_t row = 0; term.cap > 0 && row < weights.size(); row += term.cap + 1)
    grade_violations(std::span(weights).subspan(row, term.cap + 1), step);

  term.weights = std::make_shared<const std::vector<Weight>>(std::move(weights));
  if (term.weights->size() <= kMostShared)
    term.weights = shared_.try_emplace(*term.weights, term.weights).first->second;
  for (const int variable : term.axes) coupled_[variable] = 1;
  for (const int variable : term.counted) coupled_[variable] = 1;
  terms_.push_back(std::move(term));
}

void GraphBuilder::add_or(OrTerm term, double quiet, double fires) {
  const std::vector<Weight> weights = weights_of(std::vector{std::log(quiet), std::log(fires)});
  OrTerm kept{.leak = term.leak, .quiet = weights[0], .fires = weights[1]};
  for (std::size_t i = 0; i < term.causes.size(); ++i) {
    const int cause = term.causes[i];
    if (fixed_[cause] >= 0) {
      kept.leak += term.hazards[i][fixed_[cause]];
    } else if (std::ranges::max(term.hazards[i]) > 0) {
      kept.causes.push_back(cause);
      kept.hazards.push_back(std::move(term.hazards[i]));
    }
  }
  if (kept.causes.empty() && kept.leak == 0 && quiet == 0) impossible();
  if (kept.causes.empty() || kept.leak >= kCertain) return;
  for (const int cause : kept.causes) coupled_[cause] = 1;
  ors_.push_back(std::move(kept));
}

FactorGraph GraphBuilder::finish(std::span<const char> wanted) && {
  const FactorGraph whole(sites_, indices_below(sites_.size()), std::move(terms_), std::move(ors_));
  std::vector<int> kept;
  for (const std::vector<int>& part : whole.parts()) {
    const auto is_wanted = [&](int variable) {
      return variable < std::ssize(wanted) && wanted[variable] != 0 && fixed_[variable] < 0;
    };
    if (std::ranges::any_of(part, is_wanted)) kept.insert(kept.end(), part.begin(), part.end());
  }
  std::ranges::sort(kept);
  return whole.subgraph(kept);
}

}  // namespace tallynet::anytime
