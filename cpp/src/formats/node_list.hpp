// Builds a network from nodes that Python hands over one by one, in any order, as it reads XMLBIF,
// XDSL or the model of another package.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/entry_order.hpp"
#include "formats/file_node.hpp"
#include "formats/two_slices.hpp"
#include "tallynet/formats.hpp"

namespace tallynet::formats {

/// Faults throw ModelError; the caller knows the file and the line. Arguments are in the file's
/// order of states.
class NodeList {
 public:
  /// With `weights`, the rows of a table need not sum to 1.
  explicit NodeList(bool weights = false) : weights_(weights) {}

  /// Adds a node and returns its number. With `reversed`, the file lists its states backwards.
  int declare(std::string name, NodeType type, std::vector<std::string> states, bool reversed);
  /// The notes of a node, or for -1 those of the network.
  Notes& notes(int node) { return node < 0 ? network_notes_ : nodes_.at(node).notes; }

  /// The node varies fastest, then its last parent. A decision has no entries.
  void set_table(int node, std::vector<int> parents, std::vector<double> entries);
  /// The same from text. `order` is Unstated only for a file that bears pyAgrum's marks.
  void parse_table(int node, std::vector<int> parents, std::string_view entries, EntryOrder order);
  void parse_utility(int node, std::vector<int> parents, std::string_view values, double weight);
  /// `results` holds the node's state for each joint state of the parents.
  void set_deterministic(int node, std::vector<int> parents, std::vector<int> results);
  /// `strengths` lists each parent's states in the order of its rows; the leak's row comes last.
  /// The node's states run from the strongest down.
  void set_noisy_max(int node, std::vector<int> parents, std::string_view strengths,
                     std::string_view rows);

  // In a temporal file, the calls above define the first step.

  /// The root that stands for a node at the step before. It is added if need be.
  int previous(int node);
  /// Adds a placeholder, and returns its number. The table that the calls above give it becomes
  /// that of `node` at every step after the first.
  int later(int node);
  /// Makes a node keep its state from one step to the next.
  void hold(int node);

  Network finish();

 private:
  /// Gives a node its parents, and returns their axes.
  std::vector<Axis> connect(int node, std::vector<int> parents);
  void count_implied(int node, double entries);
  void check_count(int node, const char* what, std::size_t found, double needed) const;

  bool weights_;
  std::vector<FileNode> nodes_;
  Notes network_notes_;
  std::unordered_map<std::string, int> previous_;  ///< The root for each node's name.
  std::vector<LaterDefinition> later_;
  std::vector<Axis> axes_;
  double implied_ = 0;  ///< The entries that deterministic nodes have needed.
};

}  // namespace tallynet::formats
