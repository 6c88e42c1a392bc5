// From a run's results to the marginals of the targets.
#pragma once

#include <cstddef>
#include <span>

#include "network/query/query.hpp"

namespace tallynet::engine {

/// The rows of a table of cases that shared a run, and how far apart their answers lie.
struct PackedRows {
  int used = 1;
  int rows = 1;
  std::ptrdiff_t stride = 0;
};

/// Spreads a plan's results over the states of its target number `i`. `out` must hold zeros.
inline void write_marginal(const Plan& plan, std::size_t i, const double* results,
                           const Case& evidence, PackedRows pack, double* out) {
  const int variable = plan.problem->targets[i].variable;
  const auto states = plan.problem->targets[i].states.in(plan.problem->states);
  if (const int readout = plan.readout_of_target[i]; readout >= 0) {
    const double* marginal = results + plan.readouts[readout].offset * pack.rows;
    for (const int state : states) {
      for (int row = 0; row < pack.used; ++row) out[row * pack.stride + state] += marginal[row];
      marginal += pack.rows;
    }
    return;
  }
  for (int row = 0; row < pack.used; ++row) {
    out[row * pack.stride +
        (states.size() == 1 ? states[0] : evidence.states[variable * pack.rows + row])] = 1;
  }
}

/// Runs each part, adding each target's marginal to the zeros at out[target]. Returns P(evidence),
/// or throws ImpossibleEvidence.
Wide find_marginals(Query& query, const PlanSet& plans, const Case& evidence,
                    std::span<double* const> out, Stats& stats);

}  // namespace tallynet::engine
