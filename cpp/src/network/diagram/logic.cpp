#include "network/diagram/logic.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "network/diagram/node_logic.hpp"
#include "network/model/parameter_layout.hpp"

namespace tallynet::diagram {
namespace {

using engine::Request;
using engine::Role;

bool is_open(Role role) { return role == Role::Observed || role == Role::Soft; }

/// The nodes that matter, parents first. Empty if one of them has no place in a circuit.
std::optional<std::vector<int>> logic_nodes(const Model& model, const Request& request) {
  std::vector<std::pair<int, bool>> waiting;  // A variable, and whether its parents are listed.
  waiting.reserve(request.targets.size());
  for (const int target : request.targets) waiting.emplace_back(target, false);
  for (int v = 0; v < std::ssize(request.roles); ++v) {
    if (request.roles[v] != Role::Free || !model.factors()[v].normalised) {
      waiting.emplace_back(v, false);
    }
  }
  std::vector<int> nodes;
  std::vector<char> seen(request.roles.size());
  while (!waiting.empty()) {
    const auto [variable, is_ready] = waiting.back();
    waiting.pop_back();
    if (is_ready) nodes.push_back(variable);
    if (std::exchange(seen[variable], 1) != 0) continue;
    const Factor& factor = model.factors()[variable];
    const int states = model.variables()[variable].states.size();
    if (!is_event(model, variable) && !is_deterministic(factor, states)) return {};
    if (is_open(request.roles[variable]) && states != 2) return {};
    waiting.emplace_back(variable, true);
    for (std::size_t i = factor.scope.size() - 1; i-- > 0;) {
      waiting.emplace_back(factor.scope[i], false);
    }
  }
  return nodes;
}

class Lowering {
 public:
  Lowering(const Model& model, const Request& request, std::vector<int> nodes, Effort& effort)
      : model_(model),
        request_(request),
        nodes_(std::move(nodes)),
        effort_(effort),
        events_(request.roles.size()),
        functions_(request.roles.size()) {
    std::vector<int>& variables = logic_.answers.variables;
    for (const int variable : nodes_) {
      if (!is_event(model, variable) && !is_open(request.roles[variable])) continue;
      events_[variable] = Circuit::event(variables.size());
      variables.push_back(variable);
    }
    circuit_ = Circuit(variables.size());
    for (const int variable : nodes_) {
      functions_[variable] =
          is_event(model, variable) ? root(variable) : gate(variable, functions_);
    }
  }

  Logic finish() {
    const Literal evidence = evidence_of(functions_);
    output(evidence);
    for (const int target : request_.targets) {
      for (std::size_t s = 0; !is_event(model_, target) && s < functions_[target].size(); ++s) {
        add_term(functions_[target][s], evidence, target, 0, s);
      }
    }
    for (const int variable : nodes_) {
      if (request_.flags.answer == engine::Answer::Derivatives) add_derivatives(variable);
    }
    return std::move(logic_);
  }

 private:
  using Functions = std::vector<StateFunctions>;

  [[nodiscard]] StateFunctions root(int variable) const {
    const std::vector<double>& table = model_.factors()[variable].values;
    Literal second = events_[variable];
    if (request_.roles[variable] == Role::Fixed) {
      second = request_.states[variable] == 1 ? kTrue : kFalse;
    } else if (request_.flags.prunes_zeros && (table[0] == 0 || table[1] == 0)) {
      second = table[0] == 0 ? kTrue : kFalse;
    }
    return {negation(second), second};
  }

  StateFunctions gate(int variable, const Functions& known, ForcedInput forced = {}) {
    return lower_node(model_.factors()[variable], model_.variables()[variable].states.size(), known,
                      circuit_, effort_, forced);
  }

  Literal evidence_of(const Functions& functions) {
    std::vector<Literal> findings;
    for (const int variable : nodes_) {
      const Role role = request_.roles[variable];
      if (role == Role::Free || is_event(model_, variable)) continue;
      const StateFunctions& states = functions[variable];
      findings.push_back(
          role == Role::Fixed
              ? states[request_.states[variable]]
              : circuit_.either(circuit_.both(events_[variable], states[1]),
                                circuit_.both(negation(events_[variable]), states[0])));
    }
    return circuit_.all_of(findings);
  }

  /// The evidence when a node is held in a state, whatever its parents are.
  Literal evidence_with(int held, std::size_t state) {
    effort_.step(nodes_.size());
    Functions functions = functions_;
    std::ranges::fill(functions[held], kFalse);
    functions[held][state] = kTrue;
    const auto has_changed = [&](int variable) {
      return functions[variable] != functions_[variable];
    };
    for (const int variable : nodes_) {
      if (variable != held && std::ranges::any_of(model_.factors()[variable].scope, has_changed)) {
        functions[variable] = gate(variable, functions);
      }
    }
    return evidence_of(functions);
  }

  /// The derivative by an entry is the probability that its row is used, and that the evidence
  /// holds if the row has that entry's outcome.
  void add_derivatives(int variable) {
    const Factor& factor = model_.factors()[variable];
    const GateKind kind = factor.gate ? factor.gate->kind : GateKind::Custom;
    if (is_event(model_, variable) || kind == GateKind::And || kind == GateKind::Or ||
        kind == GateKind::Not) {
      return;
    }
    std::vector<Literal> evidence(functions_[variable].size());
    for (std::size_t s = 0; s < evidence.size(); ++s) evidence[s] = evidence_with(variable, s);
    for (std::size_t entry = 0; entry < factor.values.size(); ++entry) {
      std::vector<Literal> row;
      for (std::size_t i = factor.scope.size() - 1, rest = entry / evidence.size(); i-- > 0;) {
        const StateFunctions& parent = functions_[factor.scope[i]];
        row.push_back(parent[rest % parent.size()]);
        rest /= parent.size();
      }
      add_term(circuit_.all_of(row), evidence[entry % evidence.size()], variable, kTablePart,
               entry);
    }
    for (int i = 0; factor.gate && i < std::ssize(factor.scope); ++i) {
      const bool is_leak = i == std::ssize(factor.gate->inputs);
      const Contribution& input = is_leak ? factor.gate->leak : *factor.gate->inputs[i];
      const std::size_t width = input.amounts.size();
      for (std::size_t entry = 0; entry < input.probabilities.size(); ++entry) {
        const Literal row = is_leak ? kTrue : functions_[factor.scope[i]][entry / width];
        const StateFunctions outcome =
            gate(variable, functions_, {i, input.amounts[entry % width]});
        for (std::size_t s = 0; s < evidence.size(); ++s) {
          add_term(circuit_.both(row, outcome[s]), evidence[s], variable, is_leak ? kLeakPart : i,
                   entry);
        }
      }
    }
  }

  std::uint32_t output(Literal function) {
    const auto [place, is_new] = outputs_.try_emplace(function, circuit_.outputs.size());
    if (is_new) circuit_.outputs.push_back(function);
    return place->second;
  }

  /// Asks for P(f and g). A function and its negation share a pair.
  void add_term(Literal f, Literal g, int variable, int part, std::size_t entry) {
    if (f == kFalse || g == kFalse) return;
    Answers& answers = logic_.answers;
    const OutputPair pair{output(f ^ sign_of(f)), output(g)};
    const auto [place, is_new] = pairs_.try_emplace(pair, answers.pairs.size());
    if (is_new) answers.pairs.push_back(pair);
    answers.terms.push_back({place->second, 1 - sign_of(f), variable, part, entry});
  }

  const Model& model_;
  const Request& request_;
  std::vector<int> nodes_;
  Effort& effort_;
  Logic logic_{Circuit(0)};
  Circuit& circuit_ = logic_.circuit;
  std::vector<Literal> events_;  ///< By variable, as is the next.
  Functions functions_;
  std::unordered_map<Literal, std::uint32_t> outputs_;
  std::map<OutputPair, std::size_t> pairs_;
};

}  // namespace

bool is_event(const Model& model, int variable) {
  const Factor& factor = model.factors()[variable];
  return factor.scope.size() == 1 && factor.values.size() == 2;
}

std::optional<Logic> find_logic(const Model& model, const Request& request, Effort& effort) {
  if (!model.is_bayesian()) return {};
  std::optional<std::vector<int>> nodes = logic_nodes(model, request);
  if (!nodes) return {};
  return Lowering(model, request, std::move(*nodes), effort).finish();
}

}  // namespace tallynet::diagram
