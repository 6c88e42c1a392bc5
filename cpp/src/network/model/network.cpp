#include "tallynet/network.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <unordered_map>
#include <variant>

#include "network/model/checks.hpp"
#include "network/model/data.hpp"
#include "network/model/lower.hpp"
#include "support/indices.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

/// Whether `user` holds the node's gate over variables of the same sizes.
bool shares_gate(const Factor& user, const Node& node, int states,
                 const std::vector<Variable>& variables) {
  const auto size = [&](int variable) { return variables[variable].states.size(); };
  return user.gate == node.gate && size(user.scope.back()) == states &&
         std::ranges::equal(parents_of(user), node.parents, {}, size, size);
}

/// Makes the factor of the node that comes after `factors`. A gate that many nodes share is checked
/// only once.
Factor next_factor(Node& node, const Variable& variable, Rows rows,
                   const std::vector<Variable>& variables, const std::vector<Factor>& factors,
                   std::span<int> gate_users) {
  const int index = static_cast<int>(factors.size());
  bool checked = false;
  if (node.gate && scope_fault(node.parents, variables).empty()) {
    const auto address = reinterpret_cast<std::uintptr_t>(node.gate.get());
    int& user = gate_users[scramble(address) % gate_users.size()];
    checked = user < index && shares_gate(factors[user], node, variable.states.size(), variables);
    if (!checked) user = index;
  }
  return make_factor(node, variable, index, rows, variables, checked);
}

void refuse_utility_name(const Model& model, const std::string& name) {
  if (model.find_utility(name) < 0) return;
  throw ModelError("there is already a utility named " + in_quotes(name));
}

MarkovNetwork from_potentials(const std::vector<Potential>& potentials) {
  std::vector<Variable> variables;
  std::vector<Factor> factors;
  std::unordered_map<std::string_view, int> indices;
  for (const Potential& given : potentials) {
    Factor& factor = factors.emplace_back();
    Potential potential = given;
    for (const Variable& variable : given.variables()) {
      const auto [entry, is_new] = indices.try_emplace(variable.name, variables.size());
      if (is_new) variables.push_back(variable);
      Variable& known = variables[entry->second];
      if (!known.states.same_names(variable.states)) potential = potential.ordered_as(known);
      reconcile(known, potential.variables()[factor.scope.size()]);
      factor.scope.push_back(entry->second);
    }
    factor.values = potential.values();
  }
  return {std::move(variables), std::move(factors)};
}

}  // namespace

Network::Network() : Model(true) {}

Network::Network(std::vector<Node> nodes, Rows rows) : Model(true) {
  Data& own = edit();
  std::vector<Variable> declared;
  declared.reserve(nodes.size());
  for (Node& node : nodes) declared.push_back({std::move(node.name), std::move(node.states)});
  own.variable_list = std::make_shared<VariableList>(std::move(declared));
  own.factors.reserve(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    own.factors.push_back(
        next_factor(nodes[i], variables()[i], rows, variables(), own.factors, own.gate_users));
  }
  topological_order(*this);  // It refuses a cycle.
}

Network::Network(Model model) : Model(std::move(model)) {
  if (!is_bayesian()) throw ModelError("this is a Markov network, not a Bayesian one");
}

int Network::add(Node node) {
  Data& own = edit();
  VariableList& list = own.edit_variables();
  const std::size_t index = list.variables.size();
  Variable variable{std::move(node.name), std::move(node.states)};
  const std::uint32_t hashed = list.admit(variable);
  refuse_utility_name(*this, variable.name);
  Factor factor =
      next_factor(node, variable, Rows::Check, list.variables, own.factors, own.gate_users);
  // With room made first, nothing below can fail half way.
  if (index == list.variables.capacity() || index == own.factors.capacity()) {
    own.reserve(std::max<std::size_t>(2 * index, 16));
  }
  list.names.reserve(index + 1);
  list.variables.push_back(std::move(variable));
  own.factors.push_back(std::move(factor));
  list.names.insert(hashed, static_cast<int>(index));
  return static_cast<int>(index);
}

int Network::add(std::string name, NodeKind kind, std::vector<std::string> states, std::string on) {
  Declaration declaration{std::move(kind), std::nullopt, std::move(on)};
  if (!states.empty()) declaration.states = States(std::move(states));
  return add(std::move(name), std::move(declaration));
}

int Network::add(std::string name, Declaration declaration) {
  if (!std::holds_alternative<Utility>(declaration.kind)) {
    return add(lower(*this, std::move(name), std::move(declaration)));
  }
  Data& own = edit();
  std::ignore = own.variable_list->admit({name, States()});
  refuse_utility_name(*this, name);
  own.utilities.push_back(lower_utility(*this, name, std::move(declaration)));
  own.utility_numbers.emplace(std::move(name), std::ssize(own.utilities) - 1);
  return -1;
}

void Network::reserve(std::size_t nodes) { edit().reserve(nodes); }

void Network::set_gate(int variable, std::shared_ptr<const Gate> gate) {
  check_index("variable", variable, variables().size());
  const Variable& node = variables()[variable];
  if (!gate) throw ModelError("the gate of " + in_quotes(node.name) + " is missing");
  check_gate(*gate, node, parents_of(*this, variable), variables());
  Factor& factor = edit().factors[variable];
  factor = {std::move(factor.scope), {}, std::move(gate), true};
}

Network Network::intervene(const std::vector<std::pair<std::string, std::string>>& settings) const {
  Network result = *this;
  Data& own = result.edit();
  for (const auto& [name, state_name] : settings) {
    const int variable = index(name);
    std::vector<double> certain(variables()[variable].states.size());
    certain[state(variable, state_name)] = 1;
    own.factors[variable] = {{variable}, std::move(certain), nullptr, true};
  }
  return result;
}

MarkovNetwork::MarkovNetwork(std::vector<Variable> variables, std::vector<Factor> factors)
    : Model(false) {
  Data& own = edit();
  own.variable_list = std::make_shared<VariableList>(std::move(variables));
  for (std::size_t i = 0; i < factors.size(); ++i) {
    Factor& factor = factors[i];
    const auto refuse = [&](const std::string& fault) {
      throw ModelError("factor " + std::to_string(i) + fault);
    };
    if (factor.gate) refuse(" is a gate, but a Markov network takes only tables");
    std::string fault = scope_fault(factor.scope, this->variables());
    if (!fault.empty()) refuse(": " + fault);
    fault = entries_fault(factor.values, joint_states(factor.scope, this->variables()));
    if (!fault.empty()) refuse(" " + fault);
    factor.normalised = false;
  }
  own.factors = std::move(factors);
}

MarkovNetwork::MarkovNetwork(const std::vector<Potential>& potentials)
    : MarkovNetwork(from_potentials(potentials)) {}

}  // namespace tallynet
