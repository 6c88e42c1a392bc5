// Which variables can bear on which others, by the graph alone.
#pragma once

#include <span>
#include <vector>

#include "network/reduce/structure.hpp"

namespace tallynet::engine {

/// Flags the variables that a path from `sources` reaches in the moral graph of the ancestors of
/// the sources and of all that have a role other than Free. A path ends at a Fixed variable.
std::vector<char> connected_to(const Structure& structure, std::span<const int> sources,
                               std::span<const Role> roles);

}  // namespace tallynet::engine
