// Checks a dynamic network, and unrolls it.
#include "tallynet/dynamic.hpp"

#include <algorithm>
#include <string>

#include "network/model/checks.hpp"
#include "network/model/messages.hpp"
#include "support/budget.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

Dynamic::Dynamic(Network step, std::vector<std::pair<int, int>> previous)
    : step_(std::move(step)), previous_(std::move(previous)) {
  const std::vector<Variable>& variables = step_.variables();
  std::vector<int> roots;
  std::vector<int> linked;
  for (const auto& [root, variable] : previous_) {
    roots.push_back(root);
    linked.push_back(variable);
  }
  for (const std::vector<int>* side : {&roots, &linked}) {
    if (const std::string fault = scope_fault(*side, variables); !fault.empty())
      throw ModelError("among the variables that link two steps, " + fault);
  }
  for (const auto& [root, variable] : previous_) {
    const std::string pair = in_quotes(variables[root].name) + " stands for the last state of " +
                             in_quotes(variables[variable].name);
    if (step_.factors()[root].scope.size() > 1 || step_.factors()[root].gate)
      throw ModelError(pair + ", so it must be a table with no parents");
    if (!variables[root].states.same_names(variables[variable].states))
      throw ModelError(pair + ", so it needs the same states in the same order");
  }
  if (const double states = joint_states(roots, variables); states > kMostStates) {
    refuse_size("the variables that link two steps have", states, "joint states", kMostStates);
  }
}

Dynamic::Unrolled Dynamic::unroll(std::size_t steps) const {
  constexpr double kBytesPerNode = 400;
  const std::size_t count = step_.variables().size();
  double bytes = kBytesPerNode * static_cast<double>(count + step_.utilities().size() + 1);
  for (const Factor& factor : step_.factors()) bytes += sizeof(double) * factor.values.size();
  for (const UtilityTable& utility : step_.utilities())
    bytes += sizeof(double) * utility.values.size();
  bytes *= static_cast<double>(steps);
  if (const Budget machine(0); !machine.allows(bytes))
    machine.refuse("unrolling " + std::to_string(steps) + " steps", bytes, {});

  std::vector<int> stands_for(count, -1);
  for (const auto& [root, variable] : previous_) stands_for[root] = variable;
  std::vector<int> place(steps * count);
  const auto name_at = [](const std::string& name, std::size_t t) {
    return name + "[" + std::to_string(t) + "]";
  };
  std::vector<Node> nodes;
  for (std::size_t t = 0; t < steps; ++t) {
    int* const own = place.data() + t * count;
    const auto is_new = [&](std::size_t v) { return t == 0 || stands_for[v] < 0; };
    auto next = static_cast<int>(nodes.size());
    for (std::size_t v = 0; v < count; ++v)
      own[v] = is_new(v) ? next++ : (own - count)[stands_for[v]];
    for (std::size_t v = 0; v < count; ++v) {
      if (!is_new(v)) continue;
      const Variable& variable = step_.variables()[v];
      const Factor& factor = step_.factors()[v];
      Node& node = nodes.emplace_back(Node{name_at(variable.name, t),
                                           variable.states,
                                           {},
                                           factor.values,
                                           factor.gate,
                                           factor.bernoulli});
      for (const int parent : parents_of(factor)) node.parents.push_back(own[parent]);
    }
  }
  Network whole(std::move(nodes), Rows::Keep);
  for (std::size_t t = 0; t < steps; ++t) {
    for (const UtilityTable& utility : step_.utilities()) {
      std::vector<int> parents = utility.parents;
      for (int& parent : parents) parent = place[t * count + parent];
      whole.add(name_at(utility.name, t),
                Utility{utility.values, names_of(parents, whole.variables())});
    }
  }
  return {std::move(whole), std::move(place)};
}

}  // namespace tallynet
