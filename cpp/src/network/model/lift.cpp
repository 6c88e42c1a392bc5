// A gate is read back as the kind of node that it is marked with. A gate from a file or from
// `compress` may not be what its mark says. So the result is lowered again, and is used only if
// that gives the same gate.
#include "network/model/lift.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "network/model/checks.hpp"
#include "network/model/gate_table.hpp"
#include "network/model/lower.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

double chance_of(const Contribution& input, int state, int wanted) {
  double chance = 0;
  input.for_each_amount(state, [&](int amount, double p) { chance += amount == wanted ? p : 0; });
  return chance;
}

/// P(amount | state), with a column for each amount from 0 to `width` - 1.
std::vector<double> rows_of(const Contribution& input, int width) {
  std::vector<double> rows(static_cast<std::size_t>(input.states()) * width);
  for (int state = 0; state < input.states(); ++state) {
    input.for_each_amount(state, [&](int amount, double chance) {
      if (amount < width) rows[static_cast<std::size_t>(state) * width + amount] = chance;
    });
  }
  return rows;
}

int state_at(const Gate& gate, std::size_t total) {
  return gate.state_of_total[std::min(total, gate.state_of_total.size() - 1)];
}

int count_totals(const Gate& gate) { return static_cast<int>(greatest_total(gate)) + 1; }

bool same_input(const Contribution& a, const Contribution& b) {
  for (int state = 0; state < a.states(); ++state) {
    std::map<int, double> differences;
    a.for_each_amount(state, [&](int amount, double chance) { differences[amount] += chance; });
    b.for_each_amount(state, [&](int amount, double chance) { differences[amount] -= chance; });
    for (const auto& [amount, difference] : differences) {
      if (std::abs(difference) > 1e-9) return false;
    }
  }
  return a.shift == b.shift;
}

/// Output tables are not compared, since `again` has one only as a copy of that of `gate`.
bool same_gate(const Gate& gate, const Gate& again) {
  const auto same = [](const auto& a, const auto& b) { return same_input(*a, *b); };
  if (gate.combine != again.combine || !same_input(gate.leak, again.leak) ||
      !std::ranges::equal(gate.inputs, again.inputs, same)) {
    return false;
  }
  if (again.state_of_total.empty()) return true;
  if (gate.state_of_total.empty()) return false;
  const int totals = count_totals(gate);
  for (int total = 0; total < totals; ++total) {
    if (state_at(gate, total) != state_at(again, total)) return false;
  }
  return true;
}

/// The amount that each state stands for. With noise that is taken to be its likeliest amount.
std::vector<int> amounts_by_state(const Contribution& input) {
  if (input.is_mapping()) return input.amount_of_state;
  const std::size_t width = input.amounts.size();
  std::vector<int> amounts(input.states());
  std::vector<bool> used(width);
  for (std::size_t state = 0; state < amounts.size(); ++state) {
    const auto row = std::span(input.probabilities).subspan(state * width, width);
    const auto likeliest = std::ranges::max_element(row) - row.begin();
    amounts[state] = input.amounts[likeliest];
    used[likeliest] = true;
  }
  // Any assignment that uses every amount will do, with the noise that goes with it.
  if (std::find(used.begin(), used.end(), false) != used.end()) {
    for (std::size_t state = 0; state < amounts.size(); ++state) {
      amounts[state] = input.amounts[std::min(state, width - 1)];
    }
  }
  return amounts;
}

/// P(state read | real state), or nothing if every state is read as itself.
std::vector<double> noise_of(const Contribution& input, const std::vector<int>& amounts) {
  const std::size_t states = amounts.size();
  std::vector<double> noise;
  for (int real = 0; real < input.states(); ++real) {
    if (noise.empty() && chance_of(input, real, amounts[real]) != 1) noise.resize(states * states);
  }
  for (int real = 0; !noise.empty() && real < input.states(); ++real) {
    input.for_each_amount(real, [&](int amount, double chance) {
      const std::size_t first = std::ranges::find(amounts, amount) - amounts.begin();
      if (first < states) noise[real * states + (amount == amounts[real] ? real : first)] = chance;
    });
  }
  return noise;
}

/// The whole number w for which `values` is w times `units`, if there is one.
std::optional<int> weight_of(const std::vector<int>& values, const std::vector<int>& units) {
  if (units.empty()) return std::nullopt;
  std::int64_t weight = 0;
  for (std::size_t state = 0; state < units.size(); ++state) {
    if (units[state] != 0) weight = std::int64_t{values[state]} / units[state];
  }
  const auto fits = [&](int value, int unit) { return value == weight * unit; };
  return std::ranges::equal(values, units, fits) ? std::optional<int>(weight) : std::nullopt;
}

class GateReader {
 public:
  GateReader(const Model& model, int variable)
      : model_(model),
        parents_(parents_of(model, variable)),
        gate_(*model.factors()[variable].gate),
        states_(model.variables()[variable].states.size()),
        totals_(count_totals(gate_)) {}

  [[nodiscard]] std::optional<NodeKind> read() const {
    if (gate_.kind == GateKind::Decision) return Decision{names_of(parents_, model_.variables())};
    if (totals_ > kMostStates) return std::nullopt;
    if (gate_.kind == GateKind::Sum) return sum();
    if (gate_.kind == GateKind::Count) {
      return Count{parents(), noise(true), noise(false), leak(), output()};
    }
    if (gate_.state_of_total.empty()) return std::nullopt;
    const int last = static_cast<int>(gate_.state_of_total.size()) - 1;
    switch (gate_.kind) {
      case GateKind::Exactly:
        return Exactly{last - 1, parents(), noise(true), noise(false), leak()};
      case GateKind::AtLeast:
        return AtLeast{last, parents(), noise(true), noise(false), leak()};
      case GateKind::And:
        return And{parents()};
      case GateKind::Or:
        return Or{parents()};
      case GateKind::Not:
        return parents_.empty() ? std::nullopt : std::optional<NodeKind>(Not{parents()[0]});
      case GateKind::NoisyOr:
        return NoisyOr{links(true), chance_of(gate_.leak, 0, 1)};
      case GateKind::NoisyAnd:
        return NoisyAnd{links(false), chance_of(gate_.leak, 0, 1)};
      case GateKind::NoisyMax:
      case GateKind::NoisyMin:
        return gate_.state_of_total[0] == 0 ? graded<NoisyMax>() : graded<NoisyMin>();
      default:
        return std::nullopt;
    }
  }

  /// The state in which the gate is on, or -1 for a kind that has no such state.
  [[nodiscard]] int on_state() const {
    if (states_ != 2 || gate_.state_of_total.empty()) return -1;
    const int at_greatest = gate_.state_of_total.back();
    switch (gate_.kind) {
      case GateKind::AtLeast:
      case GateKind::Or:
      case GateKind::NoisyOr:
        return at_greatest;
      case GateKind::Exactly:
      case GateKind::And:
      case GateKind::NoisyAnd:
      case GateKind::Not:
        return 1 - at_greatest;
      default:
        return -1;
    }
  }

 private:
  [[nodiscard]] const Variable& parent(std::size_t i) const {
    return model_.variables()[parents_[i]];
  }

  [[nodiscard]] int counted(std::size_t i) const {
    return std::max(gate_.inputs[i]->counted_state, 0);
  }

  /// P(amount) from a parent that counts, or from one that does not.
  [[nodiscard]] double chance(std::size_t i, bool counts, int amount) const {
    const int state = counts ? counted(i) : (counted(i) + 1) % parent(i).states.size();
    return chance_of(*gate_.inputs[i], state, amount);
  }

  [[nodiscard]] Parents parents() const {
    Parents all;
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      const auto& [name, states] = parent(i);
      all.emplace_back(name);
      if (counted(i) != states.on_state()) all.back().state = states[counted(i)];
    }
    return all;
  }

  [[nodiscard]] std::vector<Link> links(bool fire_if_counted) const {
    std::vector<Link> all;
    for (Parent& mention : parents()) {
      all.push_back({std::move(mention), chance(all.size(), fire_if_counted, 1)});
    }
    return all;
  }

  /// The sensitivities, or else the specificities; one number if all are the same.
  [[nodiscard]] PerParent noise(bool counts) const {
    std::vector<double> each(parents_.size());
    for (std::size_t i = 0; i < each.size(); ++i) each[i] = chance(i, counts, counts ? 1 : 0);
    if (std::ranges::adjacent_find(each, std::not_equal_to()) != each.end()) return each;
    return each.empty() ? 1.0 : each[0];
  }

  [[nodiscard]] std::vector<double> leak() const {
    const int most = gate_.leak.amounts.back();
    return most == 0 ? std::vector<double>() : rows_of(gate_.leak, most + 1);
  }

  /// A row for every total, or nothing if each total is a state of its own.
  [[nodiscard]] std::vector<double> output() const {
    const std::vector<double>& stored = gate_.output_table;
    bool plain = stored.empty() && totals_ == states_;
    for (int total = 0; plain && total < totals_; ++total) plain = state_at(gate_, total) == total;
    if (plain || 1.0 * totals_ * states_ > kMostTableEntries) return {};
    std::vector<double> rows(static_cast<std::size_t>(totals_) * states_);
    for (std::size_t at = 0; at < rows.size(); at += states_) {
      if (stored.empty()) {
        rows[at + state_at(gate_, at / states_)] = 1;
      } else {
        std::copy_n(&stored[std::min(at, stored.size() - states_)], states_, &rows[at]);
      }
    }
    return rows;
  }

  template <class Kind>
  [[nodiscard]] NodeKind graded() const {
    const auto proposals = [&](const Contribution& input) {
      std::vector<double> rows = rows_of(input, states_);
      if constexpr (std::is_same_v<Kind, NoisyMin>) reverse_rows(rows, states_);
      return rows;
    };
    Kind kind{{}, proposals(gate_.leak)};
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      kind.links.push_back({parent(i).name, proposals(*gate_.inputs[i])});
    }
    return kind;
  }

  [[nodiscard]] Term term(std::size_t i) const {
    const Contribution& input = *gate_.inputs[i];
    const auto& [name, states] = parent(i);
    std::vector<int> values = amounts_by_state(input);
    Term found{name, 1, {}, noise_of(input, values)};
    for (int& value : values) value = static_cast<int>(value + input.shift);
    if (const auto weight = weight_of(values, unit_values(states, input.counted_state))) {
      found.weight = *weight;
      if (input.counted_state >= 0) found.parent.state = states[input.counted_state];
    } else {
      found.values = std::move(values);
    }
    return found;
  }

  [[nodiscard]] Sum sum() const {
    Sum kind{{}, gate_.thresholds, leak()};
    for (std::size_t i = 0; i < parents_.size(); ++i) kind.terms.push_back(term(i));
    if (kind.thresholds.empty()) kind.output = output();
    return kind;
  }

  const Model& model_;
  std::span<const int> parents_;
  const Gate& gate_;
  int states_;
  int totals_;
};

/// Whether lowering the declaration gives the variable's own states and gate.
bool declares(const Declaration& declaration, const Model& model, int variable) {
  const auto& [name, states] = model.variables()[variable];
  try {
    const Node again = lower(model, name, declaration);
    return again.states.same_names(states) &&
           same_gate(*model.factors()[variable].gate, *again.gate);
  } catch (const ModelError&) {
    return false;
  }
}

}  // namespace

Table lift_table(const Model& model, int variable) {
  return {model.table(variable), names_of(parents_of(model, variable), model.variables())};
}

Utility lift(const Model& model, const UtilityTable& utility) {
  return {utility.values, names_of(utility.parents, model.variables())};
}

Declaration lift(const Model& model, int variable) {
  const States& states = model.variables()[variable].states;
  const Factor& factor = model.factors()[variable];
  const auto declared_as = [&](NodeKind kind, int on) {
    Declaration declaration{std::move(kind)};
    if (!states.numbered()) declaration.states = states.with_on(-1);
    if (on >= 0 && on != states.true_state()) declaration.on = states[on];
    return declaration;
  };
  const int on = states.on_state();
  if (factor.bernoulli && on >= 0 && factor.values.size() == 2) {
    return declared_as(Bernoulli{factor.values[on]}, on);
  }
  if (factor.gate) {
    const GateReader reader(model, variable);
    if (std::optional<NodeKind> kind = reader.read()) {
      Declaration declaration = declared_as(std::move(*kind), on < 0 ? reader.on_state() : on);
      // States that are just the totals are left out, so that they follow a change of the weights.
      if (declaration.states && states_are_totals(declaration.kind)) {
        Declaration unnamed{declaration.kind, std::nullopt, declaration.on};
        if (declares(unnamed, model, variable)) return unnamed;
      }
      if (declares(declaration, model, variable)) return declaration;
    }
  }
  return declared_as(lift_table(model, variable), on);
}

}  // namespace tallynet
