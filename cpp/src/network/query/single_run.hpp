// The queries other than marginals: one plan, run once on one case.
#pragma once

#include <cstddef>
#include <memory>

#include "network/query/reuse.hpp"

namespace tallynet::engine {

struct SingleRun {
  /// The evidence must outlive this. Throws ImpossibleEvidence.
  SingleRun(Query& query, std::shared_ptr<const PlanSet> chosen, const Evidence& evidence,
            const RunOptions& options = {})
      : plans(std::move(chosen)),
        plan(*plans->parts.front().plan),
        given(query.structure.variable_count(), evidence),
        stats(plan.stats),
        draws(options.draws) {
    plans->admit(query);
    outcome = query.run(plans->parts.front(), given.view(), options);
    query.require_possible(plan, outcome, given.view());
    stats.reused = query.reused();
  }

  /// The state of a target that has no axis: the only one left, or else the one observed.
  [[nodiscard]] int known_state(const VariableAxis& target) const {
    return target.states.count == 1 ? plan.problem->states[target.states.first]
                                    : given.view().states[target.variable];
  }
  /// The state that a draw gave to a target.
  [[nodiscard]] int state(const VariableAxis& target, std::size_t draw) const {
    const int axis = target.dimension.axis;
    if (axis < 0) return known_state(target);
    return plan.problem->states[target.states.first + outcome.choices[axis * draws + draw]];
  }

  std::shared_ptr<const PlanSet> plans;
  const Plan& plan;
  CaseOfEvidence given;
  Stats stats;
  std::size_t draws;
  Outcome outcome;
};

}  // namespace tallynet::engine
