#include "network/query/plan_cache.hpp"

#include <algorithm>

#include "network/reduce/sources.hpp"

namespace tallynet::engine {

void PlanCache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

bool PlanCache::empty() {
  const std::scoped_lock lock(mutex_);
  return entries_.empty();
}

std::list<PlanCache::Entry>::iterator PlanCache::find(const Request& request, std::size_t memory) {
  return std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.memory == memory && entry.request == request;
  });
}

std::optional<PlanCache::Record> PlanCache::use(const Structure& structure, const Request& request,
                                                std::size_t memory, double uses) {
  const std::scoped_lock lock(mutex_);
  const auto entry = find(request, memory);
  if (entry == entries_.end()) return std::nullopt;
  // Numbers change only while no query runs, so no other thread can be reading these plans.
  const std::uint64_t since = std::exchange(entry->revision, structure.revision());
  const auto refills = [&](const PlanSet::Part& part) {
    return part.plan->fits && refill(*part.plan->problem, structure, since);
  };
  const auto holds = [&](const PlanSet& plans) {
    return plans.diagram ? structure.zeros_hold(since) : std::ranges::all_of(plans.parts, refills);
  };
  if (since != structure.revision() && entry->record.plans && !holds(*entry->record.plans)) {
    entries_.erase(entry);
    return std::nullopt;
  }
  entries_.splice(entries_.begin(), entries_, entry);
  entry->record.uses += uses;
  return entry->record;
}

void PlanCache::store(const Structure& structure, const Request& request, std::size_t memory,
                      const Record& record) {
  constexpr std::size_t kMostEntries = 24;
  constexpr std::size_t kMostBytes = std::size_t{96} << 20U;
  const std::scoped_lock lock(mutex_);
  if (const auto old = find(request, memory); old != entries_.end()) entries_.erase(old);
  entries_.push_front({request, memory, structure.revision(), record});
  std::size_t count = 0;
  std::size_t bytes = 0;
  entries_.remove_if([&](const Entry& entry) {
    const std::size_t own =
        16 * entry.request.roles.size() + (entry.record.plans ? entry.record.plans->bytes : 0);
    // The newest stays whatever its size: it is the likeliest to be asked for again.
    if (count == kMostEntries || (count > 0 && bytes + own > kMostBytes)) return true;
    ++count;
    bytes += own;
    return false;
  });
}

}  // namespace tallynet::engine
