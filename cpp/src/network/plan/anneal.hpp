// Simulated annealing of a join tree by rotations: ((a, b), c) becomes ((a, c), b).
#pragma once

#include <cstdint>
#include <span>

#include "network/plan/join_tree.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

/// The cheapest tree seen in about `moves` moves, which go to the costly parts. The result depends
/// on the seed but not on the threads. `cut` is what the tree was built with.
JoinTree anneal(const JoinTree& tree, std::span<const char> cut, double moves, std::uint64_t seed,
                Context& context);

/// The same joins, with another set of axes cut.
JoinTree with_cut(const JoinTree& tree, std::span<const char> cut);

}  // namespace tallynet::engine
