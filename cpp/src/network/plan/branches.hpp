// Cuts a join tree into branches that threads can run side by side, below a trunk that they cannot.
#pragma once

#include <span>
#include <vector>

#include "network/plan/join_tree.hpp"

namespace tallynet::engine {

/// The roots of a few subtrees, which one thread runs in turn.
using Branch = std::vector<int>;

/// `costs` has each node's own cost. Gives the costliest branch first, or none where two threads
/// would do as well by sharing each large step.
std::vector<Branch> find_branches(const JoinTree& tree, std::span<const double> costs);

}  // namespace tallynet::engine
