#include <cstddef>

#include "query/query.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

using engine::Source;

FactorGradient zeros_like(const Factor& factor) {
  FactorGradient zeros{std::vector<double>(factor.values.size())};
  if (!factor.gate) return zeros;
  for (const auto& input : factor.gate->inputs)
    zeros.inputs.emplace_back(input->probabilities.size());
  zeros.leak.resize(factor.gate->leak.probabilities.size());
  zeros.output_table.resize(factor.gate->output_table.size());
  return zeros;
}

/// Adds the derivative of the outcome's total, times `scale`.
void add_derivatives(const engine::Plan& plan, const engine::Outcome& outcome, const Wide& scale,
                     Gradient& gradient) {
  for (const Source& source : plan.problem->sources) {
    FactorGradient& factor = gradient.factors[plan.problem->leaves[source.leaf].factor];
    std::vector<double>& part = source.part == Source::kTable    ? factor.values
                                : source.part == Source::kLeak   ? factor.leak
                                : source.part == Source::kOutput ? factor.output_table
                                                                 : factor.inputs[source.part];
    const Wide* from = &outcome.derivatives[plan.readings[source.leaf].offset + source.entry];
    for (std::size_t i = 0; i < source.count; ++i)
      part[source.position + i] += static_cast<double>(from[i] * scale);
  }
}

}  // namespace

Gradient gradient(const Model& model, const Evidence& evidence, const std::optional<Finding>& of,
                  const QueryOptions& options) {
  engine::Query query(model, options);
  engine::Request request = query.request(engine::Goal::Gradient, evidence, {});
  engine::CaseOfEvidence given(request, evidence);
  std::vector<double> weights;
  if (of) {
    query.check_finding(*of);
    request.roles[of->variable] = engine::Role::Soft;  // An observed state becomes its indicator.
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
  const engine::Plan plan = query.finish(query.draft(request), of ? 2 : 1);
  const engine::Outcome whole = query.run(plan, nullptr, given.view());
  query.require_possible(plan, whole, request);

  Gradient result{whole.total.log(), {}, plan.stats};
  result.factors.reserve(model.factors().size());
  for (const Factor& factor : model.factors()) result.factors.push_back(zeros_like(factor));
  const Wide inverse = Wide(1.0) / whole.total;
  if (!of) {
    add_derivatives(plan, whole, inverse, result);
    return result;
  }
  // The quotient rule, on P(target, evidence) / P(evidence).
  given.set_likelihood(of->variable, weights.data());
  const engine::Outcome part = query.run(plan, nullptr, given.view());
  const Wide posterior = part.total / whole.total;
  result.value = static_cast<double>(posterior);
  add_derivatives(plan, part, inverse, result);
  add_derivatives(plan, whole, Wide(-1.0) * posterior * inverse, result);
  result.stats.multiply_adds *= 2;
  return result;
}

}  // namespace tallynet
