#include "network/query/marginals.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "network/diagram/diagram.hpp"
#include "network/query/predictions.hpp"

namespace tallynet::engine {

namespace {

/// Each part may need room to run again on Wide numbers.
bool may_run_side_by_side(const Query& query, const PlanSet& plans) {
  if (plans.parts.size() < 3 || plans.cost < 2 * kCostPerTask) return false;
  const auto has_room = [&](const PlanSet::Part& part) {
    const double copies = part.predicted.empty() ? 2 : 4;
    return query.budget.allows(copies * query.context.threads() * part.plan->stats.peak_bytes);
  };
  return std::ranges::all_of(plans.parts, has_room);
}

}  // namespace

Wide find_marginals(Query& query, const PlanSet& plans, const Case& evidence,
                    std::span<double* const> out, Stats& stats) {
  Wide total;
  if (plans.diagram) {
    total = plans.diagram->find_marginals(query.model, evidence, out, query.context);
    if (total.mantissa == 0) query.structure.contradiction(-1);
    add_stats(stats, plans.diagram->stats);
    return total;
  }
  std::atomic<int> done = 0;
  const auto all = static_cast<double>(plans.parts.size() + plans.unplanned.size());
  const auto run_plan = [&](const PlanSet::Part& part, Stats& cost) {
    const Plan& plan = *part.plan;
    const Outcome outcome = query.run(part, evidence);
    if (!plan.problem->approximate) query.require_possible(plan, outcome, evidence);
    if (plan.problem->needs_total) total = outcome.total;
    add_stats(cost, plan.stats);
    if (all > 1) query.context.report("targets", std::min<double>(++done, all), all);
    const std::vector<VariableAxis>& targets = plan.problem->targets;
    for (std::size_t i = 0; i < targets.size(); ++i)
      write_marginal(plan, i, outcome.results.data(), evidence, {}, out[targets[i].variable]);
  };
  const auto run_part = [&](const PlanSet::Part& part, Stats& cost) {
    if (part.predicted.empty()) return run_plan(part, cost);
    Stats own = part.plan->stats;
    own.multiply_adds *= part.runs();
    own.seconds = part.runs() * part.compiled->cost * kSecondsPerCost;
    add_stats(cost, own);
    if (predict(query, part, evidence, out)) return;
    // A plan for each gate alone can run on Wide numbers.
    std::vector<std::vector<int>> alone;
    for (const int gate : part.predicted) {
      std::fill_n(out[gate], query.structure.states(gate), 0.0);
      alone.push_back({gate});
    }
    plans.plan_afresh(query, alone, [&](const PlanSet::Part& fresh) { run_plan(fresh, cost); });
  };

  // The first part goes alone, since it is the one to say where impossible evidence fails.
  run_part(plans.parts.front(), stats);
  const auto others = std::span(plans.parts).subspan(1);
  if (may_run_side_by_side(query, plans)) {
    std::vector<Stats> costs(others.size());
    query.context.parallel_for(
        others.size(), [&](std::size_t i, int /*worker*/) { run_part(others[i], costs[i]); });
    for (const Stats& cost : costs) add_stats(stats, cost);
  } else {
    for (const PlanSet::Part& part : others) run_part(part, stats);
  }
  if (!plans.unplanned.empty())
    plans.plan_afresh(query, plans.unplanned,
                      [&](const PlanSet::Part& part) { run_plan(part, stats); });
  return total;
}

}  // namespace tallynet::engine
