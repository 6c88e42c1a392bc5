// Rewrites a Bayesian network's logic into a form that is easier to plan, and has the same answers
// for one request. The rewrites rest on zeros, so they do not serve derivatives.
#pragma once

#include <memory>
#include <vector>

#include "network/reduce/stand_in.hpp"

namespace tallynet::engine {

/// Null if there is nothing to rewrite.
std::unique_ptr<StandIn> simplify(const Structure& structure, const Request& request);

/// The targets that are links of a chain, and would be folded into a gate if they were not targets.
std::vector<int> targets_inside_chains(const Structure& structure, const Request& request);

}  // namespace tallynet::engine
