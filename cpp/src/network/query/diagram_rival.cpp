#include "network/query/diagram_rival.hpp"

#include <algorithm>

#include "network/diagram/diagram.hpp"

namespace tallynet::engine {

DiagramRival::DiagramRival(Query& query, const Request& request, double limit)
    : query_(query), request_(request), limit_(limit) {}

std::shared_ptr<const PlanSet> DiagramRival::before_search(double tree_cost) {
  // The search may yet lower the trees' cost by much, and itself takes seconds at most.
  return attempt(tree_cost, kMostDiagramCost / (tree_cost < kHopelessSize ? 3 : 1));
}

std::shared_ptr<const PlanSet> DiagramRival::after_search(double tree_cost) {
  return attempt(tree_cost, kMostDiagramCost);
}

std::shared_ptr<const PlanSet> DiagramRival::attempt(double tree_cost, double most_effort) {
  constexpr double kShareOfTreeCost = 0.4;
  constexpr double kLeastEffort = 2e7;
  constexpr double kFewObservedGates = 4;
  if (tree_cost * kShareOfTreeCost < kLeastEffort) return nullptr;
  if (!request_.flags.uses_tallies || !query_.structure.bayesian) return nullptr;

  double effort = std::min(most_effort, kShareOfTreeCost * tree_cost);
  if (limit_ > 0) effort = std::min(effort, limit_);
  if (const double seconds = query_.options.time_limit; seconds > 0) {
    effort = std::min(effort, seconds / kSecondsPerCost);
  }
  // Many observed gates make a puzzle such as Minesweeper, on which a diagram seldom wins.
  double observed_gates = 0;
  for (int v = 0; v < std::ssize(request_.roles); ++v) {
    const bool has_parents = query_.structure.factors[v].scope.size() > 1;
    observed_gates += has_parents && request_.roles[v] != Role::Free ? 1 : 0;
  }
  const double crowding = std::max(1.0, observed_gates / kFewObservedGates);
  effort /= crowding * crowding;

  if (!built_ && effort > std::max(kLeastEffort, 2 * tried_)) {
    tried_ = effort;
    built_ = Diagram::compile(query_.model, request_, effort, query_.budget, query_.context);
  }
  if (!built_ || built_->cost >= tree_cost) return nullptr;
  return std::make_shared<const PlanSet>(PlanSet{
      .request = request_,
      .cost = built_->cost,
      .planning_cost = built_->building_cost,
      .bytes = built_->bdd.nodes.size() * sizeof(diagram::Node) + 100 * request_.roles.size(),
      .diagram = built_});
}

}  // namespace tallynet::engine
