#include "network/reduce/reduce.hpp"

#include <algorithm>
#include <vector>

#include "network/reduce/gate_forms.hpp"
#include "network/reduce/nested_counts.hpp"

namespace tallynet::engine {
namespace {

LiveFactors find_live_factors(const Structure& structure, const Request& request) {
  const bool detect = request.flags.finds_gates;
  LiveFactors live{structure.relevant_factors(request.roles, request.targets),
                   std::vector<const Gate*>(structure.factors.size())};
  for (int f = 0; f < std::ssize(live.gates); ++f) {
    live.gates[f] = structure.factors[f].gate;
    if (detect && live.relevant[f] != 0 && live.gates[f] == nullptr) {
      live.gates[f] = structure.gate_in_large_table(f);
    }
  }
  return live;
}

/// A sum must be taken before the maximum over any variable that shares a table with it. An axis
/// closes when its last leaf is joined, so each such variable gets one more leaf, of ones, which is
/// joined only after the sums.
void hold_maximised_variables_open(LeafWriter& writer) {
  const Problem& problem = writer.problem;
  std::vector<char> beside_a_sum(problem.axes.size());
  for (const Leaf& leaf : problem.leaves) {
    const auto dimensions = leaf.dimensions.in(problem.dimensions);
    if (std::ranges::all_of(dimensions, [&](Dimension dimension) {
          return problem.axes[dimension.axis].maximised;
        }))
      continue;
    for (const Dimension& dimension : dimensions) beside_a_sum[dimension.axis] = 1;
  }
  for (const int target : writer.request.targets) {
    const int axis = writer.variable_axes[target].dimension.axis;
    if (axis < 0 || beside_a_sum[axis] == 0) continue;
    writer.add_variable(target);
    writer.write_ones();
  }
}

}  // namespace

Problem reduce(const Structure& structure, const Request& request, const Budget& budget,
               Context& context) {
  LiveFactors live = find_live_factors(structure, request);
  Domains domains(structure, request);
  Twins twins;
  const Flags& flags = request.flags;
  if (flags.prunes_zeros) {
    const std::vector<Slack> slack = propagate(structure, request, live, domains);
    if (flags.uses_tallies && std::ranges::any_of(live.gates, std::identity())) {
      find_nested_counts(structure, domains, slack, live);
      if (flags.merges_twins) twins = find_twins(structure, request, live, domains, slack);
    }
  }

  Problem problem{.flags = flags, .needs_total = request.needs_total};
  const auto factors = static_cast<int>(structure.factors.size());
  const auto relevant = static_cast<std::size_t>(std::ranges::count(live.relevant, 1));
  for (int f = 0; flags.approximates && f < factors; ++f) {
    const Gate* gate = structure.factors[f].gate;
    if (gate != nullptr && gate->combine == Combine::Sum && domains.count(f) == 1)
      ++live.known_sums;
  }
  problem.values.reserve(16 * relevant);
  problem.kept_states.reserve(relevant);
  problem.table_sources.reserve(relevant / 2);
  problem.axes.reserve(relevant);
  problem.leaves.reserve(relevant + 8);
  problem.dimensions.reserve(3 * relevant);

  LeafWriter writer(structure, request, live, domains, budget, context, problem);
  GateShape shape(writer);
  for (int f = 0; f < factors; ++f) {  // Gates go first, since a tally may become its node's axis.
    if (live.relevant[f] == 0 || live.gates[f] == nullptr) continue;
    if (structure.factors[f].gate == nullptr) problem.pinned.push_back(f);
    shape.assign(f, *live.gates[f], twins);
    write_gate(shape);
  }
  for (int f = 0; f < factors; ++f) {
    if (live.relevant[f] == 0 || live.gates[f] != nullptr) continue;
    if (const TwinGroup* group = twins.find(f)) {
      problem.pinned.push_back(f);
      write_twin_prior(writer, *group);
      writer.variable_axes[f] = writer.variable_axes[group->leader];
      writer.variable_axes[f].variable = f;
    } else {
      writer.write_table(f);
    }
  }
  if (flags.answer == Answer::Joint) {
    for (const int target : request.targets) {
      if (writer.has_axis(target)) writer.add_variable(target);
    }
    problem.joint_leaf = writer.write_ones();
  }
  for (int v = 0; v < structure.variable_count(); ++v) {
    const bool soft = request.roles[v] == Role::Soft;
    const VariableAxis& own_axis = writer.variable_axes[v];
    const bool in_no_leaf =
        own_axis.dimension.axis < 0
            ? !structure.bayesian && writer.has_axis(v)
            : problem.axes[own_axis.dimension.axis].is_tally && own_axis.leaf < 0;
    if (!soft && !in_no_leaf) continue;
    writer.add_variable(v);
    writer.write_ones(soft ? v : -1);
  }
  if (flags.maximises) hold_maximised_variables_open(writer);

  if (problem.leaves.empty()) writer.write_ones();
  problem.targets.reserve(request.targets.size());
  for (const int target : request.targets) problem.targets.push_back(writer.variable_axes[target]);
  return problem;
}

}  // namespace tallynet::engine
