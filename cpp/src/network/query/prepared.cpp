#include "tallynet/prepared.hpp"

#include <utility>

#include "network/model/access.hpp"
#include "network/query/query.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {

using engine::Query;
using engine::Role;

struct PreparedQuery::State {
  Model model;
  QueryOptions options;
  Evidence fixed;
  engine::Preparation preparation;

  /// Calls answer(query, all the evidence).
  template <class Answer>
  auto run(const Evidence& evidence, const Answer& answer, bool as_declared = false) {
    Query query(as_declared ? model : engine::best_form(model), options, &preparation);
    if (fixed.empty()) return answer(query, evidence);
    Evidence all = fixed;
    all.insert(all.end(), evidence.begin(), evidence.end());
    return answer(query, all);
  }
};

PreparedQuery::PreparedQuery(Model model, EvidencePattern pattern, QueryOptions options)
    : state_(new State{std::move(model), std::move(options), std::move(pattern.fixed)}) {
  const Query query(state_->model, state_->options);
  std::vector<int> named = pattern.observed;
  named.insert(named.end(), pattern.optional.begin(), pattern.optional.end());
  for (const Finding& finding : state_->fixed) named.push_back(finding.variable);
  query.check_variables(named);
  std::vector<Role>& roles = state_->preparation.roles =
      query.request(engine::Goal::Marginals, state_->fixed, query.targets()).roles;
  for (const int variable : pattern.observed) roles[variable] = Role::Observed;
  for (const int variable : pattern.optional) roles[variable] = Role::Soft;
}

PreparedQuery::PreparedQuery(PreparedQuery&&) noexcept = default;
PreparedQuery& PreparedQuery::operator=(PreparedQuery&&) noexcept = default;
PreparedQuery::~PreparedQuery() = default;

const Model& PreparedQuery::model() const { return state_->model; }

void PreparedQuery::set_parameters(std::span<const double> values) {
  Model& model = state_->model;
  const bool plans_another_form = &engine::best_form(model) != &model;
  tallynet::set_parameters(model, values);
  // The plans point into the numbers that they were made from. Those are left behind if the change
  // had to copy a snapshot that others share, or if they belonged to another form of the model.
  if (plans_another_form || ModelAccess::derived(model) == nullptr)
    state_->preparation.cache.clear();
}

Posterior PreparedQuery::infer(const Evidence& evidence) {
  return state_->run(evidence, [](Query& query, const Evidence& all) {
    return engine::infer(query, all, query.targets());
  });
}

JointPosterior PreparedQuery::joint(const Evidence& evidence) {
  return state_->run(evidence, [](Query& query, const Evidence& all) {
    return engine::joint(query, all, query.targets());
  });
}

Explanation PreparedQuery::explain(const Evidence& evidence) {
  return state_->run(evidence, [](Query& query, const Evidence& all) {
    return engine::explain(query, all, query.targets());
  });
}

std::vector<std::int32_t> PreparedQuery::sample(std::size_t count, std::uint64_t seed,
                                                const Evidence& evidence) {
  return state_->run(evidence, [&](Query& query, const Evidence& all) {
    return engine::sample(query, all, count, seed);
  });
}

Gradient PreparedQuery::gradient(const Evidence& evidence, const std::optional<Finding>& of) {
  return state_->run(
      evidence, [&](Query& query, const Evidence& all) { return engine::gradient(query, all, of); },
      true);
}

PreparedQuery prepare(Model model, EvidencePattern pattern, QueryOptions options) {
  return {std::move(model), std::move(pattern), std::move(options)};
}

}  // namespace tallynet
