// The plans that together answer one request.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "network/plan/plan.hpp"
#include "network/run/compiled_plan.hpp"

namespace tallynet::engine {

class Diagram;
class Query;

/// Usually there is one part. In a query for marginals, barren targets that would widen the
/// evidence's tree get parts of their own; the first part gives P(evidence).
struct PlanSet {
  struct Part {
    std::shared_ptr<const Plan> plan;
    std::shared_ptr<const CompiledPlan> compiled = nullptr;
    std::vector<int> predicted = {};  ///< If filled, the part is for these; see predictions.hpp.

    /// The cost of running the part, counted in runs of its plan.
    [[nodiscard]] double runs() const {
      return std::max<double>(1, 0.3 * static_cast<double>(predicted.size()));
    }
  };

  Request request;
  std::vector<Part> parts;
  std::vector<std::vector<int>> unplanned;  ///< The targets of parts that were too many to keep.
  double cost = 0;                          ///< The predicted time of one run.
  double planning_cost = 0;                 ///< Likewise, of planning for one run.
  std::size_t bytes = 0;
  std::shared_ptr<const Diagram> diagram = nullptr;  ///< If set, it stands in for all parts.

  [[nodiscard]] bool is_one_plan() const { return parts.size() + unplanned.size() == 1; }
  /// Visits a new part for each of these groups of targets.
  void plan_afresh(Query& query, std::span<const std::vector<int>> groups,
                   const std::function<void(const Part&)>& visit) const;
  /// Throws TooLarge unless `runs` runs fit the memory budget and the time limit.
  void admit(const Query& query, double runs = 1) const;
};

/// Plans for one run. Null if `limit` is given and one run would cost far more.
std::shared_ptr<const PlanSet> make_plans(Query& query, const Request& request, double limit = 0);

/// A set of one plan, with no request, to be run and not kept.
std::shared_ptr<const PlanSet> plans_of(Plan plan);

/// The same plans after the search and the compilation that `runs` runs earn.
std::shared_ptr<const PlanSet> tune_plans(Query& query, const PlanSet& plans, double runs);

/// Counts a further plan that runs after those already in `total`.
void add_stats(Stats& total, const Stats& more);

}  // namespace tallynet::engine
