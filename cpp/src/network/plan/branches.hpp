// Cuts a join tree into branches that threads can run side by side, below a trunk that they cannot.
#pragma once

#include <span>
#include <vector>

#include "network/plan/join_tree.hpp"

namespace tallynet::engine {

/// The roots of a few subtrees, which one thread runs in turn.
using Branch = std::vector<int>;

/// The time of each node's steps in a plan that is not compiled, over both passes.
std::vector<double> node_costs(const JoinTree& tree);

/// A good tree often has its costly joins in one long chain, where each waits for the last. The
/// same joins can be taken from both ends at once, so this moves the root to the middle.
void centre_root(JoinTree& tree);

/// For a tree with one root. `costs` has each node's own cost. Gives the costliest branch first, or
/// none where two threads would do as well by sharing each large step.
std::vector<Branch> find_branches(const JoinTree& tree, std::span<const double> costs);

}  // namespace tallynet::engine
