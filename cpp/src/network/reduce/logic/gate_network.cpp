#include "network/reduce/logic/gate_network.hpp"

#include <numeric>
#include <utility>

namespace tallynet::engine {

Bounds GateNode::rows() const {
  const Bounds leak = amount_bounds(gate->leak, 0);
  Bounds totals{combine(leak.low, 0), combine(leak.high, 0)};
  for (const Input& input : gate->inputs) {
    Bounds own;
    for (int state = 0; state < input->states(); ++state) own.widen(amount_bounds(*input, state));
    totals = {combine(totals.low, own.low), combine(totals.high, own.high)};
  }
  return totals;
}

void InputList::add(const GateNode& node, int parent, Input input) {
  if (position_[parent] < 0) {
    position_[parent] = static_cast<int>(parents.size());
    parents.push_back(parent);
    inputs.push_back(std::move(input));
    return;
  }
  Input& first = inputs[position_[parent]];
  std::vector<int> amounts(input->states());
  for (int state = 0; state < input->states(); ++state)
    amounts[state] = node.combine(amount_of(*first, state), amount_of(*input, state));
  first = exact_input(std::move(amounts));
}

Input InputList::take(std::size_t position) {
  position_[std::exchange(parents[position], -1)] = -1;
  return std::exchange(inputs[position], nullptr);
}

void InputList::finish(GateNode& node, bool changed) {
  std::erase(parents, -1);
  std::erase(inputs, nullptr);
  for (const int parent : parents) position_[parent] = -1;
  if (changed) {
    node.parents = parents;
    node.edit().inputs = inputs;
  }
  parents.clear();
  inputs.clear();
}

std::vector<int> tally_signature(const GateNode& node) {
  std::vector<int> by_parent(node.parents.size());
  std::iota(by_parent.begin(), by_parent.end(), 0);
  std::ranges::sort(by_parent, {}, [&](int i) { return node.parents[i]; });
  std::vector<int> signature{static_cast<int>(node.gate->combine)};
  for (const int i : by_parent) {
    const Contribution& input = *node.gate->inputs[i];
    signature.push_back(node.parents[i]);
    for (int state = 0; state < input.states(); ++state)
      signature.push_back(amount_of(input, state));
  }
  return signature;
}

}  // namespace tallynet::engine
