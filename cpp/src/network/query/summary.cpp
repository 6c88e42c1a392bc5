// The queries that describe a plan without running it.
#include <algorithm>
#include <utility>

#include "network/diagram/diagram.hpp"
#include "network/plan/slicer.hpp"
#include "network/query/reuse.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

using engine::Plan;

void describe_triangulation(const Plan& plan, engine::Query& query, PlanSummary& summary) {
  const std::vector<engine::Axis>& axes = plan.problem->axes;
  engine::JoinTree pieces(*plan.problem);
  engine::join_groups(pieces);
  engine::EliminationLog log;
  std::vector<int> order =
      triangulate(pieces, plan.heuristic, engine::kHopelessSize, query.context, &log).order;

  // An unobserved gate and its tally are two axes of one variable.
  const auto by_variable = [&](const std::vector<std::pair<int, int>>& edges) {
    std::vector<std::pair<int, int>> named;
    for (const auto& [a, b] : edges) {
      if (axes[a].variable != axes[b].variable)
        named.emplace_back(std::minmax(axes[a].variable, axes[b].variable));
    }
    std::ranges::sort(named);
    named.erase(std::unique(named.begin(), named.end()), named.end());
    return named;
  };
  summary.edges = by_variable(log.edges);
  summary.fill_edges = by_variable(log.fill_edges);
  std::erase_if(summary.fill_edges,
                [&](const auto& edge) { return std::ranges::binary_search(summary.edges, edge); });

  std::vector<std::size_t> turn(axes.size());
  for (std::size_t i = 0; i < order.size(); ++i) turn[order[i]] = i;
  std::vector<char> inside_another(order.size());
  std::vector<char> listed(query.structure.variable_count());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const int variable = axes[order[i]].variable;
    if (std::exchange(listed[variable], 1) == 0) summary.order.push_back(variable);
    const std::vector<int>& neighbours = log.neighbours[i];
    if (!neighbours.empty()) {
      const std::size_t next =
          turn[std::ranges::min(neighbours, {}, [&](int axis) { return turn[axis]; })];
      if (log.neighbours[next].size() + 1 == neighbours.size()) inside_another[next] = 1;
    }
    if (inside_another[i] != 0) continue;
    std::vector<int>& clique = summary.cliques.emplace_back(1, variable);
    double size = axes[order[i]].size;
    for (const int axis : neighbours) {
      clique.push_back(axes[axis].variable);
      size *= axes[axis].size;
    }
    std::ranges::sort(clique);
    clique.erase(std::unique(clique.begin(), clique.end()), clique.end());
    summary.total_clique_size += size;
  }
}

/// Adds up the parts' figures, and returns the costliest part's plan; null for a diagram.
std::shared_ptr<const Plan> costliest_plan(engine::Query& query, const Evidence& evidence,
                                           Stats& stats) {
  const auto plans =
      exact_plans(query, query.request(engine::Goal::Marginals, evidence, query.targets()), 0);
  std::shared_ptr<const Plan> costliest;
  const auto count = [&](const engine::PlanSet::Part& part) {
    engine::add_stats(stats, part.plan->stats);
    if (!costliest || part.plan->cost > costliest->cost) costliest = part.plan;
  };
  std::ranges::for_each(plans->parts, count);
  plans->plan_afresh(query, plans->unplanned, count);
  if (plans->diagram) stats = plans->diagram->stats;
  stats.reused = query.reused();
  return costliest;
}

}  // namespace

PlanSummary plan(const Model& model, const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  PlanSummary summary;
  if (const auto costliest = costliest_plan(query, evidence, summary.stats)) {
    describe_triangulation(*costliest, query, summary);
  }
  return summary;
}

std::vector<int> split_variables(const Model& model, const Evidence& evidence, int parts,
                                 const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  Stats unused;
  const std::shared_ptr<const Plan> plan = costliest_plan(query, evidence, unused);
  if (!plan) return {};
  engine::Slicer slicer(plan->tree);
  std::vector<int> variables;
  for (double made = 1; made < parts;) {
    const int axis = slicer.best_index(true);
    if (axis < 0) break;
    slicer.slice(axis);
    const int variable = plan->problem->axes[axis].variable;
    const bool has_finding =
        std::ranges::find(evidence, variable, &Finding::variable) != evidence.end();
    if (has_finding || std::ranges::find(variables, variable) != variables.end()) continue;
    variables.push_back(variable);
    made *= query.structure.states(variable);
  }
  return variables;
}

}  // namespace tallynet
