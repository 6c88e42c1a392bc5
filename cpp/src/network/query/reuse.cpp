#include "network/query/reuse.hpp"

#include <algorithm>

#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

using Record = PlanCache::Record;

/// Plans count as cached only while their tables fit the memory that is free.
std::optional<Record> cached(Query& query, const Request& request, double uses) {
  std::optional<Record> record =
      query.cache.use(query.structure, request, query.options.memory, uses);
  if (!record || !record->plans || query.options.memory != 0) return record;
  const auto is_stale = [&](const PlanSet::Part& part) {
    return part.plan->fits != query.budget.allows(part.plan->stats.peak_bytes);
  };
  return std::ranges::any_of(record->plans->parts, is_stale) ? std::nullopt : record;
}

/// Each fourfold rise in uses earns a new search, which costs about what the uses so far have.
void tune_if_due(Query& query, const Request& request, Record& record) {
  constexpr double kMostUsesThatEarn = 3000;
  const bool due = record.uses >= (record.tuned_for == 1 ? 2 : 4 * record.tuned_for);
  if (!due || !record.plans || record.tuned_for >= kMostUsesThatEarn || !request.flags.uses_tallies)
    return;
  const double share =
      record.rival_cost > 0 ? std::min(1.0, record.rival_cost / record.plans->cost) : 1;
  record.plans = tune_plans(query, *record.plans, std::min(record.uses, kMostUsesThatEarn) * share);
  record.tuned_for = record.uses;
  query.cache.store(query.structure, request, query.options.memory, record);
}

Request with_states_left_open(Request request, bool any_variables) {
  for (Role& role : request.roles) {
    role = any_variables ? Role::Soft : role == Role::Fixed ? Role::Observed : role;
  }
  std::ranges::fill(request.states, -1);
  return request;
}

}  // namespace

std::shared_ptr<const PlanSet> exact_plans(Query& query, const Request& request, double uses) {
  if (std::optional<Record> record = cached(query, request, uses)) {
    if (uses > 0) tune_if_due(query, request, *record);
    if (record->plans) return record->plans;
  }
  std::shared_ptr<const PlanSet> plans = make_plans(query, request);
  query.cache.store(query.structure, request, query.options.memory, {plans, uses});
  return plans;
}

std::shared_ptr<const PlanSet> general_plans(Query& query, const Request& request, double uses,
                                             double rival_cost) {
  std::optional<Record> record = cached(query, request, uses);
  if (record && record->rival_cost == 0) return exact_plans(query, request, 0);
  if (!record) {
    if (rival_cost == 0) return nullptr;
    record = {.uses = uses + 1, .rival_cost = rival_cost};
    try {
      record->plans = make_plans(query, request, rival_cost);
    } catch (const TooLarge&) {
      record->plans = nullptr;  // The exact evidence may still fit.
    }
    query.cache.store(query.structure, request, query.options.memory, *record);
  }
  tune_if_due(query, request, *record);
  return record->plans && record->plans->cost <= record->rival_cost ? record->plans : nullptr;
}

std::shared_ptr<const PlanSet> choose_plans(Query& query, const Request& request) {
  constexpr int kSetsBeforeAnySet = 4;
  if (!request.flags.uses_tallies || request.flags.repeatable || query.is_prepared() ||
      query.cache.empty() || query.cache.use(query.structure, request, query.options.memory, 0)) {
    return exact_plans(query, request, 1);
  }
  const auto same_targets = [&](const Request& other) {
    return other.flags == request.flags && other.targets == request.targets;
  };
  const auto same_variables = [&](const Request& other) {
    return other.roles == request.roles && same_targets(other);
  };
  const double same_cost = query.cache.survey(same_variables).second;
  if (auto plans = general_plans(query, with_states_left_open(request, false), 1, same_cost))
    return plans;
  const auto [sets, cost] = query.cache.survey(same_targets);
  if (auto plans = general_plans(query, with_states_left_open(request, true), 1,
                                 sets >= kSetsBeforeAnySet ? cost : 0)) {
    return plans;
  }
  return exact_plans(query, request, 1);
}

}  // namespace tallynet::engine
