// Which variables can bear on which others, by the graph alone.
#pragma once

#include <span>
#include <vector>

#include "network/reduce/structure.hpp"

namespace tallynet::engine {

/// Flags the variables that a path from `sources` reaches in a moral graph: that of the sources,
/// the variables whose role is not Free, and their ancestors. A path ends at a Fixed variable.
std::vector<char> connected_to(const Structure& structure, std::span<const int> sources,
                               std::span<const Role> roles);

}  // namespace tallynet::engine
