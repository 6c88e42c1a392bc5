#include <cstddef>

#include "network/model/parameter_layout.hpp"
#include "network/query/derivatives.hpp"
#include "network/query/reuse.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {

Gradient gradient(const Model& model, const Evidence& evidence, const std::optional<Finding>& of,
                  const QueryOptions& options) {
  engine::Query query(model, options);
  return engine::gradient(query, evidence, of);
}

Gradient engine::gradient(Query& query, const Evidence& evidence,
                          const std::optional<Finding>& of) {
  Request request = query.request(Goal::Gradient, evidence, {});
  std::vector<double> weights;
  if (of) {
    query.check_finding(*of);
    request.roles[of->variable] = Role::Soft;  // An observed state becomes its indicator.
    request.states[of->variable] = -1;
    weights = of->likelihood;
    if (weights.empty()) {
      weights.resize(query.structure.states(of->variable));
      weights[of->state] = 1;
    }
    for (const Finding& finding : evidence) {
      for (int s = 0; finding.variable == of->variable && s < std::ssize(weights); ++s) {
        weights[s] *= finding.likelihood.empty() ? static_cast<double>(s == finding.state)
                                                 : finding.likelihood[s];
      }
    }
  }
  const std::shared_ptr<const PlanSet> plans = choose_plans(query, request);
  plans->admit(query, of ? 2 : 1);
  Gradient result{0, zeros_like(query.model)};
  CaseOfEvidence given(query.structure.variable_count(), evidence);
  Slopes whole(query, *plans, given.view(), result.stats);
  const Wide total = whole.outcome.total;
  if (total.mantissa == 0 && plans->diagram) query.structure.contradiction(-1);
  if (total.mantissa == 0)
    query.require_possible(*plans->parts[0].plan, whole.outcome, given.view());
  result.value = total.log();
  if (of) {  // The quotient rule, on P(target, evidence) / P(evidence).
    given.set_likelihood(of->variable, weights.data());
    const Outcome part = Slopes(query, *plans, given.view(), result.stats, total).outcome;
    result.value = static_cast<double>(part.total / total);
    std::vector<double>& slopes = whole.outcome.results;
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes[i] = part.results[i] - result.value * slopes[i];
  }
  whole.add_to(result.factors, of ? 0 : 1);
  result.stats.reused = query.reused();
  return result;
}

}  // namespace tallynet
