#include "network/anytime/graph/lowering.hpp"

#include <numeric>
#include <utility>

#include "network/anytime/graph/graph_builder.hpp"
#include "network/anytime/graph/particle.hpp"
#include "network/anytime/graph/totals.hpp"
#include "network/reduce/domains.hpp"
#include "network/reduce/gate_parts.hpp"
#include "support/indices.hpp"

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

int draw_amount(const Contribution& input, int state, Random& random) {
  double left = random.uniform();
  int drawn = 0;
  input.for_each_amount(state, [&](int amount, double chance) {
    if (left >= 0) drawn = amount;
    left -= chance;
  });
  return drawn;
}

/// For each of the model's variables, the number of one that stands for its part. A follower joins
/// the parts of its parents.
std::vector<int> parts_by_variable(const Lowered& lowered, const Structure& structure) {
  const FactorGraph& graph = lowered.graph;
  std::vector<int> leader = indices_below(lowered.states.size());
  std::vector<char> is_free(leader.size());
  const auto find = [&](int v) {
    while (leader[v] != v) v = leader[v] = leader[leader[v]];
    return v;
  };
  for (const std::vector<int>& part : graph.parts()) {
    for (const int site : part) {
      const int v = graph.sites[site].original;
      if (v < 0) continue;
      leader[v] = graph.sites[part.front()].original;
      is_free[v] = 1;
    }
  }
  for (const Follower& follower : lowered.followers) {
    is_free[follower.variable] = 1;
    for (const int parent : structure.parents(follower.variable)) {
      const int own = find(follower.variable);
      if (is_free[parent] != 0) leader[find(parent)] = own;
    }
  }
  for (int v = 0; v < std::ssize(leader); ++v) leader[v] = find(v);
  return leader;
}

}  // namespace

int Follower::draw(engine::Query& query, std::span<const int> states, Random& random,
                   std::vector<double>& chances) const {
  const Structure& structure = query.structure;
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
  // Summing the noise takes parents x totals. With no evidence below, it can be drawn instead.
  constexpr double kMostWork = 1000;
  constexpr std::size_t kParentsPerPoll = 256;
  const bool draws_noise = static_cast<double>(parents.size()) * output.last_row() > kMostWork &&
                           std::ranges::min(likelihood) == 1;
  RunningTotal running(gate, output.last_row());
  for (std::size_t i = 0; i < parents.size(); ++i) {
    if ((i + 1) % kParentsPerPoll == 0) query.context.poll();
    const int state = states[parents[i]];
    draws_noise ? running.add(draw_amount(*gate.inputs[i], state, random))
                : running.add(*gate.inputs[i], state);
  }
  const ByTotal totals = running.chances();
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

std::vector<Lowered> split(Lowered whole, const Structure& structure, int most) {
  const std::vector<int> part_of = parts_by_variable(whole, structure);
  const std::vector<std::vector<int>> graph_parts = whole.graph.parts();
  const auto part_of_sites = [&](const std::vector<int>& sites) {
    return part_of[whole.graph.sites[sites.front()].original];
  };
  std::vector<int> sizes(part_of.size());
  for (const std::vector<int>& sites : graph_parts)
    sizes[part_of_sites(sites)] += static_cast<int>(sites.size());
  for (const Follower& follower : whole.followers) ++sizes[part_of[follower.variable]];

  // A group is closed once it is large enough, unless what is left would be too small.
  const int least = size_of(whole) / most + 1;
  std::vector<int> group_of(sizes.size());
  int last = 0;
  for (int part = 0, filled = 0, left = size_of(whole); part < std::ssize(sizes); ++part) {
    if (filled >= least && left >= least) {
      ++last;
      filled = 0;
    }
    group_of[part] = last;
    filled += sizes[part];
    left -= sizes[part];
  }
  std::vector<Lowered> groups;
  if (last == 0) {
    groups.push_back(std::move(whole));
    return groups;
  }
  std::vector<std::vector<int>> kept(last + 1);
  for (const std::vector<int>& sites : graph_parts) {
    std::vector<int>& own = kept[group_of[part_of_sites(sites)]];
    own.insert(own.end(), sites.begin(), sites.end());
  }
  for (std::vector<int>& sites : kept) {
    std::ranges::sort(sites);
    groups.push_back({whole.graph.subgraph(sites), {}, whole.states});
  }
  for (Follower& follower : whole.followers)
    groups[group_of[part_of[follower.variable]]].followers.push_back(std::move(follower));
  return groups;
}

}  // namespace tallynet::anytime
