// Some targets make a query far harder than its evidence does: a barren one, with no evidence below
// it, adds its table to the tree, and a link of a chain keeps the chain from being folded. They are
// asked for a few at a time instead.
#pragma once

#include <optional>
#include <vector>

#include "network/query/query.hpp"

namespace tallynet::engine {

/// Targets that are to be a query of their own.
struct Group {
  std::vector<int> targets;          ///< In order.
  std::optional<TreeSearch> search;  ///< Unless too many were held. It may have more targets.
};

struct Partition {
  TreeSearch first;  ///< Gives P(evidence) and the targets that are in no group.
  std::vector<Group> groups;
  std::optional<PlanSet::Part> predictions;  ///< For targets that need no group.
  double cost = 0;                           ///< Of planning and running them all, roughly.
};

/// Halves such targets again and again, for as long as the halves cost less than the whole.
/// `all` is the tree for all targets together. A group whose cliques would total over `limit`
/// counts as hopeless.
Partition partition_targets(Query& query, const Request& request, TreeSearch all, double limit);

/// What one run may cost once the tree has been annealed.
double hoped_for_cost(const TreeSearch& search);

}  // namespace tallynet::engine
