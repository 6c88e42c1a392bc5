// "At least 10" and "at least 20" of the same parents would each need a tally axis, and the tables
// between them the product of both. One new node that says "under 10", "10 to 19" or "20 or more"
// needs one axis, and both gates follow from it.
#include <map>

#include "network/reduce/logic/gate_network.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kFewestParents = 3;

/// Whether the node can tell two totals of its inputs apart.
bool tells_apart(const GateNode& node, int a, int b) {
  const Output output = node.output();
  bool apart = false;
  node.gate->leak.for_each_amount(0, [&](int leak, double /*probability*/) {
    const int row_a = node.combine(a, leak);
    const int row_b = node.combine(b, leak);
    apart = apart ||
            (output.is_function() ? output.state(row_a) != output.state(row_b) : row_a != row_b);
  });
  return apart;
}

void share(std::vector<GateNode>& nodes, const std::vector<int>& members) {
  const GateNode& first = nodes[members.front()];
  Gate gate{.combine = first.gate->combine, .inputs = first.gate->inputs, .state_of_total = {0}};
  int last_total = 0;
  for (const int member : members) last_total = std::max(last_total, nodes[member].rows().high);
  std::vector<int> least_total_of_state{0};
  for (int total = 1; total <= last_total; ++total) {
    const auto needs_new_state = [&](int m) { return tells_apart(nodes[m], total - 1, total); };
    if (std::ranges::any_of(members, needs_new_state)) least_total_of_state.push_back(total);
    gate.state_of_total.push_back(static_cast<int>(least_total_of_state.size()) - 1);
  }
  GateNode shared{first.original, static_cast<int>(least_total_of_state.size())};
  shared.become(first.parents, std::move(gate));
  const Input input = exact_input(std::move(least_total_of_state));
  for (const int member : members) {
    nodes[member].parents = {static_cast<int>(nodes.size())};
    nodes[member].edit().inputs = {input};
  }
  nodes.push_back(std::move(shared));
}

}  // namespace

void share_tallies(std::vector<GateNode>& nodes) {
  std::map<std::vector<int>, std::vector<int>> members_by_signature;
  for (int v = 0; v < std::ssize(nodes); ++v) {
    const GateNode& node = nodes[v];
    if (node.matters && node.gate != nullptr && node.parents.size() >= kFewestParents &&
        node.has_exact_inputs()) {
      members_by_signature[tally_signature(node)].push_back(v);
    }
  }
  for (const auto& [signature, members] : members_by_signature) {
    if (members.size() > 1) share(nodes, members);
  }
}

}  // namespace tallynet::engine
