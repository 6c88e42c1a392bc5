// Rewrites a circuit so that its decision diagram is cheaper to build.
#pragma once

#include <vector>

#include "network/diagram/circuit.hpp"

namespace tallynet::diagram {

/// The same outputs over the same events, with as much as possible inside modules.
Circuit simplify(Circuit circuit);

/// Marks the events, and the modules: gates that alone lead to everything below them. A module is
/// independent of the rest, so it gets a diagram of its own and is one variable in its parent's.
/// The method is that of Dutuit and Rauzy (1996).
std::vector<char> independent_nodes(const Circuit& circuit);

}  // namespace tallynet::diagram
