// Descent to a local optimum, an iteration at a time.
#pragma once

#include <optional>
#include <vector>

#include "poisson/updater.hpp"
#include "tallynet/poisson.hpp"

namespace tallynet::poisson {

class Descent {
 public:
  /// The start's masses must add up to the tensor's total. With `only_mode`, the others are fixed.
  Descent(State start, const PoissonOptions& options, Updater& updater,
          std::optional<std::size_t> only_mode = {});

  /// Updates every free mode. Up to rounding the objective never rises.
  /// Nothing else may use the updater between iterations.
  void iterate();

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] bool converged() const { return converged_; }
  /// The largest KKT violation of the present state. It costs as much as an iteration.
  double kkt_violation();

 private:
  void iterate_plainly();
  double update_plainly(std::size_t mode);
  void iterate_with_momentum();

  const PoissonOptions& options_;
  Updater& updater_;
  std::size_t first_mode_;  ///< The updater holds its sums when an iteration begins.
  std::size_t end_mode_;
  State state_;
  State spare_;  ///< Where updates are written; after a step with momentum, the state before it.
  std::vector<Rows> boosts_;
  double objective_;
  double violation_ = 0;  ///< Seen in the last iteration.
  int streak_ = 0;        ///< Iterations since momentum last overshot.
  double speed_ = 0;      ///< Sets the momentum: grows with each gain, shrinks at an overshoot.
  bool converged_ = false;
};

}  // namespace tallynet::poisson
