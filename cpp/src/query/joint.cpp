#include <utility>

#include "query/query.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {

JointPosterior joint(const Model& model, const std::vector<int>& variables,
                     const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(model, options);
  const engine::Request request = query.request(engine::Goal::Joint, evidence, variables);
  if (variables.size() == 1) {  // A marginal needs no table of its own.
    QueryOptions one = options;
    one.targets = variables;
    Posterior marginal = infer(model, evidence, one);
    return {std::move(marginal.probabilities), marginal.log_evidence, marginal.stats};
  }
  double entries = 1;
  for (const int variable : variables) entries *= query.structure.states(variable);
  if (const double need = entries * (2 * sizeof(double) + sizeof(Wide) + sizeof(std::size_t));
      !query.budget.allows(need)) {
    query.budget.refuse("the joint posterior", need, query.names(variables));
  }
  const engine::Plan plan = query.finish(query.draft(request));
  const engine::Outcome outcome =
      query.run(plan, nullptr, engine::CaseOfEvidence(request, evidence).view());
  query.require_possible(plan, outcome, request);

  // The leaf has only the states that are left; find where each of its entries belongs.
  std::vector<std::size_t> places{0};
  for (const engine::Placement& target : plan.problem->targets) {
    const auto states = target.states.in(plan.problem->states);
    std::vector<std::size_t> finer;
    finer.reserve(places.size() * states.size());
    for (const std::size_t place : places) {
      for (const int state : states)
        finer.push_back(place * query.structure.states(target.variable) + state);
    }
    places = std::move(finer);
  }
  JointPosterior result{std::vector<double>(static_cast<std::size_t>(entries)), outcome.total.log(),
                        plan.stats};
  for (std::size_t i = 0; i < places.size(); ++i) {
    result.probabilities[places[i]] += static_cast<double>(outcome.derivatives[i] / outcome.total);
  }
  return result;
}

}  // namespace tallynet
