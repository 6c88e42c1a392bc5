// The move that leaves a local optimum: split some components, descend, and merge the most alike.
// It mends the usual flaw of a fit: two components share one pattern, while a third covers two.
#pragma once

#include "poisson/state.hpp"
#include "support/context.hpp"

namespace tallynet::poisson {

/// The most events that are sampled to judge which components overlap.
inline constexpr double kMostSampledEvents = 65536;

/// The highest rank that a model is split up to.
int widest_rank(int rank);

/// Splits components into random halves: the heavier ones in round 0 and the lighter in round 1, so
/// that none is passed over, and then random ones, likelier the heavy.
State split_components(const Layout& layout, const State& state, int round, Random& random);

/// Merges the pair that costs the least likelihood until `rank` components are left.
State merge_components(const Layout& layout, const State& state, int rank, Random& random,
                       Context& context);

}  // namespace tallynet::poisson
