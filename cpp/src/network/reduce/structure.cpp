#include "network/reduce/structure.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>

#include "network/model/detect_gate.hpp"
#include "network/model/order.hpp"
#include "network/reduce/logic/sum_in_table.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

bool keeps_zeros(std::span<const double> before, std::span<const double> after) {
  return std::ranges::equal(before, after, [](double a, double b) { return a != 0 || b == 0; });
}

/// A tally merges the totals whose rows of the output are equal, so the output must not change.
bool keeps_zeros(const Gate& before, const Gate& after) {
  const auto input_keeps_zeros = [](const auto& a, const auto& b) {
    return keeps_zeros(a->probabilities, b->probabilities);
  };
  return before.output_table == after.output_table &&
         input_keeps_zeros(&before.leak, &after.leak) &&
         std::ranges::equal(before.inputs, after.inputs, input_keeps_zeros);
}

}  // namespace

Structure::Structure(const Model& model)
    : bayesian(model.is_bayesian()), variables_(&model.variables()) {
  first_state_.reserve(variables_->size() + 1);
  for (const Variable& variable : *variables_)
    first_state_.push_back(first_state_.back() + variable.states.size());
  factors.reserve(model.factors().size());
  for (const Factor& factor : model.factors())
    factors.push_back({factor.scope, factor.values, factor.gate.get(), factor.normalised});
  list_mentions();
}

Structure::Structure(const Structure& whole, std::span<const int> originals,
                     std::span<const int> states, std::vector<FactorView> own_factors)
    : factors(std::move(own_factors)), bayesian(true), whole_(&whole), originals_(originals) {
  for (const int count : states) first_state_.push_back(first_state_.back() + count);
  list_mentions();
}

std::vector<int> Structure::parents_first(std::span<const char> flagged) const {
  if (std::ranges::none_of(flagged, std::identity())) return {};
  const std::scoped_lock lock(mutex_);
  if (order_.empty()) {
    const std::vector<Variable> unnamed(whole_ == nullptr ? 0 : factors.size());
    order_ = tallynet::parents_first(whole_ == nullptr ? *variables_ : unnamed, 0, variable_count(),
                                     [&](int node) { return parents(node); });
  }
  std::vector<int> order;
  std::ranges::copy_if(order_, std::back_inserter(order), [&](int v) { return flagged[v] != 0; });
  return order;
}

void Structure::list_mentions() {
  first_mention_.resize(first_state_.size() + 1);
  for (const FactorView& factor : factors) {
    for (const int variable : factor.scope) ++first_mention_[variable + 2];
  }
  std::partial_sum(first_mention_.begin(), first_mention_.end(), first_mention_.begin());
  mentions_.resize(first_mention_.back());
  for (int f = 0; f < std::ssize(factors); ++f) {
    int position = 0;
    for (const int variable : factors[f].scope) {
      mentions_[first_mention_[variable + 1]++] = {f, position++};
    }
  }
}

void Structure::note_change(int factor, const Factor& before, const Factor& after) {
  changed_at_.resize(factors.size());
  changed_at_[factor] = ++revision_;
  if (!(after.gate ? keeps_zeros(*before.gate, *after.gate)
                   : keeps_zeros(before.values, after.values))) {
    zeros_changed_at_ = revision_;
  }
  factors[factor].gate = after.gate.get();
  hidden_gates_.erase(factor);
}

const Gate* Structure::gate_in_large_table(int factor) const {
  constexpr std::size_t kFewestParents = 4;
  constexpr std::size_t kFewestEntries = 256;
  const FactorView& table = factors[factor];
  const bool large = table.scope.size() > kFewestParents && table.values.size() >= kFewestEntries;
  return large ? gate_in_table(factor) : nullptr;
}

const Gate* Structure::gate_in_table(int factor) const {
  constexpr double kTolerance = 1e-12;
  const FactorView& table = factors[factor];
  if (!table.normalised || table.scope.size() < 2) return nullptr;
  if (whole_ != nullptr) return whole_->gate_in_table(originals_[factor]);
  const std::scoped_lock lock(mutex_);
  auto known = hidden_gates_.find(factor);
  if (known == hidden_gates_.end()) {
    std::vector<int> sizes(table.scope.size() - 1);
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = states(table.scope[i]);
    // On two states a sum that stops at 1 is an OR, which is better known as a maximum.
    const DenseTable dense{table.values, sizes, states(factor)};
    auto gate = dense.states > 2 || sizes.size() == 1 ? sum_in_table(dense) : nullptr;
    if (!gate) gate = detect_gate(dense, {kTolerance, 0});
    known = hidden_gates_.emplace(factor, std::move(gate)).first;
  }
  return known->second.get();
}

std::vector<char> Structure::relevant_factors(std::span<const Role> roles,
                                              std::span<const int> targets) const {
  std::vector<char> relevant(factors.size(), static_cast<char>(!bayesian));
  if (!bayesian) return relevant;
  std::vector<int> pending;
  pending.reserve(factors.size());
  const auto mark = [&](int variable) {
    if (relevant[variable] == 0) pending.push_back(variable);
    relevant[variable] = 1;
  };
  for (const int target : targets) mark(target);
  for (int v = 0; v < variable_count(); ++v) {
    if (roles[v] != Role::Free || !factors[v].normalised) mark(v);
  }
  while (!pending.empty()) {
    const int variable = pending.back();
    pending.pop_back();
    for (const int parent : factors[variable].scope) mark(parent);
  }
  return relevant;
}

void Structure::contradiction(int factor) const {
  const std::string message = "the evidence is impossible: it has probability 0";
  if (factor < 0 || factors[factor].scope.empty()) throw ImpossibleEvidence(message);
  const std::string& place = name(factors[factor].scope.back());
  throw ImpossibleEvidence(message + " (the contradiction shows at '" + place + "')", place);
}

}  // namespace tallynet::engine
