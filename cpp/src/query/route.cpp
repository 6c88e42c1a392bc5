#include "query/route.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "query/barren.hpp"
#include "query/query.hpp"
#include "reduce/excerpt.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kMostBytesKept = std::size_t{64} << 20U;

std::size_t bytes_of(const Plan& plan) {
  return plan.problem->bytes() + plan.tree.bytes() + plan.tree.held.size() * sizeof(std::size_t) +
         plan.schedule.steps.size() * sizeof(Step);
}

/// Plans the groups of one request.
class GroupPlanner {
 public:
  GroupPlanner(Query& query, const Request& request) : query_(query), request_(request) {}

  Plan plan(Group group, double runs) {
    if (!group.draft) {
      if (!excerpts_) excerpts_.emplace(query_.structure, request_);
      group.draft = query_.draft(excerpts_->reduce(group.targets, query_.budget, query_.context));
    }
    std::erase_if(group.draft->problem->targets, [&](const Placement& target) {
      return !std::ranges::binary_search(group.targets, target.variable);
    });
    return query_.finish(std::move(*group.draft), runs);
  }

 private:
  Query& query_;
  const Request& request_;
  std::optional<Excerpts> excerpts_;
};

void keep(Route& route, Plan plan) {
  route.cost += plan.fits ? plan.cost : kHopelessSize;
  route.planning_cost +=
      kCostPerLeaf * static_cast<double>(plan.problem->leaves.size()) + plan.cost / 2;
  route.bytes += bytes_of(plan);
  route.parts.push_back({std::make_shared<const Plan>(std::move(plan))});
}

}  // namespace

void Route::for_each_part(Query& query, const std::function<void(const Part&)>& visit) const {
  for (const Part& part : parts) visit(part);
  GroupPlanner planner(query, request);
  for (const std::vector<int>& targets : unplanned)
    visit({std::make_shared<const Plan>(planner.plan({targets}, 1))});
}

std::shared_ptr<const Route> make_route(Query& query, const Request& request, double limit) {
  // Annealing and skipping zeros can make up this much.
  constexpr double kSlack = 300;
  constexpr double kCostPerVariable = 300;
  auto route = std::make_shared<Route>(Route{request});
  route->planning_cost = kCostPerVariable * static_cast<double>(request.roles.size() + 100);
  route->bytes = request.roles.size() * 16;
  Partition partition =
      partition_targets(query, request, limit > 0 ? kSlack * limit : kHopelessSize);
  if (limit > 0 && partition.cost > kSlack * limit) return nullptr;
  const double runs = limit > 0 ? std::min(1.0, limit / partition.cost) : 1;
  keep(*route, query.finish(std::move(partition.first), runs));
  GroupPlanner planner(query, request);
  for (Group& group : partition.groups) {
    if (route->bytes < kMostBytesKept) {
      keep(*route, planner.plan(std::move(group), runs));
    } else {
      route->unplanned.push_back(std::move(group.targets));
    }
  }
  route->cost += (route->cost + route->planning_cost) *
                 static_cast<double>(route->unplanned.size()) /
                 static_cast<double>(route->parts.size());
  return route;
}

std::shared_ptr<const Route> tune_route(Query& query, const Route& route, double runs) {
  constexpr double kRunsThatPayForSearch = 8;
  constexpr double kMostWorkToPrepareEarly = 3e7;
  auto tuned = std::make_shared<Route>(route);
  for (Route::Part& part : tuned->parts) {
    if (!part.plan->fits || !part.plan->slicing.sizes.empty()) continue;
    const Plan& old = *part.plan;
    const double old_cost = part.program ? part.program->cost : old.cost;
    const bool searches = runs >= kRunsThatPayForSearch;
    std::shared_ptr<const Plan> plan = part.plan;
    if (searches) {
      plan = std::make_shared<const Plan>(
          query.finish(old.problem, old.draft(), runs * old_cost / old.cost));
    }
    const bool as_before = plan->moves == old.moves && plan->heuristic == old.heuristic;
    if (as_before && part.program && part.program->skips_zeros == searches) continue;
    std::shared_ptr<const Program> program;
    if (can_compile(*plan) && (searches || plan->stats.multiply_adds < kMostWorkToPrepareEarly)) {
      program = std::make_shared<const Program>(compile(*plan, 1, searches, query.context));
    }
    const double cost = program ? program->cost : plan->cost;
    if (!plan->fits || (part.program && cost >= old_cost)) continue;
    tuned->cost += cost - old_cost;
    tuned->bytes += (program ? program->bytes() : 0) - (part.program ? part.program->bytes() : 0);
    part.plan = std::move(plan);
    part.program = std::move(program);
  }
  return tuned;
}

Wide follow_route(Query& query, const Route& route, const Case& evidence,
                  std::span<double* const> out, Stats& stats) {
  for (const Route::Part& part : route.parts) query.require_fit(*part.plan);
  Wide total;
  double done = 0;
  const auto all = static_cast<double>(route.parts.size() + route.unplanned.size());
  route.for_each_part(query, [&](const Route::Part& part) {
    const Plan& plan = *part.plan;
    const Outcome outcome = query.run(plan, part.program.get(), evidence);
    if (!plan.problem->approximate) query.require_possible(plan, outcome, route.request);
    if (plan.problem->needs_total) total = outcome.total;
    add_stats(stats, plan.stats);
    if (all > 1) query.context.report("targets", ++done, all);
    const std::vector<Placement>& targets = plan.problem->targets;
    for (std::size_t i = 0; i < targets.size(); ++i)
      write_marginal(plan, i, outcome.marginals.data(), evidence, {}, out[targets[i].variable]);
  });
  return total;
}

void add_stats(Stats& total, const Stats& more) {
  total.multiply_adds += more.multiply_adds;
  total.input_entries += more.input_entries;
  total.peak_bytes = std::max(total.peak_bytes, more.peak_bytes);
  total.largest_table = std::max(total.largest_table, more.largest_table);
  total.slices = std::max(total.slices, more.slices);
}

}  // namespace tallynet::engine
