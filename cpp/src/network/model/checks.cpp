#include "network/model/checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "network/model/gate_table.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

/// A row this close to 1 is left alone, so that writing and reading a network changes no digit.
constexpr double kLastDigits = 1e-15;
constexpr double kRounding = 1e-14;
/// Gates are shared and so cannot be normalised in place; their rows must be right as they come.
constexpr double kMostGateRowError = 1e-10;
constexpr double kGreatestTotal = 1 << 30;

/// Tests the bits, so that the loop vectorises: adding 1 to the exponent of an infinity or a NaN
/// carries into the sign bit.
bool all_finite_and_unsigned(std::span<const double> values) {
  std::uint64_t faults = 0;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    faults |= bits | (bits + (std::uint64_t{1} << 52U));
  }
  return faults >> 63U == 0;
}

int repeated_variable(std::span<const int> scope) {
  if (scope.size() > 16) {
    std::vector<int> sorted(scope.begin(), scope.end());
    std::sort(sorted.begin(), sorted.end());
    const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
    return twice == sorted.end() ? -1 : *twice;
  }
  for (std::size_t i = 1; i < scope.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (scope[i] == scope[j]) return scope[i];
    }
  }
  return -1;
}

std::string row_label(std::size_t row, std::span<const int> parents,
                      const std::vector<Variable>& variables) {
  if (parents.empty()) return "its row";
  std::string label;
  for (std::size_t i = parents.size(); i-- > 0;) {
    const auto& [name, states] = variables[parents[i]];
    label.insert(
        0, (i > 0 ? ", " : "") + printable(name) + "=" + printable(states[row % states.size()]));
    row /= states.size();
  }
  return "the row for (" + label + ")";
}

std::string distribution_fault(std::span<const double> values, std::size_t rows,
                               std::size_t width) {
  std::string fault = entries_fault(values, static_cast<double>(rows) * width);
  for (std::size_t row = 0; row < rows && fault.empty(); ++row) {
    const auto entries = values.subspan(row * width, width);
    const double sum = std::accumulate(entries.begin(), entries.end(), 0.0);
    if (std::abs(sum - 1) > kMostGateRowError) fault = "has a row that sums to " + number_text(sum);
  }
  return fault;
}

std::string contribution_fault(const Contribution& input, int states) {
  const std::vector<int>& amounts = input.amounts;
  if (amounts.empty() || amounts[0] < 0 ||
      std::adjacent_find(amounts.begin(), amounts.end(), std::greater_equal()) != amounts.end()) {
    return "needs amounts that increase and are not negative";
  }
  if (input.counted_state < -1 || input.counted_state >= states) {
    return "counts a state that does not exist";
  }
  if (!input.is_mapping()) return distribution_fault(input.probabilities, states, amounts.size());
  const auto is_listed = [&](int amount) { return std::ranges::binary_search(amounts, amount); };
  if (input.states() != states || !input.probabilities.empty() ||
      !std::ranges::all_of(input.amount_of_state, is_listed)) {
    return "must map each state to one of its amounts";
  }
  return {};
}

std::string output_fault(const Gate& gate, int states) {
  if (gate.state_of_total.empty() == gate.output_table.empty()) {
    return "must be either a state for each total or a table";
  }
  for (const int state : gate.state_of_total) {
    if (state < 0 || state >= states) return "names a state that does not exist";
  }
  return distribution_fault(gate.output_table, (gate.output_table.size() + states - 1) / states,
                            states);
}

}  // namespace

int variable_to_edit(const Model& model, std::string_view name) {
  const int variable = model.find(name);
  if (variable < 0) throw ModelError(no_variable(name, model));
  return variable;
}

void check_variable(const Variable& variable) {
  const auto& [name, states] = variable;
  if (name.empty()) throw ModelError("a variable's name must not be empty");
  if (states.size() < 1) throw ModelError(in_quotes(name) + " needs at least one state");
  if (states.size() > kMostStates) {
    refuse_size(in_quotes(name) + " has", states.size(), "states", kMostStates, {name});
  }
  if (states.numbered()) return;
  if (states.find("") >= 0) throw ModelError(in_quotes(name) + " has a state with an empty name");
  if (const int state = states.repeated(); state >= 0) {
    throw ModelError(in_quotes(name) + " has the state " + in_quotes(states[state]) + " twice");
  }
}

void reconcile(Variable& variable, const Variable& other) {
  if (variable.states.size() != other.states.size()) {
    throw ModelError(in_quotes(variable.name) + " has " + std::to_string(variable.states.size()) +
                     " states in one potential and " + std::to_string(other.states.size()) +
                     " in another");
  }
  if (other.states.numbered()) return;
  if (variable.states.numbered()) {
    variable.states = other.states;
  } else if (variable.states.names() != other.states.names()) {
    throw ModelError("two potentials give " + in_quotes(variable.name) + " different states");
  }
}

std::string scope_fault(std::span<const int> scope, const std::vector<Variable>& variables) {
  for (const int variable : scope) {
    if (variable < 0 || static_cast<std::size_t>(variable) >= variables.size()) {
      return "variable " + std::to_string(variable) + " does not exist";
    }
  }
  const int twice = repeated_variable(scope);
  return twice < 0 ? std::string() : in_quotes(variables[twice].name) + " is named twice";
}

std::string entries_fault(std::span<const double> values, double expected) {
  if (static_cast<double>(values.size()) != expected) {
    return "has " + std::to_string(values.size()) + " entries where its shape needs " +
           number_text(expected);
  }
  if (all_finite_and_unsigned(values)) return {};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] >= 0 && values[i] <= std::numeric_limits<double>::max()) continue;
    const std::string where = " at position " + std::to_string(i);
    if (std::isnan(values[i])) return "has a NaN entry" + where;
    if (values[i] > 0) return "has an infinite entry" + where;
    return "has a negative entry, " + number_text(values[i]) + "," + where;
  }
  return {};
}

RowSums normalise_rows(std::span<double> values, std::size_t width, Rows rows) {
  RowSums result;
  for (std::size_t start = 0; start < values.size(); start += width) {
    const std::span<double> row = values.subspan(start, width);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    const double error = std::abs(sum - 1);
    if (error <= kLastDigits) continue;
    if (rows == Rows::Keep) {
      result.normalised = result.normalised && error <= kRounding;
    } else if (error > kMostRowError) {
      return {false, static_cast<std::ptrdiff_t>(start / width), sum};
    } else {
      for (double& entry : row) entry /= sum;
    }
  }
  return result;
}

void clear_negative_rounding(std::span<double> values) {
  if (all_finite_and_unsigned(values)) return;
  for (double& value : values) {
    if (value <= 0 && value >= -kSinglePrecisionNoise) value = 0;
  }
}

bool check_table(std::span<double> table, const Variable& node, std::span<const int> parents,
                 const std::vector<Variable>& variables, Rows rows) {
  const int states = node.states.size();
  if (rows == Rows::Check) clear_negative_rounding(table);
  const std::string fault = entries_fault(table, joint_states(parents, variables) * states);
  if (!fault.empty()) throw ModelError("the table of " + in_quotes(node.name) + " " + fault);
  const RowSums sums = normalise_rows(table, states, rows);
  if (sums.bad_row >= 0) {
    throw ModelError("the table of " + in_quotes(node.name) + ": " +
                     row_label(sums.bad_row, parents, variables) + " sums to " +
                     number_text(sums.bad_sum) + ", not 1");
  }
  return sums.normalised;
}

void check_gate(const Gate& gate, const Variable& node, std::span<const int> parents,
                const std::vector<Variable>& variables) {
  const auto refuse = [&](const std::string& fault) {
    throw ModelError("the gate of " + in_quotes(node.name) + ": " + fault);
  };
  if (gate.inputs.size() != parents.size()) {
    refuse("it has " + std::to_string(gate.inputs.size()) + " inputs for " +
           std::to_string(parents.size()) + " parents");
  }
  std::string fault = contribution_fault(gate.leak, 1);
  if (!fault.empty()) refuse("the leak " + fault);
  fault = output_fault(gate, node.states.size());
  if (!fault.empty()) refuse("the output " + fault);

  for (std::size_t i = 0; i < parents.size(); ++i) {
    const auto& [name, states] = variables[parents[i]];
    const Contribution* const input = gate.inputs[i].get();
    if (input == nullptr) {
      fault = "is missing";
    } else if (i == 0 || input != gate.inputs[i - 1].get() ||
               states.size() != variables[parents[i - 1]].states.size()) {
      fault = contribution_fault(*input, states.size());
    }
    if (!fault.empty()) refuse("the input from " + in_quotes(name) + " " + fault);
  }
  if (const double greatest = greatest_total(gate); greatest > kGreatestTotal) {
    throw TooLarge("the total of " + in_quotes(node.name) + " can reach " + number_text(greatest) +
                       "; the limit is " + number_text(kGreatestTotal),
                   greatest, kGreatestTotal, {node.name});
  }
}

Factor make_factor(Node& node, const Variable& variable, int index, Rows rows,
                   const std::vector<Variable>& variables, bool gate_is_checked) {
  if (const std::string fault = scope_fault(node.parents, variables); !fault.empty()) {
    throw ModelError("the parents of " + in_quotes(variable.name) + ": " + fault);
  }
  bool normalised = true;
  if (!node.gate) {
    normalised = check_table(node.table, variable, node.parents, variables, rows);
  } else if (!node.table.empty()) {
    throw ModelError(in_quotes(variable.name) + " has both a table and a gate");
  } else if (!gate_is_checked) {
    check_gate(*node.gate, variable, node.parents, variables);
  }
  const bool bernoulli = node.bernoulli && node.parents.empty() && node.table.size() == 2;
  node.parents.push_back(index);
  return {std::move(node.parents), std::move(node.table), std::move(node.gate), normalised,
          bernoulli};
}

}  // namespace tallynet
