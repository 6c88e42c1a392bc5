// The l-out-of-k tensors and their decompositions.
#include "tallynet/rank_one.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "features.hpp"

namespace tallynet::bench {
namespace {

constexpr int kOn = 2;
constexpr rank_one::Noise kNoise{0.9, 0.8};

/// Reads the inputs one by one, for each number of them that are on.
std::vector<double> plain_sequence(int k, rank_one::Noise noise) {
  std::vector<double> values;
  for (int on = 0; on <= k; ++on) {
    std::vector<double> read(kOn + 1);
    read[0] = 1;
    for (int input = 0; input < k; ++input) {
      const double hit = input < on ? noise.sensitivity : 1 - noise.specificity;
      for (int n = kOn; n >= 0; --n)
        read[n] = read[n] * (1 - hit) + (n > 0 ? read[n - 1] * hit : 0);
    }
    values.push_back(read[kOn]);
  }
  return values;
}

}  // namespace

void time_rank_one(const Report& report) {
  const auto entries = std::bit_floor(std::min<std::size_t>(report.size(64, 1 << 22), 1 << 25));
  const int axes = std::countr_zero(entries);
  const std::vector<double> distinct = plain_sequence(axes, kNoise);
  const auto gathered = report.time([&] {
    std::vector<double> values(entries);
    for (std::size_t at = 0; at < entries; ++at) values[at] = distinct[std::popcount(at)];
    return values;
  });
  report.measure(
      "rank_one::tensor", {"a loop over the entries", gathered.seconds}, {entries, "entries"},
      [&] { return rank_one::tensor(kOn, axes, kNoise); },
      [&](const std::vector<double>& found) { return near(found, gathered.answer); });

  const int k =
      std::min(static_cast<int>(std::sqrt(report.size(64, 90'000))), rank_one::kMostInputs);
  const auto plain = report.time([&] { return plain_sequence(k, kNoise); });
  const Baseline reading{"reading input by input", plain.seconds};
  const Size pairs{plain.answer.size() * k, "pairs"};
  report.measure(
      "rank_one::sequence", reading, pairs, [&] { return rank_one::sequence(kOn, k, kNoise); },
      [&](const std::vector<double>& found) { return near(found, plain.answer); });
  report.measure(
      "rank_one::vandermonde", reading, pairs,
      [&] { return rank_one::with_noise(rank_one::vandermonde(kOn, k, 1e-3), kNoise); },
      [&](const rank_one::Fit& fit) { return near(fit.sequence, plain.answer, 1e-4); });

  const int fitted = std::min(k, rank_one::kMostFittedInputs);
  const auto closed = report.time([&] { return rank_one::vandermonde(kOn, fitted, 1e-3); });
  report.measure(
      "rank_one::fit", {"the closed form", closed.seconds},
      {closed.answer.sequence.size(), "values"},
      [&] { return rank_one::fit(kOn, fitted, {one_thread, report.seed}); },
      [&](const rank_one::Fit& fit) {
        return near(fit.sequence, plain_sequence(fitted, {}), 1e-3);
      });
}

}  // namespace tallynet::bench
