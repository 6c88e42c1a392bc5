// The limits on the work, memory and depth of one job on decision diagrams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>

#include "support/budget.hpp"
#include "support/context.hpp"

namespace tallynet::diagram {

/// Operations recurse through the levels of a diagram, so their number is limited.
inline constexpr std::uint32_t kMostLevels = 1U << 14U;

/// Thrown when an Effort is used up. What was built before stays sound.
struct GaveUp : std::exception {};
struct OutOfSteps : GaveUp {};
struct OutOfMemory : GaveUp {};

/// The work and memory that all the tables of one job may take.
struct Effort {
  const Budget& budget;
  Context& context;
  std::uint64_t most_steps = 0;
  std::uint64_t steps = 0;
  double bytes = 0;

  void step(std::uint64_t count = 1) {
    constexpr unsigned kBitsBetweenChecks = 12;
    steps += count;
    if (steps >> kBitsBetweenChecks == (steps - count) >> kBitsBetweenChecks) return;
    if (steps > most_steps) throw OutOfSteps{};
    context.report("decision diagram", static_cast<double>(steps), 0);
  }
  void take(double more_bytes) {
    if (!budget.allows(bytes + more_bytes)) throw OutOfMemory{};
    bytes += more_bytes;
  }
};

/// Runs a job on diagrams of up to `levels` levels, on a stack that is deep enough for them.
/// `most_cost` is in the units of plan/costs.hpp.
void with_effort(std::size_t levels, double most_cost, const Budget& budget, Context& context,
                 const std::function<void(Effort&)>& job);

}  // namespace tallynet::diagram
