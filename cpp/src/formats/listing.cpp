#include "formats/listing.hpp"

#include <string>

#include "formats/limits.hpp"
#include "network/model/checks.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {

void require_bayesian(const Model& model, std::string_view format) {
  const auto refuse = [&](const std::string& what) {
    throw ModelError(std::string(format) + " cannot hold " + what + "; write .tnet or .uai");
  };
  if (!model.is_bayesian()) refuse("a Markov network");
  if (model.variables().empty()) refuse("a network without variables");
  for (int node = 0; node < std::ssize(model.factors()); ++node) {
    if (model.factors()[node].normalised) continue;
    std::vector<double> table = model.factors()[node].values;
    try {
      check_table(table, model.variables()[node], parents_of(model, node), model.variables(),
                  Rows::Check);
    } catch (const ModelError& error) {
      refuse(error.what());
    }
  }
}

void require_chance_nodes(const Model& model, std::string_view format) {
  const auto refuse = [&](const char* kind, const std::string& name) {
    throw ModelError(std::string(format) + " cannot hold the " + kind + " " + in_quotes(name) +
                     "; write .tnet, .xdsl, .net or .xml");
  };
  for (const Factor& factor : model.factors()) {
    if (is_decision(factor)) refuse("decision", model.variables()[factor.scope.back()].name);
  }
  if (!model.utilities().empty()) refuse("utility", model.utilities().front().name);
}

void require_small_gates(const Model& model, std::string_view format,
                         const std::function<bool(int)>& kept) {
  double total = 0;
  double most = 0;
  int largest = 0;
  for (int node = 0; node < std::ssize(model.factors()); ++node) {
    const Factor& factor = model.factors()[node];
    if (!factor.gate || is_decision(factor) || (kept && kept(node))) continue;
    const double entries = joint_states(factor.scope, model.variables());
    total += entries;
    if (entries > most) most = entries, largest = node;
  }
  if (total <= kMostImpliedEntries) return;
  const auto size = [](double entries) {
    return entries <= 1e308 ? number_text(entries) : "over 1e308";
  };
  const std::string& name = model.variables()[largest].name;
  throw TooLarge(std::string(format) + " would hold the gate of " + in_quotes(name) + ", with " +
                     std::to_string(parents_of(model, largest).size()) +
                     " parents, as a table of " + size(most) + " entries" +
                     (total > most ? " (" + size(total) + " with the other gates)" : "") +
                     "; the limit is " + number_text(kMostImpliedEntries) +
                     ". A .tnet file keeps gates as gates",
                 total, kMostImpliedEntries, {name});
}

std::span<const double> entries_of(const Model& model, int factor, std::vector<double>& storage) {
  if (!model.factors()[factor].gate) return model.factors()[factor].values;
  return storage = model.table(factor);
}

std::vector<ListedNode> list_nodes(const Model& model) {
  std::vector<ListedNode> nodes;
  nodes.reserve(model.variables().size() + model.utilities().size());
  for (int index = 0; index < std::ssize(model.variables()); ++index) {
    const auto& [name, states] = model.variables()[index];
    const NodeType type =
        is_decision(model.factors()[index]) ? NodeType::Decision : NodeType::Chance;
    nodes.push_back({name, type, index, states, parents_of(model, index), model.notes(name)});
    if (states.declared_on() < 0) continue;
    nodes.back().notes.properties.emplace_back(kOnProperty, states[states.declared_on()]);
  }
  for (int index = 0; index < std::ssize(model.utilities()); ++index) {
    const UtilityTable& utility = model.utilities()[index];
    nodes.push_back({utility.name, NodeType::Utility, index, States(1), utility.parents,
                     model.notes(utility.name)});
  }
  return nodes;
}

std::span<const double> entries_of(const Model& model, const ListedNode& node,
                                   std::vector<double>& storage) {
  if (node.type == NodeType::Utility) return model.utilities()[node.index].values;
  return entries_of(model, node.index, storage);
}

}  // namespace tallynet::formats
