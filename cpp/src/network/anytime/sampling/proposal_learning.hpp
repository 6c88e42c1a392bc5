// Finds out, in a few short runs, whether importance sampling can take the place of annealing.
#pragma once

#include <vector>

#include "network/anytime/sampling/chains.hpp"

namespace tallynet::anytime {

/// If it can, gives the plan a proposal and sets it for the rest of the time. `peak` is the best
/// assignment known.
///
/// Returns nothing, unless the proposal may well lack a mode. Every chain would then miss the same
/// one, so their spread would not show it, and the errors must be at least those returned.
std::vector<double> learn_proposal(Chains& chains, ChainPlan& plan, const Particle& peak);

}  // namespace tallynet::anytime
