#include "query/query.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "model/messages.hpp"
#include "reduce/reduce.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::engine {

Query::Query(const Model& model, const QueryOptions& settings)
    : options(settings),
      context(settings),
      budget(settings.memory),
      cache(detail::PlanCache::of(model)),
      structure(cache->structure) {}

void Query::check_variables(std::span<const int> variables) const {
  std::vector<char> seen(structure.variable_count());
  for (const int variable : variables) {
    if (variable < 0 || variable >= std::ssize(seen)) {
      throw EvidenceError("there is no variable " + std::to_string(variable) + "; the model has " +
                          std::to_string(seen.size()));
    }
    if (std::exchange(seen[variable], 1) != 0) {
      throw EvidenceError(in_quotes(structure.name(variable)) + " is named twice");
    }
  }
}

void Query::check_finding(const Finding& finding) const {
  if (finding.variable < 0 || finding.variable >= structure.variable_count()) {
    check_variables({&finding.variable, 1});
  }
  const int states = structure.states(finding.variable);
  const auto name = [&] { return in_quotes(structure.name(finding.variable)); };
  if (finding.likelihood.empty()) {
    if (finding.state >= 0 && finding.state < states) return;
    throw EvidenceError(name() + " has " + std::to_string(states) + " states, so no state " +
                        std::to_string(finding.state));
  }
  if (std::ssize(finding.likelihood) != states) {
    throw EvidenceError("the likelihood of " + name() + " has " +
                        std::to_string(finding.likelihood.size()) + " weights for " +
                        std::to_string(states) + " states");
  }
  for (const double weight : finding.likelihood) {
    if (std::isfinite(weight) && weight >= 0) continue;
    throw EvidenceError("the likelihood of " + name() + " has the weight " + number_text(weight) +
                        "; weights must be finite and not negative");
  }
}

std::vector<std::string> Query::names(std::span<const int> variables) const {
  std::vector<std::string> result;
  result.reserve(variables.size());
  for (const int variable : variables) result.push_back(structure.name(variable));
  return result;
}

std::vector<int> Query::targets() const {
  if (options.targets) return *options.targets;
  std::vector<int> all(structure.variable_count());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Request Query::request(Goal goal, const Evidence& evidence, std::vector<int> targets) const {
  if (goal != Goal::Marginals && options.method != Method::Tally) {
    throw ModelError("the paper's methods give marginal posteriors only");
  }
  check_variables(targets);
  const std::size_t variables = structure.variable_count();
  Request result{goal, options.method, std::vector(variables, Role::Free),
                 std::vector(variables, -1), std::move(targets)};
  for (const Finding& finding : evidence) {
    check_finding(finding);
    Role& role = result.roles[finding.variable];
    if (role != Role::Free) {
      throw EvidenceError(in_quotes(structure.name(finding.variable)) + " has two findings");
    }
    role = finding.likelihood.empty() ? Role::Fixed : Role::Soft;
    if (role == Role::Fixed) result.states[finding.variable] = finding.state;
  }
  return result;
}

Candidate Query::draft(const Request& request, double limit) {
  return draft(reduce(structure, request, budget, context), limit);
}

Candidate Query::draft(Problem problem, double limit) {
  context.poll();
  auto shared = std::make_shared<Problem>(std::move(problem));
  Draft first = draft_tree(*shared, options.method, limit, context);
  return {std::move(shared), std::move(first)};
}

Plan Query::finish(Candidate candidate, double runs) {
  return finish(std::move(candidate.problem), std::move(candidate.draft), runs);
}

Plan Query::finish(std::shared_ptr<const Problem> shared, Draft draft, double runs) {
  const Problem& problem = *shared;
  if (const std::vector<int>& axes = draft.too_wide; !axes.empty()) {
    double bytes = sizeof(double);
    for (const int axis : axes) bytes = std::min(bytes * problem.axes[axis].size, 1e300);
    refuse("the network is too densely connected: one of its tables", bytes, problem, axes);
  }
  if (options.method == Method::Tally) improve(draft, runs, context);
  return make_plan(std::move(shared), std::move(draft), budget, sizeof(double), context);
}

void Query::refuse(const char* what, double need, const Problem& problem,
                   std::span<const int> axes) const {
  std::vector<int> variables;
  for (const int axis : axes) variables.push_back(problem.axes[axis].variable);
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  budget.refuse(what, need, names(variables));
}

void Query::require_fit(const Plan& plan) const {
  if (!plan.fits) refuse("the query", plan.stats.peak_bytes, *plan.problem, plan.costly_axes());
}

Outcome Query::run(const Plan& plan, const Program* program, const Case& evidence, Draws draws) {
  require_fit(plan);
  if (auto outcome = evaluate<double>(plan, program, evidence, draws, context))
    return std::move(*outcome);

  // The results' layout depends on the targets alone, so it is the same in the new plan.
  const Plan wide = make_plan(plan.problem, plan.draft(), budget, sizeof(Wide), context);
  require_fit(wide);
  Outcome outcome = evaluate<Wide>(wide, nullptr, evidence, draws, context).value_or(Outcome{});
  if (!wide.slicing.sizes.empty()) outcome.first_zero = -1;
  return outcome;
}

void Query::require_possible(const Plan& plan, const Outcome& outcome,
                             const Request& request) const {
  if (outcome.total.mantissa != 0) return;
  // The observed node nearest to the first table of zeros is the best one to point at.
  std::vector<int> below;
  if (outcome.first_zero >= 0 && plan.slicing.sizes.empty()) below.push_back(outcome.first_zero);
  for (std::size_t i = 0; i < below.size(); ++i) {
    const TreeNode& node = plan.tree.nodes[below[i]];
    if (node.is_join()) below.insert(below.end(), {node.right, node.left});
    const int factor = node.leaf < 0 ? -1 : plan.problem->leaves[node.leaf].factor;
    if (structure.bayesian && factor >= 0 && request.roles[factor] != Role::Free)
      structure.contradiction(factor);
  }
  structure.contradiction(-1);
}

CaseOfEvidence::CaseOfEvidence(const Request& request, const Evidence& evidence)
    : states_(request.states.data()), variables_(request.states.size()) {
  for (const Finding& finding : evidence) {
    if (!finding.likelihood.empty()) set_likelihood(finding.variable, finding.likelihood.data());
  }
}

void CaseOfEvidence::set_likelihood(int variable, const double* weights) {
  likelihoods_.resize(variables_);
  likelihoods_[variable] = weights;
}

}  // namespace tallynet::engine
