#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "network/model/messages.hpp"
#include "network/query/marginals.hpp"
#include "network/query/reuse.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

void note_failures(const Model& model, const Wide& total, Posterior& posterior) {
  constexpr double kRounding = 1e-12;
  if (!(total.mantissa > 0)) {
    posterior.failures.emplace_back("the approximate P(evidence) is not positive");
    posterior.log_evidence = std::numeric_limits<double>::quiet_NaN();
  }
  for (std::size_t i = 0; i < posterior.variables.size(); ++i) {
    for (std::size_t at = posterior.offsets[i]; at < posterior.offsets[i + 1]; ++at) {
      const double value = posterior.probabilities[at];
      if (value >= -kRounding && value <= 1 + kRounding) continue;
      posterior.failures.push_back(in_quotes(model.variables()[posterior.variables[i]].name) +
                                   " has the probability " + number_text(value) +
                                   ", outside [0, 1]");
      break;
    }
  }
}

}  // namespace

std::span<const double> Posterior::operator[](int variable) const {
  const bool in_place =
      variable >= 0 && variable < std::ssize(variables) && variables[variable] == variable;
  const auto target =
      in_place ? variables.begin() + variable : std::ranges::find(variables, variable);
  if (target == variables.end())
    throw EvidenceError("variable " + std::to_string(variable) + " was not a target");
  const auto i = target - variables.begin();
  return {probabilities.data() + offsets[i], probabilities.data() + offsets[i + 1]};
}

Posterior infer(const Model& model, const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  return engine::infer(query, evidence, query.targets());
}

Posterior engine::infer(Query& query, const Evidence& evidence, std::vector<int> variables) {
  const Model& model = query.model;
  const QueryOptions& options = query.options;
  Request request = query.request(Goal::Marginals, evidence, std::move(variables));
  const auto plans = choose_plans(query, request);
  plans->admit(query);

  Posterior posterior{std::move(request.targets)};
  const std::size_t targets = posterior.variables.size();
  posterior.offsets.resize(targets + 1);
  for (std::size_t i = 0; i < targets; ++i) {
    posterior.offsets[i + 1] =
        posterior.offsets[i] + query.structure.states(posterior.variables[i]);
  }
  posterior.probabilities.resize(posterior.offsets.back());
  std::vector<double*> out(request.roles.size());
  for (std::size_t i = 0; i < targets; ++i)
    out[posterior.variables[i]] = &posterior.probabilities[posterior.offsets[i]];

  if (!plans->is_one_plan()) query.context.report_only("targets");
  const CaseOfEvidence given(query.structure.variable_count(), evidence);
  const Wide total = find_marginals(query, *plans, given.view(), out, posterior.stats);
  posterior.stats.reused = query.reused();
  if (total.mantissa > 0) posterior.log_evidence = total.log();
  // Rounding should not show in the probability of no evidence, or lift any above 1.
  const auto is_state = [](const Finding& finding) { return finding.likelihood.empty(); };
  if ((evidence.empty() || posterior.log_evidence > 0) && options.method != Method::RankOne &&
      model.is_bayesian() && std::ranges::all_of(evidence, is_state) &&
      std::ranges::all_of(model.factors(), &Factor::normalised)) {
    posterior.log_evidence = 0;
  }
  posterior.approximate = options.method == Method::RankOne;
  if (posterior.approximate) note_failures(model, total, posterior);
  return posterior;
}

}  // namespace tallynet
