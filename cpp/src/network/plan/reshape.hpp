// Makes one join tree from another by changing which node is whose child.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "network/plan/join_tree.hpp"

namespace tallynet::engine {

/// Of one node; both are -1 unless it is a join.
using Children = std::array<int, 2>;

std::vector<Children> children_of(const JoinTree& tree);

/// Builds the tree that has the nodes of `like`, connected as `children` says. An axis flagged in
/// `cut` counts as having one state.
JoinTree rebuild(const JoinTree& like, std::span<const Children> children,
                 std::span<const char> cut);

/// The same joins, with another set of axes cut.
JoinTree with_cut(const JoinTree& tree, std::span<const char> cut);

}  // namespace tallynet::engine
