#include "network/diagram/bdd.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "network/diagram/builder.hpp"
#include "network/diagram/module.hpp"
#include "network/diagram/simplify.hpp"

namespace tallynet::diagram {
namespace {

/// Copies a builder's nodes to the end of the diagram, by level, and returns its outputs there.
std::vector<Literal> append(Bdd& bdd, const Builder& builder) {
  const NodeTable& table = builder.table;
  const std::uint32_t floor = bdd.levels.size() - 1;
  std::vector<std::uint32_t> next(builder.events.size() + 1);
  for (std::uint32_t at = 1; at < table.size(); ++at) ++next[table[literal_of(at)].level];
  for (std::size_t level = 1; level < next.size(); ++level) {
    const std::uint32_t start = bdd.levels.back().end;
    bdd.levels.push_back({.end = start + std::exchange(next[level], start)});
  }
  bdd.nodes.resize(bdd.levels.back().end);

  std::vector<std::uint32_t> places(table.size());
  const auto moved = [&](Literal edge) {
    return literal_of(places[node_of(edge)]) | sign_of(edge);
  };
  for (std::uint32_t at = 1; at < table.size(); ++at) {
    const Node node = table[literal_of(at)];
    places[at] = next[node.level]++;
    bdd.nodes[places[at]] = {floor + node.level, moved(node.low), moved(node.high)};
  }
  std::vector<Literal> outputs = builder.outputs;
  for (Literal& output : outputs) output = moved(output);
  bdd.modules.push_back({floor, static_cast<std::uint32_t>(bdd.levels.size() - 1), outputs[0]});
  return outputs;
}

}  // namespace

Bdd::Bdd(Circuit circuit, Effort& effort)
    : events(circuit.events()), monotone(circuit.is_monotone()) {
  circuit = simplify(std::move(circuit));
  const std::vector<std::uint32_t> uses = circuit.uses();
  const std::vector<char> independent = independent_nodes(circuit);
  std::vector<Literal> images(circuit.size());
  std::vector<int> module_of(circuit.size(), -1);
  std::vector<Literal> signs(circuit.size());  // Whether a module's gate is its root negated.

  const auto add_module = [&](std::span<const Literal> roots, std::uint32_t own_gate) {
    const Module module(circuit, roots, own_gate, independent, signs, images);
    if (module.variables.size() > kMostLevels) throw OutOfSteps{};
    depth = std::max<std::uint32_t>(depth, module.variables.size());
    const std::unique_ptr<Builder> builder = build_module(module.circuit, effort);
    effort.take(static_cast<double>(builder->table.size()) * sizeof(Node));
    outputs = append(*this, *builder);
    auto level = levels.rbegin();
    for (const std::uint32_t event : builder->events) {
      const std::uint32_t node = module.variables[event - 1];
      level->module = module_of[node];
      (level++)->event = circuit.is_gate(node) ? -1 : static_cast<int>(node) - 1;
    }
  };
  for (std::uint32_t gate = events + 1; gate < circuit.size(); ++gate) {
    if (uses[gate] == 0 || independent[gate] == 0) continue;
    const Literal root = literal_of(gate);
    add_module({&root, 1}, gate);
    module_of[gate] = static_cast<int>(modules.size()) - 1;
    signs[gate] = sign_of(outputs[0]);
    modules.back().root ^= signs[gate];
  }
  add_module(circuit.outputs, 0);
}

}  // namespace tallynet::diagram
