#include "network/query/marginals.hpp"

#include <algorithm>
#include <vector>

#include "network/diagram/diagram.hpp"
#include "network/query/predictions.hpp"

namespace tallynet::engine {

Wide find_marginals(Query& query, const PlanSet& plans, const Case& evidence,
                    std::span<double* const> out, Stats& stats) {
  Wide total;
  if (plans.diagram) {
    total = plans.diagram->find_marginals(query.model, evidence, out, query.context);
    if (total.mantissa == 0) query.structure.contradiction(-1);
    add_stats(stats, plans.diagram->stats);
    return total;
  }
  double done = 0;
  const auto all = static_cast<double>(plans.parts.size() + plans.unplanned.size());
  const auto run_part = [&](const PlanSet::Part& part) {
    const Plan& plan = *part.plan;
    const Outcome outcome = query.run(part, evidence);
    if (!plan.problem->approximate) query.require_possible(plan, outcome, evidence);
    if (plan.problem->needs_total) total = outcome.total;
    add_stats(stats, plan.stats);
    if (all > 1) query.context.report("targets", std::min(++done, all), all);
    const std::vector<VariableAxis>& targets = plan.problem->targets;
    for (std::size_t i = 0; i < targets.size(); ++i)
      write_marginal(plan, i, outcome.results.data(), evidence, {}, out[targets[i].variable]);
  };
  plans.for_each_part(query, [&](const PlanSet::Part& part) {
    if (part.predicted.empty()) return run_part(part);
    Stats cost = part.plan->stats;
    cost.multiply_adds *= part.runs();
    cost.seconds = part.runs() * part.compiled->cost * kSecondsPerCost;
    add_stats(stats, cost);
    if (predict(query, part, evidence, out)) return;
    // A plan for each gate alone can run on Wide numbers.
    std::vector<std::vector<int>> alone;
    for (const int gate : part.predicted) {
      std::fill_n(out[gate], query.structure.states(gate), 0.0);
      alone.push_back({gate});
    }
    plans.plan_afresh(query, alone, run_part);
  });
  return total;
}

}  // namespace tallynet::engine
