#include "poisson/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tallynet::poisson {
namespace {

constexpr double kMostMomentum = 0.99;

}  // namespace

Descent::Descent(State start, const PoissonOptions& options, Updater& updater,
                 std::optional<std::size_t> only_mode)
    : options_(options),
      updater_(updater),
      first_mode_(only_mode.value_or(0)),
      end_mode_(only_mode ? *only_mode + 1 : start.factors.size()),
      state_(std::move(start)),
      spare_(state_),
      objective_(updater.measure_objective(state_, first_mode_)) {
  if (const double missed = updater.missed_events() / updater.layout().total; missed > 0) {
    // The events expected in the observed cells alone should match the total.
    for (double& weight : state_.weights) weight /= std::max(1 - missed, 1e-12);
    objective_ = updater.measure_objective(state_, first_mode_);
  }
  if (options.method != PoissonMethod::Accelerated) return;
  for (const auto& factor : state_.factors) boosts_.emplace_back(factor.rows.size());
}

void Descent::iterate() {
  if (options_.method == PoissonMethod::Multiplicative) {
    iterate_plainly();
  } else {
    iterate_with_momentum();
  }
  // The other modes changed after each one was tested, so all are tested again on the final state.
  converged_ = violation_ < options_.tolerance && kkt_violation() < options_.tolerance;
}

void Descent::iterate_plainly() {
  violation_ = 0;
  for (auto mode = first_mode_; mode < end_mode_; ++mode) {
    violation_ = std::max(violation_, update_plainly(mode));
  }
  objective_ = updater_.measure_objective(state_, first_mode_);
}

double Descent::update_plainly(std::size_t mode) {
  auto& next = spare_.factors[mode];
  if (options_.inner_iterations > 2 && updater_.rows_are_short(state_, mode)) {
    const double violation =
        updater_.update_blocks(state_, mode, options_.inner_iterations, options_.tolerance, next);
    updater_.accept(state_, mode, next);
    return violation;
  }
  double largest = 0;
  for (int inner = 0; inner < options_.inner_iterations; ++inner) {
    if (inner > 0) {
      updater_.measure_again(state_, mode);
    } else if (mode > first_mode_) {
      updater_.measure(state_, mode);
    }
    const double violation = updater_.update(state_, mode, {}, next);
    updater_.accept(state_, mode, next);
    largest = std::max(largest, violation);
    if (violation < options_.tolerance) break;
  }
  return largest;
}

void Descent::iterate_with_momentum() {
  const double momentum = streak_ == 0 ? 0 : std::min(speed_ / (speed_ + 1), kMostMomentum);
  spare_.weights = state_.weights;
  violation_ = 0;
  for (auto mode = first_mode_; mode < end_mode_; ++mode) {
    if (mode > first_mode_) updater_.measure(state_, mode);
    const Step step{false, momentum, streak_ == 0, &boosts_[mode]};
    violation_ = std::max(violation_, updater_.update(state_, mode, step, spare_.factors[mode]));
    updater_.accept(state_, mode, spare_.factors[mode]);
  }
  // Momentum is applied only after the whole sweep. Otherwise the next mode would correct the
  // overshoot in each component's mass, overshoot in turn, and the swings would grow.
  for (auto mode = first_mode_; mode < end_mode_ && streak_ > 0; ++mode) {
    updater_.boost(state_, mode, boosts_[mode]);
  }
  const double reached = updater_.measure_objective(state_, first_mode_);
  double total = 0;
  for (int r = 0; r < state_.rank; ++r) total += spare_.mass(r);
  const double rounding = 1e-14 * (std::abs(objective_) + total);
  if (streak_ == 0 || reached <= objective_ + rounding) {
    objective_ = reached;
    ++streak_;
    speed_ += 1;
    return;
  }
  std::swap(state_, spare_);  // Overshot: go back, and take a plain step next.
  updater_.measure(state_, first_mode_);
  streak_ = 0;
  speed_ *= 0.7;
}

double Descent::kkt_violation() {
  double largest = 0;
  // The first mode comes last, since an iteration expects it measured.
  for (auto mode = end_mode_; mode-- > first_mode_;) {
    updater_.measure(state_, mode);
    largest = std::max(largest, updater_.update(state_, mode, {}, spare_.factors[mode]));
  }
  return largest;
}

}  // namespace tallynet::poisson
