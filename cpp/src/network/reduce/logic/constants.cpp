// Constants, copies and equal gates. Each can reveal more of the others further down, so one walk
// from the roots finds them all.
#include <functional>
#include <map>
#include <numeric>

#include "network/reduce/logic/gate_network.hpp"

namespace tallynet::engine {
namespace {

std::vector<int> each_state(int states) {
  std::vector<int> all(states);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class Folder {
 public:
  explicit Folder(std::vector<GateNode>& nodes)
      : nodes_(nodes), function_(nodes.size()), list_(nodes.size()) {}

  void visit(int variable) {
    GateNode& node = nodes_[variable];
    if (node.gate == nullptr) return;
    read_inputs_from_their_sources(node);
    if (node.parents.size() > 1 && node.is_deterministic() && copy_an_equal_gate(variable))
      read_inputs_from_their_sources(node);
    if (become_constant(node)) return;
    // An observed node stays its children's parent, since it then cuts them off from its own.
    if (node.parents.size() != 1 || node.role != Role::Free || !node.is_deterministic()) return;
    const int source_states = nodes_[node.parents[0]].states;
    for (int state = 0; source_states <= node.states && state < source_states; ++state) {
      const int row =
          node.combine(amount_of(node.gate->leak), amount_of(*node.gate->inputs[0], state));
      function_[variable].push_back(node.output().state(row));
    }
  }

 private:
  void read_inputs_from_their_sources(GateNode& node) {
    for (std::size_t i = 0; i < node.parents.size(); ++i)
      list_.add(node, node.parents[i], node.gate->inputs[i]);
    bool changed = false;
    int constant = 0;
    for (std::size_t i = 0; i < list_.parents.size(); ++i) {
      const int parent = list_.parents[i];
      const Contribution& input = *list_.inputs[i];
      if (const int known = nodes_[parent].known; known >= 0) {
        const Bounds brought = amount_bounds(input, known);
        if (brought.low != brought.high) continue;
        constant = node.combine(constant, brought.low);
        list_.take(i);
        changed = true;
      } else if (const std::vector<int>& function = function_[parent]; !function.empty()) {
        const int source = nodes_[parent].parents[0];
        if (!list_.accepts(source, input)) continue;
        const auto state_of = [&](int state) { return function[state]; };
        list_.add(node, source,
                  std::make_shared<const Contribution>(
                      remapped(*list_.take(i), nodes_[source].states, state_of, std::identity())));
        changed = true;
      }
    }
    list_.finish(node, changed);
    if (constant == 0) return;
    node.edit().leak =
        with_amounts(node.gate->leak, [&](int amount) { return node.combine(amount, constant); });
  }

  bool copy_an_equal_gate(int variable) {
    GateNode& node = nodes_[variable];
    std::vector<int> signature = tally_signature(node);
    signature.insert(signature.end(), {-1, node.states, amount_of(node.gate->leak)});
    signature.insert(signature.end(), node.gate->state_of_total.begin(),
                     node.gate->state_of_total.end());
    const auto [entry, is_first] = first_with_.try_emplace(std::move(signature), variable);
    if (is_first) return false;
    node.become({entry->second}, {.inputs = {exact_input(each_state(node.states))},
                                  .state_of_total = each_state(node.states)});
    return true;
  }

  static bool become_constant(GateNode& node) {
    const Output output = node.output();
    if (!output.is_function()) return false;
    const Bounds rows = node.rows();
    const int state = output.state(rows.low);
    for (int row = rows.low; row <= rows.high; ++row) {
      if (output.state(row) != state) return false;
    }
    if (!node.parents.empty()) node.become({}, {.state_of_total = {state}});
    if (node.known < 0) node.known = state;
    return true;
  }

  std::vector<GateNode>& nodes_;
  /// For a copy or a negation: its state for each state of its one parent. Otherwise empty.
  std::vector<std::vector<int>> function_;
  std::map<std::vector<int>, int> first_with_;  ///< By the signature of a whole gate.
  InputList list_;
};

}  // namespace

void fold_constants_and_copies(std::vector<GateNode>& nodes, std::span<const int> order) {
  Folder folder(nodes);
  for (const int variable : order) folder.visit(variable);
}

}  // namespace tallynet::engine
