#include "network/query/query.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "network/model/access.hpp"
#include "network/model/messages.hpp"
#include "network/reduce/logic/directed.hpp"
#include "network/reduce/logic/simplify.hpp"
#include "network/reduce/reduce.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

constexpr const char* kAnytimeHint = "; the anytime method gives an estimate with its error";

/// What the queries on one model share.
struct SharedWork final : Derived {
  explicit SharedWork(const Model& model) : structure(model) {}
  void numbers_change(int factor, const Factor& before, const Factor& after) override {
    structure.note_change(factor, before, after);
    bayesian.reset();
  }

  Structure structure;
  PlanCache cache;
  ForkSafeMutex mutex;
  /// For a Markov network: unset until it is looked for, and then empty if there is none.
  std::optional<std::optional<Model>> bayesian;
};

SharedWork& shared_work(const Model& model) {
  Derived* work = ModelAccess::derived(model);
  if (work == nullptr) work = ModelAccess::attach(model, std::make_unique<SharedWork>(model));
  return static_cast<SharedWork&>(*work);
}

Flags flags_for(Goal goal, Method method, bool prepared) {
  if (goal != Goal::Marginals && method != Method::Tally)
    throw ModelError("the paper's methods give marginal posteriors only");
  const bool tallies = method == Method::Tally;
  switch (goal) {
    case Goal::Marginals:
      // Twins rest on equal priors, so a plan with them would not outlast new numbers.
      return {.finds_gates = tallies,
              .merges_twins = tallies && !prepared,
              .uses_tallies = tallies,
              .approximates = method == Method::RankOne};
    case Goal::Joint:
      return {.answer = Answer::Joint};
    case Goal::Explanation:
      // A gate's noise must be summed before its parents are maximised, which undoes its gain.
      return {.answer = Answer::States, .maximises = true, .finds_gates = false};
    case Goal::Sample:
      return {.answer = Answer::States, .repeatable = !prepared};
    default:
      // An entry that is zero has a derivative too. Its count, though, is zero.
      return {.answer = Answer::Derivatives,
              .prunes_zeros = goal == Goal::Counts,
              .finds_gates = false};
  }
}

/// A control that stops the call when its time is up.
Control with_deadline(const QueryOptions& options) {
  if (options.time_limit == 0) return {};
  if (!(options.time_limit > 0))
    throw ModelError("the time limit must be above 0, not " + number_text(options.time_limit));
  return {options.threads,
          [&options, start = std::chrono::steady_clock::now()](const Progress& now) {
            const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
            if (spent.count() > options.time_limit) {
              throw TooLarge("the query did not finish within the time limit of " +
                                 number_text(options.time_limit) + " seconds" + kAnytimeHint,
                             spent.count(), options.time_limit);
            }
            if (options.progress) options.progress(now);
          }};
}

}  // namespace

const Model& best_form(const Model& model) {
  if (model.is_bayesian()) return model;
  SharedWork& work = shared_work(model);
  const std::scoped_lock lock(work.mutex);
  const std::optional<Model>& found =
      work.bayesian ? *work.bayesian : work.bayesian.emplace(as_bayesian(model));
  return found ? *found : model;
}

Query::Query(const Model& queried, const QueryOptions& settings, Preparation* preparation)
    : timed_control_(with_deadline(settings)),
      preparation_(preparation),
      model(queried),
      options(settings),
      context(settings.time_limit > 0 ? timed_control_ : static_cast<const Control&>(settings)),
      budget(settings.memory),
      structure(shared_work(queried).structure),
      cache(preparation != nullptr ? preparation->cache : shared_work(queried).cache) {}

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
  check_variables(targets);
  const std::size_t variables = structure.variable_count();
  Request result{flags_for(goal, options.method, is_prepared()), std::vector(variables, Role::Free),
                 std::vector(variables, -1), std::move(targets)};
  for (const Finding& finding : evidence) {
    check_finding(finding);
    Role& role = result.roles[finding.variable];
    if (role != Role::Free) {
      throw EvidenceError(in_quotes(structure.name(finding.variable)) + " has two findings");
    }
    role = finding.likelihood.empty() ? Role::Fixed : Role::Soft;
    if (role == Role::Fixed && (!is_prepared() || preparation_->roles[finding.variable] == role))
      result.states[finding.variable] = finding.state;
  }
  for (std::size_t v = 0; is_prepared() && v < variables; ++v) {
    const Role given = std::exchange(result.roles[v], preparation_->roles[v]);
    if (result.roles[v] == Role::Free && given != Role::Free) {
      throw EvidenceError("the query was not prepared for a finding on " +
                          in_quotes(structure.name(static_cast<int>(v))));
    }
    if (result.roles[v] == Role::Observed && given != Role::Fixed) {
      throw EvidenceError("the query was prepared to be given the state of " +
                          in_quotes(structure.name(static_cast<int>(v))));
    }
  }
  return result;
}

TreeSearch Query::start(const Request& request, double limit) {
  return start(structure, request, limit);
}

TreeSearch Query::start(const StandIn& network, double limit) {
  TreeSearch search = start(network.structure(), network.request, limit);
  network.restore_numbering(*search.problem);
  return search;
}

/// Rewriting the logic takes about as long as planning, so it is tried only on a query whose run
/// would take longer than that. The cheaper form wins.
TreeSearch Query::start(const Structure& network, const Request& request, double limit) {
  constexpr double kRunsThatPayForRewriting = 8;
  planned_ = true;
  const auto as_it_is = [&](const Structure& form, const Request& asked) {
    return start_search(reduce(form, asked, budget, context), limit, context);
  };
  if (!network.bayesian || request.flags.answer == Answer::Derivatives ||
      !request.flags.uses_tallies)
    return as_it_is(network, request);
  std::optional<TreeSearch> plain;
  try {
    if (!simplifies_first) plain = as_it_is(network, request);
  } catch (const TooLarge&) {
    plain.reset();  // The simpler form may have smaller leaves.
  }
  if (plain && plain->run_cost() < kRunsThatPayForRewriting * plain->planning_cost())
    return std::move(*plain);
  const std::unique_ptr<StandIn> simpler = simplify(network, request);
  if (!simpler) return plain ? std::move(*plain) : as_it_is(network, request);
  TreeSearch search = as_it_is(simpler->structure(), simpler->request);
  if (plain && plain->run_cost() < search.run_cost()) return std::move(*plain);
  simpler->restore_numbering(*search.problem);
  // Threads start on stand-ins in any order, and one's tree must not depend on another's.
  if (&network == &structure) simplifies_first = true;
  return search;
}

Plan Query::finish(TreeSearch search, double runs) {
  const Problem& problem = *search.problem;
  if (problem.flags.uses_tallies) improve(search, runs, most_cost(), context);
  if (const std::vector<int>& axes = search.too_wide; !axes.empty()) {
    double bytes = sizeof(double);
    for (const int axis : axes) bytes = std::min(bytes * problem.axes[axis].size, 1e300);
    refuse("the network is too densely connected: one of its tables", bytes, problem, axes);
  }
  // A search that the time limit cut short must not leave its plan in the cache.
  if (options.time_limit > 0) admit(search.run_cost());
  return make_plan(std::move(search), budget, sizeof(double), context);
}

double Query::most_cost() const {
  constexpr double kPredictionError = 3;
  if (options.time_limit == 0) return kMostSlicedCost;
  return kPredictionError * options.time_limit * context.threads() / kSecondsPerCost;
}

void Query::admit(double cost) const {
  constexpr double kLongRun = 60;
  const double seconds = cost * kSecondsPerCost;
  if (options.time_limit > 0 && cost > most_cost()) {
    throw TooLarge("the query would take about " + number_text(std::ceil(10 * seconds) / 10) +
                       " seconds, over the time limit of " + number_text(options.time_limit) +
                       kAnytimeHint,
                   seconds, options.time_limit);
  }
  if (options.time_limit == 0 && seconds > kLongRun && options.before_long_run)
    options.before_long_run(seconds);
}

void Query::refuse(const char* what, double need, const Problem& problem,
                   std::span<const int> axes) const {
  std::vector<int> variables;
  for (const int axis : axes) variables.push_back(problem.axes[axis].variable);
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  try {
    budget.refuse(what, need, names(variables));
  } catch (const TooLarge& error) {
    throw TooLarge(error.what() + std::string(kAnytimeHint), error.need, error.budget,
                   error.variables);
  }
}

void Query::require_fit(const Plan& plan) const {
  if (!plan.fits) refuse("the query", plan.stats.peak_bytes, *plan.problem, plan.costly_axes());
}

Outcome Query::run(const PlanSet::Part& part, const Case& evidence, const RunOptions& run) {
  const Plan& plan = *part.plan;
  require_fit(plan);
  if (auto outcome = evaluate<double>(plan, part.compiled.get(), evidence, run, context))
    return std::move(*outcome);

  // The results' layout depends on the targets alone, so it is the same in the new plan.
  const Plan wide = make_plan(plan.search(), budget, sizeof(Wide), context);
  require_fit(wide);
  Outcome outcome = evaluate<Wide>(wide, nullptr, evidence, run, context).value_or(Outcome{});
  if (!wide.slicing.sizes.empty()) outcome.first_zero = -1;
  return outcome;
}

void Query::require_possible(const Plan& plan, const Outcome& outcome, const Case& evidence) const {
  if (outcome.total.mantissa != 0) return;
  // The observed node nearest to the first table of zeros is the best one to point at.
  std::vector<int> below;
  if (outcome.first_zero >= 0 && plan.slicing.sizes.empty()) below.push_back(outcome.first_zero);
  for (std::size_t i = 0; i < below.size(); ++i) {
    const TreeNode& node = plan.tree.nodes[below[i]];
    if (node.is_join()) below.insert(below.end(), {node.right, node.left});
    const int factor = node.leaf < 0 ? -1 : plan.problem->leaves[node.leaf].factor;
    if (structure.bayesian && factor >= 0 && evidence.has_finding(factor))
      structure.contradiction(factor);
  }
  structure.contradiction(-1);
}

CaseOfEvidence::CaseOfEvidence(int variables, const Evidence& evidence) : states_(variables, -1) {
  for (const Finding& finding : evidence) {
    if (finding.likelihood.empty()) states_[finding.variable] = finding.state;
    if (!finding.likelihood.empty()) set_likelihood(finding.variable, finding.likelihood.data());
  }
}

void CaseOfEvidence::set_likelihood(int variable, const double* weights) {
  likelihoods_.resize(states_.size());
  likelihoods_[variable] = weights;
}

}  // namespace tallynet::engine
