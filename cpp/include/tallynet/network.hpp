// Bayesian and Markov networks, validated as they are built. Faults throw ModelError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tallynet/model.hpp"
#include "tallynet/nodes.hpp"
#include "tallynet/potential.hpp"

namespace tallynet {

/// A variable with its distribution: a table or a gate.
struct Node {
  std::string name;
  States states;
  std::vector<int> parents;
  std::vector<double> table;  ///< Axes: the parents in order, then the node.
  std::shared_ptr<const Gate> gate;
};

/// What to do with table rows that do not sum to 1.
enum class Rows : std::uint8_t {
  Check,  ///< Normalise a row within 0.02 of 1, and refuse any other.
  Keep    ///< Take the numbers as they are, as UAI files need.
};

class Network : public Model {
 public:
  Network();
  /// Nodes in any order, which is kept: a parent may come after its child. Refuses a cycle.
  explicit Network(std::vector<Node> nodes, Rows rows = Rows::Check);
  /// A Bayesian model as a network that can grow. Refuses a Markov network.
  explicit Network(Model model);

  /// Adds a node whose parents exist, and returns its index. A refused node changes nothing.
  /// Room for one more element in `node.parents` saves an allocation.
  int add(Node node);
  /// Adds a node of any kind in nodes.hpp: `net.add("outage", AtLeast{2, {"a", "b", "c"}})`.
  /// The states are "0", "1", ... unless they are named here.
  int add(std::string name, NodeKind kind, std::vector<std::string> states = {});
  /// Makes room for this many nodes in all.
  void reserve(std::size_t nodes);

  /// Puts a gate over the same parents in the place of a variable's table or gate.
  void set_gate(int variable, std::shared_ptr<const Gate> gate);

  /// Pearl's do: a network in which each named variable has lost its parents and is certain to be
  /// in the state named beside it. An unknown name throws EvidenceError.
  [[nodiscard]] Network intervene(
      const std::vector<std::pair<std::string, std::string>>& settings) const;
};

class MarkovNetwork : public Model {
 public:
  /// Dense factors over the variables; a variable need not be in any factor.
  MarkovNetwork(std::vector<Variable> variables, std::vector<Factor> factors);
  /// The product of the potentials. Variables come in the order of first mention.
  explicit MarkovNetwork(const std::vector<Potential>& potentials);
};

}  // namespace tallynet
