// The one walk over a network that takes parents before their children.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tallynet/model.hpp"

namespace tallynet {

using ParentsOf = std::function<std::span<const int>(int)>;

/// The nodes of `starts` and all their ancestors, out of `count` nodes. They keep the order of
/// `starts`, except that a node's ancestors are moved in front of it. An arc that closes a cycle is
/// ignored, unless on_cycle(nodes) throws; each of those nodes is a child of the next.
std::vector<int> parents_first(std::size_t count, std::span<const int> starts,
                               const ParentsOf& parents,
                               const std::function<void(std::span<const int>)>& on_cycle = {});

/// The same for the variables from `first` to before `last`. A cycle throws ModelError, which lists
/// it.
std::vector<int> parents_first(const std::vector<Variable>& variables, int first, int last,
                               const ParentsOf& parents);

}  // namespace tallynet
