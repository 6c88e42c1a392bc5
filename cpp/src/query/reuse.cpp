#include "query/reuse.hpp"

#include <algorithm>

#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

using Record = detail::PlanCache::Record;

/// A route counts as cached only while its tables fit the memory that is free.
std::optional<Record> cached(Query& query, const Request& request, double uses) {
  std::optional<Record> record = query.cache->use(request, query.options.memory, uses);
  if (!record || !record->route || query.options.memory != 0) return record;
  const auto is_stale = [&](const Route::Part& part) {
    return part.plan->fits != query.budget.allows(part.plan->stats.peak_bytes);
  };
  return std::ranges::any_of(record->route->parts, is_stale) ? std::nullopt : record;
}

/// Each fourfold rise in uses earns a new search, which costs about what the uses so far have.
void tune_if_due(Query& query, const Request& request, Record& record) {
  constexpr double kMostUsesThatEarn = 3000;
  const bool due = record.uses >= (record.tuned_for == 1 ? 2 : 4 * record.tuned_for);
  if (!due || !record.route || record.tuned_for >= kMostUsesThatEarn ||
      request.method != Method::Tally)
    return;
  const double share =
      record.rival_cost > 0 ? std::min(1.0, record.rival_cost / record.route->cost) : 1;
  record.route = tune_route(query, *record.route, std::min(record.uses, kMostUsesThatEarn) * share);
  record.tuned_for = record.uses;
  query.cache->store(request, query.options.memory, record);
}

Request with_states_left_open(Request request, bool any_variables) {
  for (Role& role : request.roles) {
    role = any_variables ? Role::Soft : role == Role::Fixed ? Role::Late : role;
  }
  std::ranges::fill(request.states, -1);
  return request;
}

}  // namespace

std::shared_ptr<const Route> exact_route(Query& query, const Request& request, double uses) {
  if (std::optional<Record> record = cached(query, request, uses)) {
    if (uses > 0) tune_if_due(query, request, *record);
    if (record->route) return record->route;
  }
  std::shared_ptr<const Route> route = make_route(query, request);
  query.cache->store(request, query.options.memory, {route, uses});
  return route;
}

std::shared_ptr<const Route> general_route(Query& query, const Request& request, double uses,
                                           double rival_cost) {
  std::optional<Record> record = cached(query, request, uses);
  if (record && record->rival_cost == 0) return exact_route(query, request, 0);
  if (!record) {
    if (rival_cost == 0) return nullptr;
    record = {.uses = uses + 1, .rival_cost = rival_cost};
    try {
      record->route = make_route(query, request, rival_cost);
    } catch (const TooLarge&) {
      record->route = nullptr;  // The exact evidence may still fit.
    }
    query.cache->store(request, query.options.memory, *record);
  }
  tune_if_due(query, request, *record);
  return record->route && record->route->cost <= record->rival_cost ? record->route : nullptr;
}

std::shared_ptr<const Route> choose_route(Query& query, const Request& request) {
  constexpr int kSetsBeforeAnySet = 4;
  if (request.method != Method::Tally || query.cache->empty() ||
      query.cache->use(request, query.options.memory, 0)) {
    return exact_route(query, request, 1);
  }
  const auto same_targets = [&](const Request& other) {
    return other.method == Method::Tally && other.targets == request.targets;
  };
  const auto same_variables = [&](const Request& other) {
    return other.roles == request.roles && same_targets(other);
  };
  const double same_cost = query.cache->survey(same_variables).second;
  if (auto route = general_route(query, with_states_left_open(request, false), 1, same_cost))
    return route;
  const auto [sets, cost] = query.cache->survey(same_targets);
  if (auto route = general_route(query, with_states_left_open(request, true), 1,
                                 sets >= kSetsBeforeAnySet ? cost : 0)) {
    return route;
  }
  return exact_route(query, request, 1);
}

}  // namespace tallynet::engine
