// Decides between plans made for one case's evidence and plans that serve other cases too.
#pragma once

#include <memory>

#include "network/query/query.hpp"

namespace tallynet::engine {

/// The plans for this very request, from the cache if they are there. Counts `uses` more uses.
std::shared_ptr<const PlanSet> exact_plans(Query& query, const Request& request, double uses);

/// Plans for a request with Observed and Soft variables, or null if a run of them would cost more
/// than `rival_cost`. With a rival cost of 0 it only looks in the cache.
std::shared_ptr<const PlanSet> general_plans(Query& query, const Request& request, double uses,
                                             double rival_cost);

/// For one run. Once the same variables have been observed before, their states are left to the
/// run; once several sets have been, so is the choice of variables.
std::shared_ptr<const PlanSet> choose_plans(Query& query, const Request& request);

}  // namespace tallynet::engine
