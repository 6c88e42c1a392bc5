// A network that a query builds for its own use, from a model and a few more nodes.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tallynet/network.hpp"

namespace tallynet::engine {

/// The model's variables keep their indices, and their factors too if it is Bayesian.
class ScratchNetwork {
 public:
  explicit ScratchNetwork(const Model& model) {
    for (const Variable& variable : model.variables()) {
      nodes.push_back({variable.name, variable.states});
      if (!model.is_bayesian())
        make_root(size() - 1, std::vector<double>(variable.states.size(), 1));
      if (variable.name.size() >= prefix_.size()) prefix_.resize(variable.name.size() + 1, '#');
    }
    for (int f = 0; f < std::ssize(model.factors()); ++f) {
      const Factor& factor = model.factors()[f];
      if (!model.is_bayesian()) {
        add(1, factor.scope, factor.values);
        continue;
      }
      nodes[f].parents.assign(factor.scope.begin(), factor.scope.end() - 1);
      nodes[f].table = factor.values;
      nodes[f].gate = factor.gate;
    }
  }

  /// A node with one state is a plain factor over its parents.
  int add(int states, std::vector<int> parents, std::vector<double> table,
          std::shared_ptr<const Gate> gate = nullptr) {
    nodes.push_back({prefix_ + std::to_string(size()), States(states), std::move(parents),
                     std::move(table), std::move(gate)});
    return size() - 1;
  }
  /// A factor whose numbers `set_parameters` will give. It starts with rows that do not sum to 1,
  /// which keeps it from being dropped as barren, and lets it take any numbers later.
  int add_weights(std::vector<int> parents) {
    std::size_t entries = 1;
    for (const int parent : parents) entries *= nodes[parent].states.size();
    return add(1, std::move(parents), std::vector<double>(entries, 2));
  }
  void make_root(int variable, std::vector<double> table) {
    Node& node = nodes[variable];
    node = {std::move(node.name), std::move(node.states), {}, std::move(table)};
  }
  /// The same, as a root of weights like those of `add_weights`.
  void make_weights(int variable) {
    make_root(variable, std::vector<double>(nodes[variable].states.size(), 2));
  }

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] Network build() const { return Network(nodes, Rows::Keep); }

  std::vector<Node> nodes;

 private:
  std::string prefix_;  ///< Longer than any name of the model's.
};

}  // namespace tallynet::engine
