#include <utility>

#include "network/query/single_run.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {

JointPosterior joint(const Model& model, const std::vector<int>& variables,
                     const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  return engine::joint(query, evidence, variables);
}

JointPosterior engine::joint(Query& query, const Evidence& evidence,
                             const std::vector<int>& variables) {
  const Request request = query.request(Goal::Joint, evidence, variables);
  if (variables.size() == 1) {  // A marginal needs no table of its own.
    Posterior marginal = infer(query, evidence, variables);
    return {std::move(marginal.probabilities), marginal.log_evidence, marginal.stats};
  }
  double entries = 1;
  for (const int variable : variables) entries *= query.structure.states(variable);
  if (const double need = entries * (3 * sizeof(double) + sizeof(std::size_t));
      !query.budget.allows(need)) {
    query.budget.refuse("the joint posterior", need, query.names(variables));
  }
  const SingleRun run(query, choose_plans(query, request), evidence);
  const Problem& problem = *run.plan.problem;

  // The leaf has only the states that are left; find where each of its entries belongs.
  std::vector<std::size_t> places{0};
  for (const VariableAxis& target : problem.targets) {
    const int known = run.known_state(target);
    const auto states =
        target.dimension.axis < 0 ? std::span(&known, 1) : target.states.in(problem.states);
    std::vector<std::size_t> finer;
    finer.reserve(places.size() * states.size());
    for (const std::size_t place : places) {
      for (const int state : states)
        finer.push_back(place * query.structure.states(target.variable) + state);
    }
    places = std::move(finer);
  }
  JointPosterior result{std::vector<double>(static_cast<std::size_t>(entries)),
                        run.outcome.total.log(), run.stats};
  for (std::size_t i = 0; i < places.size(); ++i) {
    result.probabilities[places[i]] += run.outcome.results[i];
  }
  return result;
}

}  // namespace tallynet
