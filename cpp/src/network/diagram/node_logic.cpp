#include "network/diagram/node_logic.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tallynet::diagram {
namespace {

/// Counts the making of gates, with all the passes over them that follow.
void charge(Effort& effort, std::size_t gates) {
  constexpr std::size_t kStepsPerGate = 8;
  constexpr double kBytesPerGate = 200;
  effort.step(kStepsPerGate * gates);
  effort.take(kBytesPerGate * static_cast<double>(gates));
}

bool is_certain(std::span<const double> entries) {
  return std::ranges::all_of(entries, [](double entry) { return entry == 0 || entry == 1; });
}

/// The function that is values[s] wherever the parent is in state s.
Literal select(const StateFunctions& parent, std::span<const Literal> values, Circuit& circuit) {
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
  for (std::size_t state = 0; values.size() == 2 && state < 2; ++state) {
    if (values[state] == kTrue) return circuit.either(parent[state], values[1 - state]);
  }
  std::vector<Literal> cases(values.size());
  for (std::size_t s = 0; s < values.size(); ++s) cases[s] = circuit.both(parent[s], values[s]);
  return circuit.any_of(std::move(cases));
}

Literal table_state(const Factor& factor, int state, int states,
                    std::span<const StateFunctions> known, Circuit& circuit) {
  std::vector<Literal> rows(factor.values.size() / states);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = factor.values[row * states + state] == 0 ? kFalse : kTrue;
  }
  // Each parent, from the last, turns the rows that differ only in its state into one.
  for (std::size_t i = factor.scope.size() - 1; i-- > 0;) {
    const StateFunctions& parent = known[factor.scope[i]];
    const std::size_t fewer = rows.size() / parent.size();
    for (std::size_t row = 0; row < fewer; ++row) {
      rows[row] = select(parent, {&rows[row * parent.size()], parent.size()}, circuit);
    }
    rows.resize(fewer);
  }
  return rows[0];
}

/// For each amount that an input can bring, the function "it brings this much or more".
using Steps = std::map<int, Literal>;

Steps steps_of(const Contribution& input, const StateFunctions& parent, Circuit& circuit) {
  Steps steps;
  for (int state = 0; state < std::ssize(parent); ++state) {
    input.for_each_amount(state, [&](int amount, double /*probability*/) {
      steps[amount] = circuit.either(steps[amount], parent[state]);
    });
  }
  Literal more = kFalse;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    step->second = more = circuit.either(step->second, more);
  }
  steps.begin()->second = kTrue;
  return steps;
}

/// For each total that the output tells apart, the function "the total is this or more".
std::vector<Literal> totals_reached(const Gate& gate, const std::vector<Steps>& inputs,
                                    Circuit& circuit, Effort& effort) {
  std::vector<Literal> reached(gate.state_of_total.size(), kFalse);
  reached[0] = kTrue;
  const int last = static_cast<int>(reached.size()) - 1;
  if (gate.combine == Combine::Max) {
    charge(effort, last * (1 + inputs.size() / 4));
    for (int total = 1; total <= last; ++total) {
      std::vector<Literal> ways;
      for (const Steps& steps : inputs) {
        const auto step = steps.lower_bound(total);
        if (step != steps.end()) ways.push_back(step->second);
      }
      reached[total] = circuit.any_of(std::move(ways));
    }
    return reached;
  }
  std::size_t amounts = 0;
  for (const Steps& steps : inputs) amounts += steps.size();
  charge(effort, last * amounts);
  for (auto steps = inputs.rbegin(); steps != inputs.rend(); ++steps) {
    for (int total = last; total > 0; --total) {
      std::vector<Literal> ways;
      for (auto step = steps->rbegin(); step != steps->rend(); ++step) {
        ways.push_back(circuit.both(step->second, reached[std::max(total - step->first, 0)]));
      }
      reached[total] = circuit.any_of(std::move(ways));
    }
  }
  return reached;
}

}  // namespace

bool is_deterministic(const Factor& factor, int states) {
  if (!factor.gate) {
    return factor.normalised && is_certain(factor.values) &&
           std::ranges::count(factor.values, 1.0) * states == std::ssize(factor.values);
  }
  const auto is_noiseless = [](const auto& input) { return is_certain(input->probabilities); };
  return factor.gate->output_table.empty() && is_certain(factor.gate->leak.probabilities) &&
         std::ranges::all_of(factor.gate->inputs, is_noiseless);
}

StateFunctions lower_node(const Factor& factor, int states, std::span<const StateFunctions> known,
                          Circuit& circuit, Effort& effort, ForcedInput forced) {
  StateFunctions functions(states, kFalse);
  if (!factor.gate) {
    charge(effort, factor.values.size());
    for (int state = states - 1; state >= 0; --state) {
      functions[state] = states == 2 && state == 0
                             ? negation(functions[1])
                             : table_state(factor, state, states, known, circuit);
    }
    return functions;
  }
  const Gate& gate = *factor.gate;
  std::vector<Steps> inputs;
  inputs.reserve(factor.scope.size());
  for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
    inputs.push_back(steps_of(*gate.inputs[i], known[factor.scope[i]], circuit));
  }
  inputs.push_back(steps_of(gate.leak, {kTrue}, circuit));
  if (forced.input >= 0) inputs[forced.input] = {{forced.amount, kTrue}};
  std::vector<Literal> reached = totals_reached(gate, inputs, circuit, effort);
  reached.push_back(kFalse);
  const std::vector<int>& outputs = gate.state_of_total;
  for (std::size_t first = 0, end = 0; first < outputs.size(); first = end) {
    while (end < outputs.size() && outputs[end] == outputs[first]) ++end;
    Literal& function = functions[outputs[first]];
    function = circuit.either(function, circuit.both(reached[first], negation(reached[end])));
  }
  if (states == 2) functions[outputs[0]] = negation(functions[1 - outputs[0]]);
  return functions;
}

}  // namespace tallynet::diagram
