// From a run's results to the derivatives by the model's numbers.
#pragma once

#include <span>

#include "network/plan/plan.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::engine {

/// `results` are the derivatives of a sum of log totals, whose weights add up to `weight`. They are
/// used up.
void add_derivatives(const Model& model, const Plan& plan, std::span<double> results, double weight,
                     std::span<FactorGradient> factors);

}  // namespace tallynet::engine
