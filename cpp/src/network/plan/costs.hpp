// The engine's model of time. Every cost is counted in the multiply-adds of a large step, never in
// seconds, so that a query gets the same plan on every machine.
//
// Each constant is the time of its piece of work over the time of one such multiply-add, rounded.
// To check them, run tallynet_bench: it prints the rate of each kernel, and for each workload the
// times of reduce, plan and run beside its multiply-adds.
#pragma once

#include <algorithm>

namespace tallynet::engine {

/// Turns a cost into the time that users are told, and that a time limit is compared with.
constexpr double kSecondsPerCost = 5e-11;

// Running a plan as it stands.
constexpr double kCostPerEntry = 14;          ///< To write an entry of a table, and read it back.
constexpr double kCostPerStep = 600;          ///< To work out a step's loops, whatever its size.
constexpr double kCostPerListedOnce = 25;     ///< To list a small step's product, and use it once.
constexpr double kCostToPrepareStep = 50000;  ///< To choose a large step's kernel, and its tiles.

// Running a compiled plan.
constexpr double kCostPerListedProduct = 9;
constexpr double kCostPerCompiledStep = 120;
constexpr double kCostPerLargeStep = 1000;  ///< To start a vector kernel.
constexpr double kCostPerCachedEntry = 5;   ///< As kCostPerEntry, for a table that stays in cache.

// Planning.
constexpr double kCostPerVariable = 300;  ///< To go over a variable that may play no part.
constexpr double kCostPerLeaf = 15000;    ///< To reduce, order and run a leaf, whatever its size.
constexpr double kCostPerMove = 600;      ///< To try one rotation while annealing.

// Decision diagrams.
constexpr double kCostPerDiagramStep = 2000;  ///< To find or make a node, far from the cache.
constexpr double kCostPerDiagramNode = 60;    ///< To work out a node's probability.
/// The most that building a diagram may cost: about half a minute.
constexpr double kMostDiagramCost = 6e11;

/// The least work that is worth handing to another thread.
constexpr double kCostPerTask = 4e6;
/// The least multiply-adds of a step that threads share, which in a run are already awake.
constexpr double kLeastSharedWork = 1e5;

/// A thread keeps this many entries of memory between queries.
constexpr double kWarmEntries = 4e6;
/// Each entry beyond them costs its share of a page fault.
inline double cost_of_fresh_memory(double entries) {
  return 60 * std::max(0.0, entries - kWarmEntries);
}

/// Past this total clique size no search would bring a plan within reach.
constexpr double kHopelessSize = 1e22;
/// A few minutes of one core. A query that must be sliced is refused if it would take longer.
constexpr double kMostSlicedCost = 5e12;

}  // namespace tallynet::engine
