#include <algorithm>
#include <cmath>
#include <numeric>

#include "query/query.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {

namespace {

constexpr std::size_t kMostInJoint = 16;

/// A maximum cannot be sliced along what it sums, but the joint posterior of a few variables can.
Explanation best_of_joint(const Model& model, const std::vector<int>& variables,
                          const Evidence& evidence, const QueryOptions& options) {
  const JointPosterior all = joint(model, variables, evidence, options);
  const auto best = std::ranges::max_element(all.probabilities);
  Explanation result{variables, std::vector<int>(variables.size()),
                     all.log_evidence + std::log(*best), all.stats};
  auto place = best - all.probabilities.begin();
  for (std::size_t i = variables.size(); i-- > 0;) {
    const int states = model.variables()[variables[i]].states.size();
    result.states[i] = static_cast<int>(place % states);
    place /= states;
  }
  return result;
}

}  // namespace

Explanation marginal_map(const Model& model, const std::vector<int>& variables,
                         const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(model, options);
  const engine::Request request = query.request(engine::Goal::Maximum, evidence, variables);
  if (variables.size() == 1) return best_of_joint(model, variables, evidence, options);
  const engine::Plan plan = query.finish(query.draft(request));
  if (!plan.fits && variables.size() <= kMostInJoint)
    return best_of_joint(model, variables, evidence, options);
  const engine::Outcome outcome =
      query.run(plan, nullptr, engine::CaseOfEvidence(request, evidence).view());
  query.require_possible(plan, outcome, request);
  Explanation result{variables, {}, outcome.total.log(), plan.stats};
  for (const engine::Placement& target : plan.problem->targets)
    result.states.push_back(outcome.state(*plan.problem, target, 0));
  return result;
}

Explanation mpe(const Model& model, const Evidence& evidence, const QueryOptions& options) {
  std::vector<int> all(model.variables().size());
  std::iota(all.begin(), all.end(), 0);
  return marginal_map(model, all, evidence, options);
}

}  // namespace tallynet
