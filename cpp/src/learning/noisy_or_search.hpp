// Finds the causes of one node as a noisy-OR, by adding and dropping them while BIC rises.
#pragma once

#include <vector>

#include "learning/deadline.hpp"
#include "learning/families.hpp"

namespace tallynet::learning {

/// Every family that was fitted on the way. `on` is the node's state when a cause fires, and the
/// parents come from `candidates` and the required ones. If `current` is such a gate, the search
/// starts from it.
std::vector<Family> search_noisy_or(const CompleteRows& rows, const ArcRules& rules, int node,
                                    int on, const VariableSet& candidates, const Family& current,
                                    const Deadline& deadline);

}  // namespace tallynet::learning
