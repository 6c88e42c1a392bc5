// The plans that queries have used, and how often.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "network/query/plan_set.hpp"
#include "network/reduce/structure.hpp"
#include "support/fork_safe_mutex.hpp"

namespace tallynet::engine {

/// Any thread may use it. Plans are filed under the whole request and the memory option, and the
/// least recently used go first when it is full.
class PlanCache {
 public:
  struct Record {
    std::shared_ptr<const PlanSet> plans;  ///< Null if they would cost too much.
    double uses = 0;
    double tuned_for = 1;  ///< What `uses` was when they were last annealed.
    /// For plans that serve many cases: the cost of planning for one case and running that instead.
    double rival_cost = 0;
  };

  /// The record, after adding `uses` to it and bringing its plans up to the model's numbers.
  std::optional<Record> use(const Structure& structure, const Request& request, std::size_t memory,
                            double uses);
  void store(const Structure& structure, const Request& request, std::size_t memory,
             const Record& record);
  bool empty();
  void clear();

  /// How many records made for one case pass the test, and the mean cost of making and running one.
  template <class Test>
  std::pair<int, double> survey(Test test) {
    const std::scoped_lock lock(mutex_);
    int count = 0;
    double cost = 0;
    for (const Entry& entry : entries_) {
      if (entry.record.rival_cost > 0 || !entry.record.plans || !test(entry.request)) continue;
      ++count;
      cost += entry.record.plans->cost + entry.record.plans->planning_cost;
    }
    return {count, count == 0 ? 0 : cost / count};
  }

 private:
  struct Entry {
    Request request;
    std::size_t memory;
    std::uint64_t revision;  ///< Of the numbers that its plans hold.
    Record record;
  };

  std::list<Entry>::iterator find(const Request& request, std::size_t memory);

  ForkSafeMutex mutex_;
  std::list<Entry> entries_;  ///< The most recently used first.
};

}  // namespace tallynet::engine
