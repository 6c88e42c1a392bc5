// Chooses the tables from which a plan's answers are taken.
#pragma once

#include "network/plan/plan.hpp"

namespace tallynet::engine {

/// Fills in the plan's readouts from its tree. A marginal is read from the smallest table that has
/// its axis.
void choose_readouts(Plan& plan);

}  // namespace tallynet::engine
