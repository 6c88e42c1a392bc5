// Families of sets of events, as zero-suppressed decision diagrams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/diagram/bdd.hpp"

namespace tallynet::diagram {

/// A node's family is that of its low edge, and that of its high edge with the node's event added
/// to each set. kFalse is the empty family, and kTrue has just the empty set. No other edge is
/// negated. Here a node's `level` is simply its event, and a node comes after its children.
struct Zbdd {
  std::vector<Node> nodes{Node{}};
  Literal root = kFalse;
};

/// The minimal sets of events that make the first output true while no other event occurs.
/// The method is that of Rauzy (1993).
Zbdd minimal_sets(const Bdd& bdd, Effort& effort);

/// The sets whose events' costs, none of them negative, sum to `most` or less.
Zbdd sets_within(const Zbdd& sets, std::span<const double> costs, double most, Effort& effort);

/// By edge: the cost of its cheapest set, which is infinite for the empty family.
std::vector<double> least_costs(const Zbdd& sets, std::span<const double> costs);

/// For each size from 0, the number of sets, in digits of base 2^32 from the lowest.
std::vector<std::vector<std::uint32_t>> count_by_size(const Zbdd& sets, Context& context);

/// The events of the `count` cheapest sets, from the cheapest.
std::vector<std::vector<int>> cheapest_sets(const Zbdd& sets, std::span<const double> costs,
                                            std::size_t count, Context& context);

}  // namespace tallynet::diagram
