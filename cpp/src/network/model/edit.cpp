// Reading a node back, replacing, removing and renaming. Every check comes before any change.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>
#include <variant>

#include "network/model/checks.hpp"
#include "network/model/data.hpp"
#include "network/model/lift.hpp"
#include "network/model/lower.hpp"
#include "network/model/messages.hpp"
#include "network/model/order.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"

namespace tallynet {
namespace {

/// Refuses a change to a variable that is some node's parent.
void refuse_if_needed(const Network& network, int variable, const std::string& change,
                      const char* remedy) {
  const std::string& name = network.variables()[variable].name;
  const std::vector<std::string> children = network.children(name);
  if (children.empty()) return;
  std::string users = in_quotes(children[0]);
  if (children.size() > 1) users += " and " + std::to_string(children.size() - 1) + " more";
  throw ModelError("cannot " + change + " " + in_quotes(name) + ", a parent of " + users + "; " +
                   remedy);
}

/// A declaration that gives no states, or no `on`, takes those of the node that it replaces.
void inherit(Declaration& declaration, const States& old) {
  std::optional<States>& states = declaration.states;
  if (!states && (!states_are_totals(declaration.kind) || whole_numbers(old).empty())) states = old;
  const int on = old.declared_on();
  if (states && declaration.on.empty() && on >= 0 && states->find(old[on]) >= 0) {
    declaration.on = old[on];
  }
}

}  // namespace

std::vector<std::string> Network::children(std::string_view name) const {
  std::vector<std::string> names;
  if (find_utility(name) >= 0) return names;
  const int variable = index(name);
  const auto has_it = [&](std::span<const int> parents) {
    return std::ranges::find(parents, variable) != parents.end();
  };
  for (const Factor& factor : factors()) {
    if (has_it(parents_of(factor))) names.push_back(variables()[factor.scope.back()].name);
  }
  for (const UtilityTable& utility : utilities()) {
    if (has_it(utility.parents)) names.push_back(utility.name);
  }
  return names;
}

Declaration Network::node(std::string_view name) const {
  const int utility = find_utility(name);
  return utility < 0 ? lift(*this, index(name)) : Declaration{lift(*this, utilities()[utility])};
}

void Network::replace(std::string_view name, NodeKind kind) {
  replace(name, Declaration{std::move(kind)});
}

void Network::replace(std::string_view name, Declaration declaration) {
  const bool is_utility = std::holds_alternative<Utility>(declaration.kind);
  if (const int utility = find_utility(name); utility >= 0 && is_utility) {
    UtilityTable table = lower_utility(*this, std::string(name), std::move(declaration));
    edit().utilities[utility] = std::move(table);
    return;
  }
  const int variable = variable_to_edit(*this, name);
  if (is_utility) throw ModelError(in_quotes(name) + " is a variable; a utility cannot replace it");
  const States old = variables()[variable].states;
  inherit(declaration, old);
  Node node = lower(*this, std::string(name), std::move(declaration));
  Variable changed{std::move(node.name), std::move(node.states)};
  const bool same_states = changed.states.same_names(old);
  if (!same_states) {
    check_variable(changed);
    refuse_if_needed(*this, variable, "change the states of",
                     "use rename_states, or remove those arcs first");
  }
  Factor factor = make_factor(node, changed, variable, Rows::Check, variables());
  if (factor.scope != factors()[variable].scope) {
    parents_first(variables(), variable, variable + 1, [&](int child) {
      return parents_of(child == variable ? factor : factors()[child]);
    });
  }
  if (same_states && changed.states.declared_on() == old.declared_on()) {
    set_factor(variable, std::move(factor));
    return;
  }
  Data& own = edit();
  own.edit_variables().variables[variable] = std::move(changed);
  own.factors[variable] = std::move(factor);
}

void Network::remove(std::string_view name) {
  if (const int utility = find_utility(name); utility >= 0) {
    set_notes(name, {});
    Data& own = edit();
    own.utilities.erase(own.utilities.begin() + utility);
    own.number_utilities();
    return;
  }
  const int variable = variable_to_edit(*this, name);
  refuse_if_needed(*this, variable, "remove", "remove those nodes or arcs first");
  std::vector<Variable> kept = variables();
  kept.erase(kept.begin() + variable);
  auto list = std::make_shared<VariableList>(std::move(kept));
  set_notes(name, {});
  Data& own = edit();
  own.variable_list = std::move(list);
  own.factors.erase(own.factors.begin() + variable);
  const auto renumber = [&](std::vector<int>& members) {
    for (int& member : members) member -= member > variable ? 1 : 0;
  };
  for (Factor& factor : own.factors) renumber(factor.scope);
  for (UtilityTable& utility : own.utilities) renumber(utility.parents);
}

void Network::rename(const Renaming& names) {
  const auto renamed = [&](const std::string& name) {
    const auto found = names.find(name);
    return found == names.end() ? name : found->second;
  };
  for (const auto& [old, fresh] : names) {
    if (find_utility(old) < 0) variable_to_edit(*this, old);
  }
  std::vector<Variable> declared = variables();
  for (const auto& [old, fresh] : names) {
    if (const int variable = find(old); variable >= 0) declared[variable].name = fresh;
  }
  auto list = std::make_shared<VariableList>(std::move(declared));
  std::set<std::string> utility_names;
  for (const UtilityTable& utility : utilities()) {
    const std::string name = renamed(utility.name);
    std::ignore = list->admit({name, States()});
    if (!utility_names.insert(name).second)
      throw ModelError("there is already a utility named " + in_quotes(name));
  }

  auto& book = edit_notes().by_name;
  for (auto& [name, notes] : book) {
    for (auto& [key, value] : notes.properties) {
      if (key == "previous") value = renamed(value);
    }
  }
  NoteBook moved;  // All old names leave before a new one enters, since two may be swapped.
  for (const auto& [old, fresh] : names) {
    if (auto entry = book.extract(old)) moved.by_name.emplace(fresh, std::move(entry.mapped()));
  }
  book.merge(moved.by_name);
  Data& own = edit();
  own.variable_list = std::move(list);
  for (UtilityTable& utility : own.utilities) utility.name = renamed(utility.name);
  own.number_utilities();
}

void Network::rename_states(std::string_view name, const Renaming& names) {
  const int variable = variable_to_edit(*this, name);
  Variable changed = variables()[variable];
  const States old = changed.states;
  std::vector<std::string> states = old.names();
  for (const auto& [state, fresh] : names) {
    if (old.find(state) < 0) throw ModelError(unknown_state(state, changed));
    states[old.find(state)] = fresh;
  }
  // The same state stays on, whatever it is called now.
  const int on = old.size() == 2 ? old.on_state() : old.declared_on();
  changed.states = States(std::move(states)).with_on(on);
  check_variable(changed);
  edit().edit_variables().variables[variable] = std::move(changed);
}

}  // namespace tallynet
