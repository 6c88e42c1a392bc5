// Finds out, in a few short runs, whether importance sampling can take the place of annealing.
#pragma once

#include <vector>

#include "network/anytime/sampling/chains.hpp"

namespace tallynet::anytime {

/// Whether the block holds so few variables that their states might be guessed.
bool suits_a_proposal(const FactorGraph& graph, const Block& block);

/// If it can, gives the plan a proposal, and sets it and the number of chains for the rest of the
/// time. `peak` is the best assignment known.
///
/// If the proposal may well lack a mode, every chain would miss the same one and their spread would
/// not show it. This then returns the least errors to report, and otherwise an empty list.
std::vector<double> learn_proposal(Chains& chains, ChainPlan& plan, const Particle& peak);

}  // namespace tallynet::anytime
