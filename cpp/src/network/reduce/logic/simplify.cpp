#include "network/reduce/logic/simplify.hpp"

#include <algorithm>
#include <utility>

#include "network/reduce/logic/gate_network.hpp"

namespace tallynet::engine {
namespace {

/// The state of a root that has only one possible, or -1.
int certain_state(const FactorView& factor) {
  const std::span<const double> prior = factor.values;
  if (factor.scope.size() != 1 || std::ranges::count(prior, 0.0) != std::ssize(prior) - 1)
    return -1;
  return static_cast<int>(std::ranges::max_element(prior) - prior.begin());
}

/// Marks the nodes that are not barren, and counts their children.
void find_what_matters(std::vector<GateNode>& nodes, const Structure& structure) {
  std::vector<int> pending;
  for (int v = 0; v < std::ssize(nodes); ++v) {
    GateNode& node = nodes[v];
    node.children = 0;
    node.matters =
        node.is_target || node.role != Role::Free || !structure.factors[node.original].normalised;
    if (node.matters) pending.push_back(v);
  }
  for (std::size_t i = 0; i < pending.size(); ++i) {
    for (const int parent : nodes[pending[i]].parents) {
      ++nodes[parent].children;
      if (!std::exchange(nodes[parent].matters, true)) pending.push_back(parent);
    }
  }
}

struct Rewritten {
  std::vector<GateNode> nodes;  ///< The structure's variables, and then any new ones.
  std::vector<int> folded;
};

Rewritten rewrite(const Structure& structure, const Request& request, bool folds_targets) {
  const std::vector<int> order =
      structure.parents_first(structure.relevant_factors(request.roles, request.targets));
  std::vector<GateNode> nodes(structure.variable_count());
  for (int v = 0; v < std::ssize(nodes); ++v) nodes[v].original = v;
  for (const int v : order) {
    const FactorView& factor = structure.factors[v];
    GateNode& node = nodes[v];
    node.states = structure.states(v);
    node.role = request.roles[v];
    node.known = node.role == Role::Fixed ? request.states[v] : certain_state(factor);
    node.parents.assign(structure.parents(v).begin(), structure.parents(v).end());
    node.gate = factor.gate != nullptr ? factor.gate : structure.gate_in_table(v);
  }
  for (const int target : request.targets) nodes[target].is_target = true;

  fold_constants_and_copies(nodes, order);
  find_what_matters(nodes, structure);
  share_tallies(nodes);
  find_what_matters(nodes, structure);
  std::vector<int> folded = fold_chains(nodes, order, folds_targets);
  return {std::move(nodes), std::move(folded)};
}

}  // namespace

std::unique_ptr<StandIn> simplify(const Structure& structure, const Request& request) {
  std::vector<GateNode> nodes = rewrite(structure, request, false).nodes;
  if (std::ranges::none_of(nodes, [](const GateNode& node) { return node.rewritten != nullptr; }))
    return nullptr;
  find_what_matters(nodes, structure);

  auto simpler = std::make_unique<StandIn>(structure, request);
  std::vector<int> place(nodes.size(), -1);
  for (int v = 0; v < std::ssize(nodes); ++v) {
    GateNode& node = nodes[v];
    if (node.rewritten) simpler->pinned.push_back(node.original);
    if (!node.matters) continue;
    FactorView factor = structure.factors[node.original];
    if (node.rewritten) {
      node.parents.push_back(v);
      factor = {.scope = node.parents, .gate = node.gate, .normalised = true};
      simpler->own_gates.push_back(node.rewritten);
    }
    const int state = node.role == Role::Fixed ? request.states[v] : -1;
    place[v] = simpler->add(node.original, node.states, factor, node.role, state);
  }
  simpler->finish(place);

  std::vector<int>& targets = simpler->request.targets;
  for (const int target : request.targets) targets.push_back(place[target]);
  simpler->asked_targets = targets.size();
  // A shared tally of maximised parents has one possible state, so its sum is its maximum. Summing
  // it first would join all those parents in one table.
  for (int v = structure.variable_count(); request.flags.maximises && v < std::ssize(nodes); ++v) {
    const auto is_settled = [&](int p) { return p == v || nodes[p].is_target; };
    if (nodes[v].matters && std::ranges::all_of(nodes[v].parents, is_settled))
      targets.push_back(place[v]);
  }
  return simpler;
}

std::vector<int> targets_inside_chains(const Structure& structure, const Request& request) {
  auto [nodes, folded] = rewrite(structure, request, true);
  std::vector<int> targets;
  for (const int variable : folded) {
    if (nodes[variable].is_target) targets.push_back(variable);
  }
  return targets;
}

}  // namespace tallynet::engine
