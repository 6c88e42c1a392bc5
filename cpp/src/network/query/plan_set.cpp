#include "network/query/plan_set.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "network/query/diagram_rival.hpp"
#include "network/query/query.hpp"
#include "network/query/target_groups.hpp"
#include "network/reduce/excerpt.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kMostBytesKept = std::size_t{64} << 20U;

std::size_t bytes_of(const Plan& plan) {
  return plan.problem->bytes() + plan.tree.bytes() +
         plan.tree.open_axes.size() * sizeof(std::size_t) +
         plan.schedule.steps.size() * sizeof(Step);
}

/// The search may have been started for more than these targets.
Plan finish_group(Query& query, std::span<const int> targets, TreeSearch search, double runs) {
  std::erase_if(search.problem->targets, [&](const VariableAxis& target) {
    return !std::ranges::binary_search(targets, target.variable);
  });
  return query.finish(std::move(search), runs);
}

/// Plans groups of one request's targets from the start.
class GroupPlanner {
 public:
  GroupPlanner(Query& query, const Request& request) : query_(query), request_(request) {}

  Plan plan(std::span<const int> targets, double runs) {
    if (!excerpts_) excerpts_.emplace(query_.structure, request_);
    return finish_group(query_, targets, query_.start(*excerpts_->cut(targets)), runs);
  }

 private:
  Query& query_;
  const Request& request_;
  std::optional<Excerpts> excerpts_;
};

void keep(PlanSet& plans, PlanSet::Part part) {
  const Plan& plan = *part.plan;
  plans.cost +=
      !plan.fits ? kHopelessSize : part.runs() * (part.compiled ? part.compiled->cost : plan.cost);
  plans.planning_cost +=
      kCostPerLeaf * static_cast<double>(plan.problem->leaves.size()) + part.runs() * plan.cost / 2;
  plans.bytes += bytes_of(plan) + (part.compiled ? part.compiled->bytes() : 0);
  plans.parts.push_back(std::move(part));
}

void keep(PlanSet& plans, Plan plan) {
  keep(plans, PlanSet::Part{std::make_shared<const Plan>(std::move(plan))});
}

}  // namespace

void PlanSet::plan_afresh(Query& query, std::span<const std::vector<int>> groups,
                          const std::function<void(const Part&)>& visit) const {
  GroupPlanner planner(query, request);
  for (const std::vector<int>& targets : groups)
    visit({std::make_shared<const Plan>(planner.plan(targets, 1))});
}

namespace {

/// Join trees, unless the rival wins before they are searched.
std::shared_ptr<const PlanSet> make_trees(Query& query, const Request& asked, double limit,
                                          DiagramRival& rival) {
  // Annealing and skipping zeros can make up this much.
  constexpr double kSlack = 300;
  // A leaf holds a block for each state of an Observed variable. If those are many, the leaves of a
  // Soft variable are smaller, since they can be sparse.
  constexpr int kMostBlocks = 256;
  auto plans = std::make_shared<PlanSet>(PlanSet{asked});
  Request& request = plans->request;
  for (int v = 0; v < std::ssize(request.roles); ++v) {
    if (request.roles[v] == Role::Observed && query.structure.states(v) > kMostBlocks)
      request.roles[v] = Role::Soft;
  }
  plans->planning_cost = kCostPerVariable * static_cast<double>(request.roles.size() + 100);
  plans->bytes = request.roles.size() * 16;
  const double most_size = limit > 0 ? kSlack * limit : kHopelessSize;
  TreeSearch all = query.start(request, most_size);
  if (auto winner = rival.before_search(hoped_for_cost(all))) return winner;
  Partition partition = partition_targets(query, request, std::move(all), most_size);
  if (limit > 0 && partition.cost > kSlack * limit) return nullptr;
  const double runs = limit > 0 ? std::min(1.0, limit / partition.cost) : 1;
  keep(*plans, query.finish(std::move(partition.first), runs));
  if (partition.predictions) keep(*plans, std::move(*partition.predictions));
  GroupPlanner planner(query, request);
  std::vector<Group>& groups = partition.groups;
  std::vector<std::optional<Plan>> ready(groups.size());
  query.context.parallel_for(groups.size(), [&](std::size_t g, int /*worker*/) {
    if (std::optional<TreeSearch>& held = groups[g].search)
      ready[g] = finish_group(query, groups[g].targets, std::move(*held), runs);
  });
  for (std::size_t g = 0; g < groups.size(); ++g) {
    std::optional<Plan>& plan = ready[g];
    if (plans->bytes < kMostBytesKept) {
      keep(*plans, plan ? std::move(*plan) : planner.plan(groups[g].targets, runs));
    } else {
      plans->unplanned.push_back(std::move(groups[g].targets));
    }
  }
  plans->cost += (plans->cost + plans->planning_cost) *
                 static_cast<double>(plans->unplanned.size()) /
                 static_cast<double>(plans->parts.size());
  return plans;
}

}  // namespace

std::shared_ptr<const PlanSet> make_plans(Query& query, const Request& request, double limit) {
  DiagramRival rival(query, request, limit);
  std::shared_ptr<const PlanSet> plans;
  try {
    plans = make_trees(query, request, limit, rival);
  } catch (const TooLarge&) {
    if (auto winner = rival.after_search(kHopelessSize)) return winner;
    throw;
  }
  if (!plans || plans->diagram) return plans;
  auto winner = rival.after_search(plans->cost);
  return winner ? winner : plans;
}

std::shared_ptr<const PlanSet> plans_of(Plan plan) {
  auto plans = std::make_shared<PlanSet>();
  keep(*plans, std::move(plan));
  return plans;
}

std::shared_ptr<const PlanSet> tune_plans(Query& query, const PlanSet& plans, double runs) {
  constexpr double kRunsThatPayForSearch = 8;
  constexpr double kMostWorkToPrepareEarly = 3e7;
  auto tuned = std::make_shared<PlanSet>(plans);
  for (PlanSet::Part& part : tuned->parts) {
    if (!part.plan->fits || !part.plan->slicing.sizes.empty() || !part.predicted.empty()) continue;
    const Plan& old = *part.plan;
    const double old_cost = part.compiled ? part.compiled->cost : old.cost;
    const bool searches = runs >= kRunsThatPayForSearch;
    std::shared_ptr<const Plan> plan = part.plan;
    if (searches && !plans.request.flags.repeatable) {
      plan = std::make_shared<const Plan>(query.finish(old.search(), runs * old_cost / old.cost));
    }
    const bool as_before = plan->moves == old.moves && plan->heuristic == old.heuristic;
    if (as_before && part.compiled && part.compiled->skips_zeros == searches) continue;
    std::shared_ptr<const CompiledPlan> compiled;
    if (can_compile(*plan) && (searches || plan->stats.multiply_adds < kMostWorkToPrepareEarly)) {
      compiled = std::make_shared<const CompiledPlan>(compile(*plan, 1, searches, query.context));
    }
    const double cost = compiled ? compiled->cost : plan->cost;
    if (!plan->fits || (part.compiled && cost >= old_cost)) continue;
    tuned->cost += cost - old_cost;
    tuned->bytes +=
        (compiled ? compiled->bytes() : 0) - (part.compiled ? part.compiled->bytes() : 0);
    part.plan = std::move(plan);
    part.compiled = std::move(compiled);
  }
  return tuned;
}

void PlanSet::admit(const Query& query, double runs) const {
  for (const Part& part : parts) query.require_fit(*part.plan);
  query.admit(runs * cost);
}

void add_stats(Stats& total, const Stats& more) {
  total.multiply_adds += more.multiply_adds;
  total.seconds += more.seconds;
  total.input_entries += more.input_entries;
  total.peak_bytes = std::max(total.peak_bytes, more.peak_bytes);
  total.largest_table = std::max(total.largest_table, more.largest_table);
  total.slices = std::max(total.slices, more.slices);
}

}  // namespace tallynet::engine
