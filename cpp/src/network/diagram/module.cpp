#include "network/diagram/module.hpp"

namespace tallynet::diagram {

Module::Module(const Circuit& whole, std::span<const Literal> roots, std::uint32_t own_gate,
               std::span<const char> independent, std::span<const Literal> signs,
               std::vector<Literal>& images) {
  std::vector<std::uint32_t> gates;
  walk(
      roots,
      [&](std::uint32_t node) {
        if (node == 0 || images[node] != kFalse) return std::span<const Literal>();
        images[node] = Circuit::event(variables.size()) ^ signs[node];  // For a gate, only a mark.
        if (node == own_gate || independent[node] == 0) return whole.arguments(node);
        variables.push_back(node);
        return std::span<const Literal>();
      },
      [&](std::uint32_t gate) { gates.push_back(gate); });

  circuit = Circuit(variables.size());
  const auto images_of = [&](std::span<const Literal> literals) {
    std::vector<Literal> found;
    found.reserve(literals.size());
    for (const Literal old : literals) found.push_back(images[node_of(old)] ^ sign_of(old));
    return found;
  };
  for (const std::uint32_t gate : gates) {
    images[gate] = circuit.all_of(images_of(whole.arguments(gate)));
  }
  circuit.outputs = images_of(roots);
  images[own_gate] = kFalse;  // It is still to become a variable of its parent.
}

}  // namespace tallynet::diagram
