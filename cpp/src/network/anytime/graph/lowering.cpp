#include "network/anytime/graph/lowering.hpp"

#include <numeric>
#include <utility>

#include "network/anytime/graph/graph_builder.hpp"
#include "network/anytime/graph/particle.hpp"
#include "network/anytime/graph/totals.hpp"
#include "network/reduce/domains.hpp"
#include "network/reduce/gate_parts.hpp"

namespace tallynet::anytime {
namespace {

using engine::FactorView;
using engine::Structure;

/// Past this range of logs, a likelihood would lose its smallest weights as doubles.
constexpr double kWidestLikelihood = 600;

/// The model's variables, without the states that the evidence rules out.
GraphBuilder declare(engine::Query& query, const Evidence& evidence,
                     const engine::Request& request) {
  const Structure& structure = query.structure;
  engine::LiveFactors live{structure.relevant_factors(request.roles, {})};
  for (const FactorView& factor : structure.factors) live.gates.push_back(factor.gate);
  engine::Domains domains(structure, request);
  engine::propagate(structure, request, live, domains);
  const engine::CaseOfEvidence given(structure.variable_count(), evidence);
  const double* const* likelihoods = given.view().likelihoods;

  GraphBuilder builder;
  for (int v = 0; v < structure.variable_count(); ++v) {
    std::vector<double> logs(structure.states(v));
    for (int s = 0; s < std::ssize(logs); ++s) {
      if (likelihoods != nullptr && likelihoods[v] != nullptr)
        logs[s] = std::log(likelihoods[v][s]);
      if (domains.alive(v)[s] == 0) logs[s] = kNever;
    }
    builder.add_variable(v, std::move(logs));
  }
  return builder;
}

/// Empty if the logs are too far apart.
std::vector<double> likelihood_of(std::vector<double> logs) {
  const double greatest = std::ranges::max(logs);
  for (double& log : logs) {
    if (log != kNever && log < greatest - kWidestLikelihood) return {};
    log = std::exp(log - greatest);
  }
  return logs;
}

void add_summed_out(GraphBuilder& builder, const FactorView& factor,
                    std::span<const double> likelihood) {
  if (factor.normalised && std::ranges::min(likelihood) == 1) return;
  if (factor.gate != nullptr) return add_gate(builder, *factor.gate, factor.scope, likelihood);
  std::vector<double> sums;
  for (std::size_t row = 0; row < factor.values.size(); row += likelihood.size())
    sums.push_back(
        std::inner_product(likelihood.begin(), likelihood.end(), &factor.values[row], 0.0));
  builder.add_table(factor.scope.first(factor.scope.size() - 1), sums);
}

}  // namespace

int Follower::draw(const Structure& structure, std::span<const int> states, Random& random,
                   std::vector<double>& chances) const {
  const FactorView& factor = structure.factors[variable];
  const std::span<const int> parents = structure.parents(variable);
  const auto size = static_cast<int>(likelihood.size());
  chances.assign(size, 0);
  if (factor.gate == nullptr) {
    std::size_t row = 0;
    for (const int parent : parents) row = row * structure.states(parent) + states[parent];
    for (int s = 0; s < size; ++s) chances[s] = factor.values[row * size + s] * likelihood[s];
    return draw_state(chances, random);
  }
  const Gate& gate = *factor.gate;
  const engine::Output output(gate, size);
  ByTotal totals = with_input({Wide(1)}, gate.combine, gate.leak, 0, output.last_row());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    if (engine::amount_bounds(*gate.inputs[i], states[parents[i]]).high == 0) continue;
    totals =
        with_input(totals, gate.combine, *gate.inputs[i], states[parents[i]], output.last_row());
  }
  ByTotal joint(size);
  for (int total = 0; total < std::ssize(totals); ++total) {
    if (output.is_function()) joint[output.state(total)] += totals[total];
    for (int s = 0; !output.is_function() && s < size; ++s)
      joint[s] += totals[total] * Wide(output.probability(total, s));
  }
  Wide sum;
  for (int s = 0; s < size; ++s) sum += joint[s] = (joint[s] * Wide(likelihood[s])).tidy();
  for (int s = 0; s < size; ++s) chances[s] = static_cast<double>(joint[s] / sum);
  return draw_state(chances, random);
}

Lowered lower(engine::Query& query, const Evidence& evidence, std::span<const int> targets,
              std::span<const char> wanted, std::span<const char> summable) {
  const Structure& structure = query.structure;
  const engine::Request request = query.request(engine::Goal::Marginals, evidence, {});
  GraphBuilder builder = declare(query, evidence, request);
  std::vector<char> sampled(wanted.begin(), wanted.end());
  std::vector<Follower> followers;
  if (structure.bayesian) {
    const std::vector<char> relevant = structure.relevant_factors(request.roles, targets);
    for (std::size_t v = 0; v < sampled.size(); ++v)
      sampled[v] = relevant[v] != 0 ? wanted[v] : char{0};
    std::vector<int> order = structure.parents_first(relevant);
    std::ranges::reverse(order);  // A node's prior then holds all that its children say of it.
    for (const int v : order) {
      query.context.poll();
      const FactorView& factor = structure.factors[v];
      const bool fixed = builder.fixed_state(v) >= 0;
      std::vector<double> likelihood;
      if (fixed || (summable[v] != 0 && !builder.is_coupled(v)))
        likelihood = likelihood_of(builder.site(v).priors);
      if (!likelihood.empty()) {
        add_summed_out(builder, factor, likelihood);
        if (std::exchange(sampled[v], 0) != 0 && !fixed)
          followers.push_back({v, std::move(likelihood)});
      } else if (factor.gate != nullptr) {
        add_gate(builder, *factor.gate, factor.scope, {});
      } else {
        builder.add_table(factor.scope, factor.values);
      }
    }
    std::ranges::reverse(followers);
  } else {
    for (const FactorView& factor : structure.factors)
      builder.add_table(factor.scope, factor.values);
  }
  std::vector<int> states;
  for (int v = 0; v < structure.variable_count(); ++v) {
    const std::vector<double>& priors = builder.site(v).priors;
    states.push_back(static_cast<int>(std::ranges::max_element(priors) - priors.begin()));
  }
  return {std::move(builder).finish(sampled), std::move(followers), std::move(states)};
}

}  // namespace tallynet::anytime
