// From a run's results to the derivatives by the model's numbers.
#pragma once

#include <optional>
#include <span>

#include "network/diagram/diagram.hpp"
#include "network/query/query.hpp"

namespace tallynet::engine {

/// `results` are the derivatives of a sum of log totals, whose weights add up to `weight`. They are
/// used up.
void add_derivatives(const Model& model, const Plan& plan, std::span<double> results, double weight,
                     std::span<FactorGradient> factors);

/// The derivatives of one case's total, from a plan or a diagram alike.
class Slopes {
 public:
  /// They are divided by `divisor`, or else by the total. The plans must outlive this.
  Slopes(Query& query, const PlanSet& plans, const Case& evidence, Stats& stats,
         const std::optional<Wide>& divisor = {});

  /// Its `results` are in an order that depends only on the plans.
  Outcome outcome;

  /// As `add_derivatives`.
  void add_to(std::span<FactorGradient> factors, double weight);

 private:
  const Model& model_;
  const PlanSet& plans_;
  Derivatives by_diagram_;  ///< Says where a diagram's results belong.
};

}  // namespace tallynet::engine
