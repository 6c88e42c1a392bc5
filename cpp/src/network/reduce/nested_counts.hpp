// If 3 of these 8 cells are known to be mines, then a count over the whole board need not look at
// them one by one: it can add 3. This finds such parents of the widest Sum gate.
#pragma once

#include <span>

#include "network/reduce/domains.hpp"

namespace tallynet::engine {

/// Fills in `live.nested`. Without this, the tally of a count over all variables would pass through
/// every table of the plan.
void find_nested_counts(const Structure& structure, const Domains& domains,
                        std::span<const Slack> slack, LiveFactors& live);

}  // namespace tallynet::engine
