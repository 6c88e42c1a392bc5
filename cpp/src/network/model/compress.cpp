#include "tallynet/compress.hpp"

#include <algorithm>
#include <cmath>

#include "network/model/detect_gate.hpp"
#include "network/model/scope.hpp"
#include "support/context.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

struct Replacement {
  std::shared_ptr<const Gate> gate;
  double entry_error = 0;
  double row_distance = 0;  ///< The greatest total variation distance between two rows.
};

/// Marks a two-state noisy-MAX as a NoisyOr, if its higher state is the one that is on and each
/// parent has an effect in just one of its states.
std::shared_ptr<const Gate> as_noisy_or(std::shared_ptr<const Gate> found, const States& states) {
  const int on = states.on_state() == 0 ? 0 : 1;
  if (found->kind != GateKind::NoisyMax || states.size() != 2 || found->state_of_total[1] != on) {
    return found;
  }
  Gate gate = *found;
  gate.kind = GateKind::NoisyOr;
  for (auto& shared : gate.inputs) {
    Contribution input = *shared;
    for (std::size_t state = 0; 2 * state < input.probabilities.size(); ++state) {
      if (input.probabilities[2 * state + 1] == 0) continue;
      if (input.counted_state >= 0) return found;
      input.counted_state = static_cast<int>(state);
    }
    if (input.counted_state < 0) return found;
    shared = std::make_shared<const Contribution>(std::move(input));
  }
  return std::make_shared<const Gate>(std::move(gate));
}

Replacement replace(const Network& network, std::size_t variable, double tolerance) {
  const Factor& factor = network.factors()[variable];
  if (factor.gate) return {};
  const std::vector<int> sizes = sizes_of(parents_of(factor), network.variables());
  const int states = network.variables()[variable].states.size();
  const auto gate = detect_gate({factor.values, sizes, states}, {1e-12, tolerance});
  if (!gate) return {};

  Replacement result{as_noisy_or(gate, network.variables()[variable].states)};
  const std::vector<double> table =
      expand_gate(*gate, sizes, states, static_cast<double>(factor.values.size()));
  for (std::size_t start = 0; start < table.size(); start += states) {
    double distance = 0;
    for (std::size_t i = start; i < start + states; ++i) {
      const double error = std::abs(table[i] - factor.values[i]);
      result.entry_error = std::max(result.entry_error, error);
      distance += error / 2;
    }
    result.row_distance = std::max(result.row_distance, distance);
  }
  return result;
}

}  // namespace

Compression compress(const Network& network, double tolerance, const Control& control) {
  if (!(tolerance >= 0 && tolerance < 1)) {
    throw ModelError("the tolerance must be at least 0 and below 1, not " + number_text(tolerance));
  }
  Context context(control);
  std::vector<Replacement> replacements(network.variables().size());
  context.parallel_for(replacements.size(), [&](std::size_t variable, int /*worker*/) {
    replacements[variable] = replace(network, variable, tolerance);
  });
  Compression result{network};
  for (int variable = 0; variable < std::ssize(replacements); ++variable) {
    const auto& [gate, entry_error, row_distance] = replacements[variable];
    if (!gate) continue;
    result.network.set_gate(variable, gate);
    result.variables.push_back(variable);
    result.errors.push_back(entry_error);
    result.probability_error += row_distance;
  }
  return result;
}

}  // namespace tallynet
