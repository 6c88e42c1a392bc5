// The second stage: from a model and a request to leaves. It reads structure and zeros only, and
// leaves all products that could underflow to the plan.
#pragma once

#include "network/reduce/problem.hpp"
#include "network/reduce/structure.hpp"
#include "support/budget.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

/// Throws ImpossibleEvidence if the zeros alone rule the evidence out.
Problem reduce(const Structure& structure, const Request& request, const Budget& budget,
               Context& context);

}  // namespace tallynet::engine
