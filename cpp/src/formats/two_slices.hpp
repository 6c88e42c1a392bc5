// GeNIe's temporal networks as two-slice networks, and back.
//
// GeNIe gives a node one table for the first step and another for all later steps. A two-slice
// network has one table for each node, and a root that stands for each node that is remembered from
// the step before. Where the two tables differ, the node gets one more parent that tells which
// applies: "started before", the root for a node "started" that is always "yes".
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/file_node.hpp"
#include "tallynet/network.hpp"

namespace tallynet::formats {

/// The property of a root that names the node that it stands for.
constexpr std::string_view kPrevious = "previous";

/// A new root for a variable, with equal probabilities.
FileNode previous_root(const Variable& variable);

/// After the first step, `node` has the parents and the numbers of `placeholder`.
struct LaterDefinition {
  int node;
  int placeholder;
};

/// Folds each placeholder into its node, and removes it.
void join_steps(std::vector<FileNode>& nodes, const std::vector<LaterDefinition>& later);

struct LaterTable {
  int node;
  std::vector<int> remembered;  ///< The parents from the step before.
  std::vector<double> table;    ///< Axes: the first step's parents, `remembered`, and the node.
};

struct Steps {
  Network first;
  std::vector<bool> changes;  ///< By variable: whether it is on GeNIe's temporal plate.
  std::vector<LaterTable> later;
};

/// Nothing, unless the model's notes make it a two-slice network of chance nodes.
std::optional<Steps> split_steps(const Model& model);

}  // namespace tallynet::formats
