#include "network/diagram/effort.hpp"

#include <algorithm>

#include "network/plan/costs.hpp"
#include "support/deep_stack.hpp"

namespace tallynet::diagram {

void with_effort(std::size_t levels, double most_cost, const Budget& budget, Context& context,
                 const std::function<void(Effort&)>& job) {
  with_stack_for(std::min<std::size_t>(levels, kMostLevels), context, [&](Context& own) {
    Effort effort{budget, own, static_cast<std::uint64_t>(most_cost / engine::kCostPerDiagramStep)};
    job(effort);
  });
}

}  // namespace tallynet::diagram
