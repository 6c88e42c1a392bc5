#include "network/anytime/sampling/agreement.hpp"

#include <algorithm>
#include <cmath>

namespace tallynet::anytime {
namespace {

/// A variance that is estimated from few runs is itself uncertain, as in Student's t.
double widening(double runs) { return runs > 3 ? (runs - 1) / (runs - 3) : 3; }

void compare_totals(std::span<const Run> runs, double greatest, Agreement& found) {
  const auto count = static_cast<double>(runs.size());
  double sum = 0;
  double mean_log = 0;
  for (const Run& run : runs) {
    sum += std::exp(run.log_total - greatest);
    mean_log += run.log_total / count;
  }
  double squares = 0;
  for (const Run& run : runs) squares += std::pow(run.log_total - mean_log, 2);
  constexpr double kVarianceOfALoneRun = 25;  // All the others found nothing, so it is large.
  const double variance = count > 1 ? squares / (count - 1) : kVarianceOfALoneRun;
  found.log_total = greatest + std::log(sum / (count + found.failed));
  found.log_total_deviation = std::sqrt(variance);
  // Widely spread estimates mostly fall short of Z, whose mean rests on rare large ones. If their
  // logs are normal, ln Z is their mean plus half their variance.
  const double shortfall =
      std::max(0.0, mean_log + variance / 2 - greatest - std::log(sum / count));
  const double failures = found.failed / (count * (count + found.failed));
  found.log_total_error =
      std::sqrt(widening(count) * variance / count + shortfall * shortfall + failures);
}

}  // namespace

Agreement compare(std::span<const Run> all, double trust) {
  // Without this, a rare state that one run happened to meet would count as a disagreement.
  constexpr double kLeastVariance = 0.01;
  std::vector<Run> runs(all.begin(), all.end());
  Agreement found;
  found.failed = static_cast<int>(
      std::erase_if(runs, [](const Run& run) { return std::isinf(run.log_total); }));
  if (runs.empty()) return found;
  const double greatest = std::ranges::max(runs, {}, &Run::log_total).log_total;
  compare_totals(runs, greatest, found);

  const auto count = static_cast<double>(runs.size());
  std::vector<double> weights;
  double sum = 0;
  for (const Run& run : runs)
    sum += weights.emplace_back(std::exp(trust * (run.log_total - greatest)));
  double between = 0;
  double within = kLeastVariance;
  for (std::size_t at = 0; at < runs.front().marginals.size(); ++at) {
    double mean = 0;
    for (std::size_t r = 0; r < runs.size(); ++r) mean += weights[r] * runs[r].marginals[at];
    mean /= sum;
    double squares = 0;
    double weighted = 0;
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const double square = std::pow(runs[r].marginals[at] - mean, 2);
      squares += square;
      weighted += square * std::pow(weights[r] / sum, 2);
    }
    const double variance = count > 1 ? squares / (count - 1) : 0.25;
    found.marginals.push_back(mean);
    found.errors.push_back(
        std::min(0.5, std::sqrt(widening(count) * std::max(variance / count, weighted))));
    between += variance;
    within += mean * (1 - mean);
    found.worst_disagreement =
        std::max(found.worst_disagreement, variance / (mean * (1 - mean) + kLeastVariance));
  }
  found.mean_disagreement = between / within;
  return found;
}

}  // namespace tallynet::anytime
