// What every query shares: checked evidence, and the way through reduce, plan and run.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "query/plan_cache.hpp"
#include "reduce/structure.hpp"
#include "run/evaluate.hpp"
#include "support/budget.hpp"

namespace tallynet::engine {

/// A reduced problem with its first, greedy tree.
struct Candidate {
  std::shared_ptr<Problem> problem;
  Draft draft;
};

class Query {
 public:
  Query(const Model& model, const QueryOptions& settings);

  const QueryOptions& options;
  Context context;
  Budget budget;
  std::shared_ptr<detail::PlanCache> cache;
  const Structure& structure;

  /// Checks the findings and the targets. Observed variables are Fixed.
  [[nodiscard]] Request request(Goal goal, const Evidence& evidence,
                                std::vector<int> targets) const;
  /// The targets of the options, or all variables.
  [[nodiscard]] std::vector<int> targets() const;
  void check_variables(std::span<const int> variables) const;
  void check_finding(const Finding& finding) const;
  [[nodiscard]] std::vector<std::string> names(std::span<const int> variables) const;

  /// The tree is unfinished if its cliques would total over `limit`.
  Candidate draft(const Request& request, double limit = kHopelessSize);
  Candidate draft(Problem problem, double limit = kHopelessSize);
  /// Searches for as long as pays over `runs` runs. The plan may be over the budget.
  Plan finish(Candidate candidate, double runs = 1);
  Plan finish(std::shared_ptr<const Problem> problem, Draft draft, double runs);
  void require_fit(const Plan& plan) const;

  /// Runs on doubles and, if one leaves its range, again on Wide numbers.
  Outcome run(const Plan& plan, const Program* program, const Case& evidence, Draws draws = {});
  /// Throws ImpossibleEvidence if the total is zero.
  void require_possible(const Plan& plan, const Outcome& outcome, const Request& request) const;

 private:
  [[noreturn]] void refuse(const char* what, double need, const Problem& problem,
                           std::span<const int> axes) const;
};

/// A request's states with the likelihoods of its evidence, which must both outlive it.
class CaseOfEvidence {
 public:
  CaseOfEvidence(const Request& request, const Evidence& evidence);
  void set_likelihood(int variable, const double* weights);
  [[nodiscard]] Case view() const {
    return {states_, likelihoods_.empty() ? nullptr : likelihoods_.data()};
  }

 private:
  const int* states_;
  std::size_t variables_;
  std::vector<const double*> likelihoods_;
};

}  // namespace tallynet::engine
