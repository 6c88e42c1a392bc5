#include <algorithm>
#include <cmath>
#include <numeric>

#include "network/query/noisy_or_search.hpp"
#include "network/query/single_run.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {

namespace {

constexpr std::size_t kMostInJoint = 16;

/// A maximum cannot be sliced along what it sums, but the joint posterior of a few variables can.
Explanation best_of_joint(engine::Query& query, const Evidence& evidence,
                          const std::vector<int>& variables) {
  const JointPosterior all = engine::joint(query, evidence, variables);
  const auto best = std::ranges::max_element(all.probabilities);
  Explanation result{variables, std::vector<int>(variables.size()),
                     all.log_evidence + std::log(*best), all.stats};
  auto place = best - all.probabilities.begin();
  for (std::size_t i = variables.size(); i-- > 0;) {
    const int states = query.structure.states(variables[i]);
    result.states[i] = static_cast<int>(place % states);
    place /= states;
  }
  return result;
}

}  // namespace

Explanation marginal_map(const Model& model, const std::vector<int>& variables,
                         const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  return engine::explain(query, evidence, variables);
}

Explanation engine::explain(Query& query, const Evidence& evidence,
                            const std::vector<int>& variables) {
  const Request request = query.request(Goal::Explanation, evidence, variables);
  if (variables.size() == 1) return best_of_joint(query, evidence, variables);
  if (auto found = search_through_noisy_ors(query, request, evidence)) return std::move(*found);
  const auto plans = choose_plans(query, request);
  if (!plans->parts.front().plan->fits && variables.size() <= kMostInJoint)
    return best_of_joint(query, evidence, variables);
  const SingleRun run(query, plans, evidence);
  Explanation result{variables, {}, run.outcome.total.log(), run.stats};
  result.states.reserve(variables.size());
  for (const VariableAxis& target : run.plan.problem->targets)
    result.states.push_back(run.state(target, 0));
  return result;
}

Explanation mpe(const Model& model, const Evidence& evidence, const QueryOptions& options) {
  std::vector<int> all(model.variables().size());
  std::iota(all.begin(), all.end(), 0);
  return marginal_map(model, all, evidence, options);
}

}  // namespace tallynet
