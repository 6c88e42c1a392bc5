// The plans that answer one request for marginals.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "plan/plan.hpp"
#include "run/machine.hpp"

namespace tallynet::engine {

class Query;

/// Usually there is one part. Barren targets that would widen the evidence's tree get parts of
/// their own; the first part gives P(evidence).
struct Route {
  struct Part {
    std::shared_ptr<const Plan> plan;
    std::shared_ptr<const Program> program;
  };

  Request request;
  std::vector<Part> parts;
  std::vector<std::vector<int>> unplanned;  ///< The targets of parts that were too many to keep.
  double cost = 0;                          ///< The predicted time of one run.
  double planning_cost = 0;                 ///< Likewise, of making the route for one run.
  std::size_t bytes = 0;

  [[nodiscard]] bool is_one_plan() const { return parts.size() + unplanned.size() == 1; }
  /// Plans afresh those that were not kept.
  void for_each_part(Query& query, const std::function<void(const Part&)>& visit) const;
};

/// A route for one run. Null if `limit` is given and one run would cost far more.
std::shared_ptr<const Route> make_route(Query& query, const Request& request, double limit = 0);

/// The same route after the search and the preparation that `runs` runs earn.
std::shared_ptr<const Route> tune_route(Query& query, const Route& route, double runs);

/// The cases that shared a run, and how far apart their rows of results lie.
struct LaneRows {
  int used = 1;
  int lanes = 1;
  std::ptrdiff_t stride = 0;
};

/// Spreads a plan's marginals over the states of its target number `i`. `out` must hold zeros.
inline void write_marginal(const Plan& plan, std::size_t i, const double* marginals,
                           const Case& evidence, LaneRows rows, double* out) {
  const int variable = plan.problem->targets[i].variable;
  const auto states = plan.problem->targets[i].states.in(plan.problem->states);
  if (const int reading = plan.reading_of_target[i]; reading >= 0) {
    const double* marginal = marginals + plan.readings[reading].offset * rows.lanes;
    for (const int state : states) {
      for (int lane = 0; lane < rows.used; ++lane)
        out[lane * rows.stride + state] += marginal[lane];
      marginal += rows.lanes;
    }
    return;
  }
  for (int lane = 0; lane < rows.used; ++lane) {
    out[lane * rows.stride +
        (states.size() == 1 ? states[0] : evidence.states[variable * rows.lanes + lane])] = 1;
  }
}

/// Runs each part, adding each target's marginal to the zeros at out[target]. Returns P(evidence),
/// or throws ImpossibleEvidence.
Wide follow_route(Query& query, const Route& route, const Case& evidence,
                  std::span<double* const> out, Stats& stats);

/// Counts a further plan that runs after those already in `total`.
void add_stats(Stats& total, const Stats& more);

}  // namespace tallynet::engine
