// Simulated annealing of a join tree by rotations: ((a, b), c) becomes ((a, c), b).
#pragma once

#include <cstdint>
#include <span>

#include "network/plan/join_tree.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

/// The cheapest tree seen in the time of about `moves` moves, which go to the costly parts. It
/// depends on the seed but not on the threads. `cut` is what the tree was built with.
JoinTree anneal(const JoinTree& tree, std::span<const char> cut, double moves, std::uint64_t seed,
                Context& context);

}  // namespace tallynet::engine
