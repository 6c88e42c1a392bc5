#include <cstddef>

#include "network/diagram/diagram.hpp"
#include "network/model/parameter_layout.hpp"
#include "network/query/derivatives.hpp"
#include "network/query/single_run.hpp"
#include "network/reduce/sources.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

Gradient gradient_by_diagram(engine::Query& query, const engine::PlanSet& plans,
                             const Evidence& evidence, const std::optional<Finding>& of,
                             const std::vector<double>& weights) {
  plans.admit(query, of ? 2 : 1);
  const engine::Diagram& diagram = *plans.diagram;
  Gradient result{0, zeros_like(query.model), diagram.stats};
  result.stats.reused = query.reused();
  engine::CaseOfEvidence given(query.structure.variable_count(), evidence);
  const engine::Derivatives whole = diagram.derivatives(query.model, given.view(), query.context);
  if (whole.total.mantissa == 0) query.structure.contradiction(-1);
  const Wide inverse = Wide(1.0) / whole.total;
  if (!of) {
    result.value = whole.total.log();
    whole.add_to(result.factors, inverse);
    return result;
  }
  given.set_likelihood(of->variable, weights.data());
  const engine::Derivatives part = diagram.derivatives(query.model, given.view(), query.context);
  result.value = static_cast<double>(part.total * inverse);
  part.add_to(result.factors, inverse);
  whole.add_to(result.factors, Wide(-result.value) * inverse);
  engine::add_stats(result.stats, diagram.stats);
  return result;
}

}  // namespace

void engine::add_derivatives(const Model& model, const Plan& plan, std::span<double> results,
                             double weight, std::span<FactorGradient> factors) {
  const Problem& problem = *plan.problem;
  const auto in_model = [&](const Leaf& leaf) {
    return factors[leaf.factor].values.data() +
           (leaf.borrowed - model.factors()[leaf.factor].values.data());
  };
  for (const Leaf& scalar : problem.scalars) {
    if (weight == 0) break;
    (scalar.borrowed != nullptr ? *in_model(scalar) : results[scalar.values]) +=
        weight / *problem.values_of(scalar);
  }
  add_to_sources(problem, results.data(), factors);
  for (const Readout& readout : plan.readouts) {
    const Leaf& leaf = problem.leaves[readout.node];
    if (leaf.borrowed == nullptr) continue;
    double* const entries = in_model(leaf);
    for (std::size_t i = 0; i < leaf.size * leaf.blocks; ++i)
      entries[i] += results[readout.offset + i];
  }
}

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
  if (plans->diagram) return gradient_by_diagram(query, *plans, evidence, of, weights);
  SingleRun whole(query, plans, evidence);
  Gradient result{whole.outcome.total.log(), zeros_like(query.model), whole.stats};
  std::vector<double>& slopes = whole.outcome.results;
  if (of) {  // The quotient rule, on P(target, evidence) / P(evidence).
    whole.given.set_likelihood(of->variable, weights.data());
    const Outcome part =
        query.run(whole.plans->parts.front(), whole.given.view(), {.divisor = whole.outcome.total});
    result.value = static_cast<double>(part.total / whole.outcome.total);
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes[i] = part.results[i] - result.value * slopes[i];
    add_stats(result.stats, whole.stats);
  }
  add_derivatives(query.model, whole.plan, slopes, of ? 0 : 1, result.factors);
  return result;
}

}  // namespace tallynet
