// The posteriors of many unobserved noisy-ORs, such as all the findings that a patient was not
// tested for, from one first pass over the evidence.
//
// Such a gate is off only if none of its inputs fires. So each table on the paths from its parents
// to the root is split in two: the part in which no input has fired yet, and the part in which one
// has. All other tables are used as the first pass left them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "network/query/query.hpp"
#include "network/reduce/excerpt.hpp"

namespace tallynet::engine {

/// Takes out of `sinks`, which are barren, the gates that can be answered in this way, and plans
/// for them. Empty, with nothing taken, if they are too few or the evidence's plan is too large.
std::optional<PlanSet::Part> plan_predictions(Query& query, const Request& request,
                                              const Excerpts& excerpts, std::vector<int>& sinks);

/// Writes each predicted gate's marginal to out[gate]. False if a number left a double's range.
bool predict(Query& query, const PlanSet::Part& part, const Case& evidence,
             std::span<double* const> out);

}  // namespace tallynet::engine
