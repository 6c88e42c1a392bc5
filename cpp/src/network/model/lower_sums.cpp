// The kinds whose gates add.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "network/model/gate_table.hpp"
#include "network/model/lower.hpp"
#include "network/model/messages.hpp"
#include "support/indices.hpp"

namespace tallynet {
namespace {

/// Far enough from overflow that one more term cannot reach it.
constexpr std::int64_t kGreatestShift = std::int64_t{1} << 60;

/// An input without noise is a table while that is small, so that it has a gradient, and otherwise
/// a mapping.
constexpr std::size_t kMostEntriesOfCertainInput = 256;

/// Returns the greatest amount that the leak can add.
int set_leak(const NodeDraft& draft, Gate& gate, std::vector<double> leak) {
  if (leak.empty()) return 0;
  const int width = draft.check_rows(leak, 1, 0, "the leak");
  gate.leak = {indices_below(width), std::move(leak)};
  return width - 1;
}

/// States go to the totals in order, so names such as "2", "1", "0" or "yes", "no" would mislead.
void check_states_rise(const NodeDraft& draft) {
  const States& states = draft.node.states;
  if (states.numbered()) return;
  const std::vector<int> numbers = whole_numbers(states);
  const bool yes_first = numbers.empty() && states.size() == 2 && states.true_state() == 0;
  if (!yes_first && std::ranges::is_sorted(numbers)) return;
  draft.refuse(
      "its states stand for the totals from least to greatest, but their names do not rise; list "
      "them in that order, or give an output");
}

/// Gives a node the table from its totals to its states, or without one a state for each total.
void set_output(NodeDraft& draft, Gate& gate, int totals, std::vector<double> output) {
  if (output.empty()) {
    draft.set_states(totals);
    check_states_rise(draft);
    gate.state_of_total = indices_below(totals);
  } else {
    draft.set_states(draft.check_rows(output, totals, draft.named_states(), "the output"));
    gate.output_table = std::move(output);
  }
}

/// Fills the inputs and leak of a Count, an Exactly or an AtLeast; returns the greatest total.
template <class Kind>
int count_parents(NodeDraft& draft, Gate& gate, Kind& kind) {
  const std::size_t count = kind.parents.size();
  const auto check = [&](const PerParent& noise, const char* what) {
    if (noise.values.size() != 1 && noise.values.size() != count) {
      draft.refuse(std::string(what) + " has " + std::to_string(noise.values.size()) +
                   " values for " + std::to_string(count) + " parents");
    }
    for (const double value : noise.values) draft.check_probability(value, what);
  };
  check(kind.sensitivity, "the sensitivity");
  check(kind.specificity, "the specificity");
  gate.inputs.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Variable& variable = draft.add_parent(kind.parents[i].name);
    const double hit = kind.sensitivity.values[i % kind.sensitivity.values.size()];
    const double pass = kind.specificity.values[i % kind.specificity.values.size()];
    add_binary_input(gate, variable.states.size(), draft.counted_state(kind.parents[i], variable),
                     {1 - hit, hit}, {pass, 1 - pass});
  }
  return static_cast<int>(count) + set_leak(draft, gate, std::move(kind.leak));
}

template <class Kind>
void lower_comparison(NodeDraft& draft, GateKind name, Kind& kind) {
  Gate gate{name};
  const int greatest = count_parents(draft, gate, kind);
  if (kind.count < 0 || kind.count > greatest) {
    draft.refuse("the count must be between 0 and " + std::to_string(greatest) + ", not " +
                 std::to_string(kind.count));
  }
  const int on = draft.set_two_states();
  gate.state_of_total.assign(kind.count + (name == GateKind::Exactly ? 2 : 1), 1 - on);
  gate.state_of_total[kind.count] = on;
  draft.node.gate = std::make_shared<const Gate>(std::move(gate));
}

std::vector<int> state_values(const NodeDraft& draft, const Term& term, const Variable& parent,
                              int counted) {
  const std::size_t states = parent.states.size();
  if (!term.values.empty()) {
    if (term.values.size() == states && !term.parent.state) return term.values;
    draft.refuse(in_quotes(parent.name) + " needs either a state that counts or " +
                 std::to_string(states) + " values, one for each state");
  }
  std::vector<int> values = unit_values(parent.states, counted);
  if (!values.empty()) return values;
  draft.refuse("the states of " + in_quotes(parent.name) +
               " are not whole numbers, nor two with a true state; give a value for each, or name "
               "the state that counts");
}

void check_totals(const NodeDraft& draft, double totals) {
  if (totals <= kMostStates) return;
  refuse_size("node " + in_quotes(draft.node.name) + ": its sum spans", totals, "totals or more",
              kMostStates, {draft.node.name});
}

void check_input_size(const NodeDraft& draft, const Variable& parent, std::size_t amounts) {
  const double entries = static_cast<double>(amounts) * parent.states.size();
  if (entries <= kMostTableEntries) return;
  refuse_size("node " + in_quotes(draft.node.name) + ": the input from " + in_quotes(parent.name) +
                  " needs",
              entries, "entries", kMostTableEntries, {parent.name});
}

/// Adds a term's input, shifted so that its least amount is 0; returns the shift.
std::int64_t add_term(NodeDraft& draft, Gate& gate, Term& term) {
  const Variable& parent = draft.add_parent(term.parent.name);
  const int counted = term.parent.state ? draft.counted_state(term.parent, parent) : -1;
  const std::vector<int> values = state_values(draft, term, parent, counted);
  const std::size_t states = values.size();
  const auto [least, greatest] = std::ranges::minmax(values);
  const std::int64_t weight = term.weight;
  const std::int64_t shift = weight * (weight < 0 ? greatest : least);
  check_totals(draft, std::abs(static_cast<double>(weight)) * (1.0 * greatest - least) + 1);

  std::vector<int> amount_of(states);
  for (std::size_t state = 0; state < states; ++state) {
    amount_of[state] = static_cast<int>(weight * values[state] - shift);
  }
  Contribution input{amount_of, {}, counted, {}, shift};
  std::vector<int>& amounts = input.amounts;
  std::ranges::sort(amounts);
  amounts.erase(std::unique(amounts.begin(), amounts.end()), amounts.end());
  if (term.noise.empty() && states * amounts.size() > kMostEntriesOfCertainInput) {
    input.amount_of_state = std::move(amount_of);
    gate.inputs.push_back(std::make_shared<const Contribution>(std::move(input)));
    return shift;
  }
  check_input_size(draft, parent, amounts.size());
  input.probabilities.resize(states * amounts.size());
  const auto entry = [&](std::size_t real, std::size_t read) -> double& {
    const auto column = std::ranges::lower_bound(amounts, amount_of[read]) - amounts.begin();
    return input.probabilities[real * amounts.size() + column];
  };
  if (term.noise.empty()) {
    for (std::size_t state = 0; state < states; ++state) entry(state, state) = 1;
  } else {
    draft.check_rows(term.noise, states, static_cast<int>(states),
                     "the noise of " + in_quotes(parent.name));
    for (std::size_t i = 0; i < term.noise.size(); ++i) {
      entry(i / states, i % states) += term.noise[i];
    }
  }
  gate.inputs.push_back(std::make_shared<const Contribution>(std::move(input)));
  return shift;
}

void set_thresholds(NodeDraft& draft, Gate& gate, const std::vector<int>& thresholds,
                    std::int64_t least, int totals) {
  if (std::ranges::adjacent_find(thresholds, std::greater_equal()) != thresholds.end()) {
    draft.refuse("the thresholds must increase");
  }
  gate.thresholds = thresholds;
  const bool reversed = thresholds.size() == 1 && draft.set_two_states() == 0;
  draft.set_states(static_cast<int>(thresholds.size()) + 1);
  gate.state_of_total.resize(std::clamp<std::int64_t>(thresholds.back() - least + 1, 1, totals));
  std::int64_t total = least;
  for (int& state : gate.state_of_total) {
    state = static_cast<int>(std::ranges::upper_bound(thresholds, total++) - thresholds.begin());
    if (reversed) state = 1 - state;
  }
}

}  // namespace

std::vector<int> whole_numbers(const States& states) {
  std::vector<int> values(states.size());
  for (int state = 0; state < states.size(); ++state) {
    const std::optional<int> value = parse_int(states[state]);
    if (!value) return {};
    values[state] = *value;
  }
  return values;
}

std::vector<int> unit_values(const States& states, int counted) {
  if (counted < 0) {
    if (std::vector<int> values = whole_numbers(states); !values.empty()) return values;
    counted = states.size() == 2 ? states.on_state() : states.declared_on();
    if (counted < 0) return {};
  }
  std::vector<int> values(states.size());
  values[counted] = 1;
  return values;
}

bool states_are_totals(const NodeKind& kind) {
  if (const auto* const count = std::get_if<Count>(&kind)) return count->output.empty();
  const auto* const sum = std::get_if<Sum>(&kind);
  return sum != nullptr && sum->output.empty() && sum->thresholds.empty();
}

void lower_kind(NodeDraft& draft, Count kind) {
  Gate gate{GateKind::Count};
  const int greatest = count_parents(draft, gate, kind);
  set_output(draft, gate, greatest + 1, std::move(kind.output));
  draft.node.gate = std::make_shared<const Gate>(std::move(gate));
}

void lower_kind(NodeDraft& draft, Exactly kind) {
  lower_comparison(draft, GateKind::Exactly, kind);
}

void lower_kind(NodeDraft& draft, AtLeast kind) {
  lower_comparison(draft, GateKind::AtLeast, kind);
}

void lower_kind(NodeDraft& draft, Sum kind) {
  Gate gate{GateKind::Sum};
  std::int64_t least = 0;
  int totals = 1 + set_leak(draft, gate, std::move(kind.leak));
  for (Term& term : kind.terms) {
    least += add_term(draft, gate, term);
    totals += gate.inputs.back()->amounts.back();
    check_totals(draft, totals);
    if (std::abs(least) > kGreatestShift) draft.refuse("its totals are too far from 0");
  }
  if (!kind.thresholds.empty()) {
    if (!kind.output.empty()) draft.refuse("it takes thresholds or an output, not both");
    set_thresholds(draft, gate, kind.thresholds, least, totals);
  } else {
    if (kind.output.empty() && draft.named_states() == 0 && least != 0) {
      std::vector<std::string> names(totals);
      for (int total = 0; total < totals; ++total) names[total] = std::to_string(least + total);
      draft.node.states = States(std::move(names));
    }
    set_output(draft, gate, totals, std::move(kind.output));
  }
  draft.node.gate = std::make_shared<const Gate>(std::move(gate));
}

}  // namespace tallynet
