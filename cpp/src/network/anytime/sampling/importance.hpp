// Importance sampling of the variables that one block holds, with the block summed exactly. Where
// they are few, that weighs the modes far more accurately than annealing does.
#pragma once

#include "network/anytime/blocks/block_solver.hpp"
#include "network/anytime/deadline.hpp"
#include "network/anytime/sampling/population.hpp"
#include "network/anytime/sampling/proposal.hpp"

namespace tallynet::anytime {

struct Weighed : Population {
  double effective_draws = 0;  ///< How many exact draws the weighted ones are worth.
};

/// The solver must be at full strength.
Weighed sample_by_importance(const FactorGraph& graph, int particles, const Proposal& proposal,
                             const Block& block, BlockSolver& solver, const Deadline& deadline,
                             Random& random, Context& context);

}  // namespace tallynet::anytime
