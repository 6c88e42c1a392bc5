// Lets a decision diagram compete with the join trees of a request.
#pragma once

#include <memory>

#include "network/query/query.hpp"

namespace tallynet::engine {

/// A diagram's cost cannot be predicted, so it is simply built, for a share of the time that the
/// trees would take. It gets one try before the long search for good trees, and one after.
class DiagramRival {
 public:
  /// `limit` is that of make_plans.
  DiagramRival(Query& query, const Request& request, double limit);

  /// Null unless a diagram is found in time, and is cheaper to run than the trees.
  std::shared_ptr<const PlanSet> before_search(double tree_cost);
  std::shared_ptr<const PlanSet> after_search(double tree_cost);

 private:
  std::shared_ptr<const PlanSet> attempt(double tree_cost, double most_effort);

  Query& query_;
  const Request& request_;
  double limit_;
  double tried_ = 0;                      ///< The greatest effort so far.
  std::shared_ptr<const Diagram> built_;  ///< Kept if it loses, since the trees may yet fail.
};

}  // namespace tallynet::engine
