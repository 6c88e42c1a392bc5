// What independent runs say together, and how far they disagree.
#pragma once

#include <span>
#include <vector>

namespace tallynet::anytime {

struct Run {
  double log_total;  ///< The log of an unbiased estimate of Z, so possibly minus infinity.
  std::span<const double> marginals;  ///< Empty if that estimate is 0.
};

struct Agreement {
  std::vector<double> marginals;
  std::vector<double> errors;
  double log_total = 0;
  double log_total_error = 0;
  double log_total_deviation = 0;  ///< Of one run.
  /// The variance of a probability between runs, over its variance p(1 - p) in one draw. It is near
  /// 1 if each run is stuck in a mode of its own.
  double mean_disagreement = 0;
  double worst_disagreement = 0;
  int failed = 0;  ///< The runs that found nothing possible.

  /// The usual bound of 1.1 on Gelman and Rubin's ratio is a disagreement of about 0.2.
  [[nodiscard]] bool holds() const { return failed == 0 && worst_disagreement < 0.2; }
  /// Where particles cannot cross between modes, their shares are only as good as the runs' Z.
  [[nodiscard]] bool weighs_modes() const { return log_total_deviation < 2; }
};

/// A run's marginals are weighted by its Z to the power of `trust`, from 0 to 1. Weights correct
/// for a run that missed a heavy mode, but only add noise if Z is poorly known.
Agreement compare(std::span<const Run> runs, double trust);

}  // namespace tallynet::anytime
