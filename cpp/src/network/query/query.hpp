// What every query shares: checked evidence, and the way through reduce, plan and run.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "network/query/plan_cache.hpp"
#include "network/reduce/stand_in.hpp"
#include "network/run/evaluate.hpp"
#include "support/budget.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::engine {

enum class Goal : std::uint8_t { Marginals, Joint, Explanation, Sample, Gradient, Counts };

/// What a PreparedQuery brings to each of its runs.
struct Preparation {
  std::vector<Role> roles;  ///< By variable.
  PlanCache cache;
};

/// The model itself, or the Bayesian network that a Markov network spells out. That one lasts until
/// the model changes. It numbers its factors otherwise, so derivatives cannot use it.
const Model& best_form(const Model& model);
const Model& best_form(Model&& model) = delete;

/// One call. The model, the options and the preparation must outlive it.
class Query {
 public:
  Query(const Model& queried, const QueryOptions& settings, Preparation* preparation = nullptr);

 private:
  Control timed_control_;  ///< In use if there is a time limit.
  const Preparation* preparation_;

 public:
  const Model& model;
  const QueryOptions& options;
  Context context;
  Budget budget;
  const Structure& structure;
  PlanCache& cache;
  /// Set once rewriting the logic has paid. The rest of the call then goes straight to that.
  std::atomic<bool> simplifies_first = false;

  [[nodiscard]] bool is_prepared() const { return preparation_ != nullptr; }
  /// Checks the findings and the targets. Unless the query is prepared, observed variables are
  /// Fixed.
  [[nodiscard]] Request request(Goal goal, const Evidence& evidence,
                                std::vector<int> targets) const;
  /// The targets of the options, or all variables.
  [[nodiscard]] std::vector<int> targets() const;
  void check_variables(std::span<const int> variables) const;
  void check_finding(const Finding& finding) const;
  [[nodiscard]] std::vector<std::string> names(std::span<const int> variables) const;

  /// Reduces, and orders greedily. The tree is unfinished if its cliques would total over `limit`.
  TreeSearch start(const Request& request, double limit = kHopelessSize);
  TreeSearch start(const StandIn& network, double limit = kHopelessSize);
  /// Searches for as long as pays over `runs` runs. The plan may be over the budget.
  Plan finish(TreeSearch search, double runs = 1);
  void require_fit(const Plan& plan) const;
  /// Refuses work of this cost if it clearly cannot meet the time limit, and announces long work.
  void admit(double cost) const;
  /// Whether this call has found all its plans ready made.
  [[nodiscard]] bool reused() const { return !planned_; }

  /// Runs on doubles and, if one leaves its range, again on Wide numbers.
  Outcome run(const PlanSet::Part& part, const Case& evidence, const RunOptions& run = {});
  /// Throws ImpossibleEvidence if the total is zero.
  void require_possible(const Plan& plan, const Outcome& outcome, const Case& evidence) const;

 private:
  TreeSearch start(const Structure& network, const Request& request, double limit);
  [[nodiscard]] double most_cost() const;
  [[noreturn]] void refuse(const char* what, double need, const Problem& problem,
                           std::span<const int> axes) const;

  std::atomic<bool> planned_ = false;
};

/// Checked evidence by variable, as a run reads it. The evidence must outlive it.
class CaseOfEvidence {
 public:
  CaseOfEvidence(int variables, const Evidence& evidence);
  void set_likelihood(int variable, const double* weights);
  [[nodiscard]] Case view() const {
    return {states_.data(), likelihoods_.empty() ? nullptr : likelihoods_.data()};
  }

 private:
  std::vector<int> states_;
  std::vector<const double*> likelihoods_;
};

// The queries, for the public functions of the same names and for PreparedQuery.
Posterior infer(Query& query, const Evidence& evidence, std::vector<int> targets);
JointPosterior joint(Query& query, const Evidence& evidence, const std::vector<int>& variables);
Explanation explain(Query& query, const Evidence& evidence, const std::vector<int>& variables);
std::vector<std::int32_t> sample(Query& query, const Evidence& evidence, std::size_t count,
                                 std::uint64_t seed);
Gradient gradient(Query& query, const Evidence& evidence, const std::optional<Finding>& of);

}  // namespace tallynet::engine
