#include "learning/graph_search.hpp"

#include <cstdint>
#include <memory>
#include <utility>

#include "learning/noisy_or_search.hpp"
#include "learning/order_search.hpp"
#include "network/model/lower.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::learning {
namespace {

/// A noisy-OR costs far more to score than a table, so gates are sought only between searches of
/// the orders: among the nodes that come earlier or, before there is a good order, among all.
void offer_gates(const GraphSearch& job, const CompleteRows& rows, const OrderSearch& search,
                 bool earlier_only, Families& families) {
  std::vector<std::vector<Family>> found(2 * job.variables.size());
  job.context.parallel_for(found.size(), [&](std::size_t task, int /*worker*/) {
    const auto node = static_cast<int>(task / 2);
    const auto on = static_cast<int>(task % 2);
    const States& states = job.variables[node].states;
    if (states.size() != 2 || states.on_state() == 1 - on) return;
    VariableSet candidates;
    for (int parent = 0; parent < rows.variables(); ++parent) {
      if (job.rules.allows(parent, node) && (!earlier_only || search.precedes(parent, node))) {
        candidates.push_back(parent);
      }
    }
    found[task] =
        search_noisy_or(rows, job.rules, node, on, candidates, search.family(node), job.deadline);
  });
  for (std::size_t task = 0; task < found.size(); ++task) {
    for (Family& family : found[task])
      families.offer(static_cast<int>(task / 2), std::move(family));
  }
}

std::shared_ptr<const Gate> gate_of(const std::vector<Variable>& variables, const Family& family) {
  const FittedNoisyOr& fitted = family.gate;
  Gate gate{GateKind::NoisyOr, Combine::Max};
  for (std::size_t i = 0; i < family.parents.size(); ++i) {
    add_binary_input(gate, variables[family.parents[i]].states.size(), fitted.counted[i],
                     {1 - fitted.links[i], fitted.links[i]}, {1, 0});
  }
  gate.leak = {{0, 1}, {1 - fitted.leak, fitted.leak}};
  gate.state_of_total = {1 - fitted.on, fitted.on};
  return std::make_shared<const Gate>(std::move(gate));
}

}  // namespace

Graph GraphSearch::run(const CompleteRows& rows, const Graph& start, double effort,
                       Random random) const {
  constexpr double kPerturbationsForANode = 10;
  constexpr double kLeastGainOfGates = 1e-2;
  Families families(rows, rules, options, context);
  for (int node = 0; node < rows.variables(); ++node) {
    families.offer_table(node, start.families[node].parents);
  }
  OrderSearch search(families, start.order, random, deadline, context);
  const double patience = effort * kPerturbationsForANode * rows.variables();
  if (options.gates) offer_gates(*this, rows, search, false, families);
  search.run(patience);
  for (bool gaining = options.gates; gaining;) {
    const double before = search.score();
    offer_gates(*this, rows, search, true, families);
    search.run(0);
    gaining = search.score() > before + kLeastGainOfGates;
    if (gaining) search.run(patience);
  }
  Graph graph{search.order(), {}, search.score()};
  for (int node = 0; node < rows.variables(); ++node) graph.families.push_back(search.family(node));
  return graph;
}

Network network_of(const std::vector<Variable>& variables, const Graph& graph) {
  std::vector<Node> nodes;
  nodes.reserve(variables.size());
  for (const Family& family : graph.families) {
    const Variable& variable = variables[nodes.size()];
    Node node{variable.name, variable.states, family.parents};
    if (family.is_gate()) {
      node.gate = gate_of(variables, family);
      if (node.states.on_state() < 0) node.states = node.states.with_on(family.gate.on);
    } else {
      std::size_t entries = variable.states.size();
      for (const int parent : family.parents) entries *= variables[parent].states.size();
      node.table.assign(entries, 1.0 / variable.states.size());
    }
    nodes.push_back(std::move(node));
  }
  return Network(std::move(nodes));
}

Fit count_tables(const Network& network, const CompleteRows& rows, double prior) {
  ParameterRules rules{prior};
  TrainingData data{static_cast<double>(rows.count),
                    std::vector<double>(parameter_values(network).size())};
  const std::vector<ParameterBlock> blocks = parameter_blocks(network);
  std::vector<std::uint32_t> entries;
  for (int at = 0; at < std::ssize(blocks); ++at) {
    const Factor& factor = network.factors()[blocks[at].factor];
    if (factor.gate) {
      rules.fixed.push_back(at);
      continue;
    }
    rows.find_cells(factor.scope, entries);
    for (const std::uint32_t entry : entries) ++data.counts[blocks[at].offset + entry];
  }
  return fit(Maximiser(network, rules), data);
}

}  // namespace tallynet::learning
