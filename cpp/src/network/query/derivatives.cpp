#include "network/query/derivatives.hpp"

#include <cstddef>

#include "network/model/parameter_layout.hpp"
#include "network/reduce/sources.hpp"

namespace tallynet::engine {

void add_derivatives(const Model& model, const Plan& plan, std::span<double> results, double weight,
                     std::span<FactorGradient> factors) {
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

Slopes::Slopes(Query& query, const PlanSet& plans, const Case& evidence, Stats& stats,
               const std::optional<Wide>& divisor)
    : model_(query.model), plans_(plans) {
  if (!plans.diagram) {
    outcome = query.run(plans.parts.front(), evidence, {.divisor = divisor});
    add_stats(stats, plans.parts.front().plan->stats);
    return;
  }
  by_diagram_ = plans.diagram->derivatives(model_, evidence, query.context);
  add_stats(stats, plans.diagram->stats);
  outcome.total = by_diagram_.total;
  const Wide by = divisor.value_or(outcome.total);
  for (const Derivatives::Entry& entry : by_diagram_.entries)
    outcome.results.push_back(by.mantissa == 0 ? 0 : static_cast<double>(entry.value / by));
}

void Slopes::add_to(std::span<FactorGradient> factors, double weight) {
  if (!plans_.diagram)
    return add_derivatives(model_, *plans_.parts.front().plan, outcome.results, weight, factors);
  for (std::size_t i = 0; i < outcome.results.size(); ++i)
    by_diagram_.entries[i].value = Wide(outcome.results[i]);
  by_diagram_.add_to(factors, Wide(1.0));
}

}  // namespace tallynet::engine
