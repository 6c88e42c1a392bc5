#pragma once

#include <algorithm>
#include <chrono>

namespace tallynet::bench {

class Stopwatch {
 public:
  /// The seconds since the last lap, or since the start.
  double lap() {
    const auto before = last_;
    last_ = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// The fastest of as many runs as fit in `budget` seconds, and of two unless one is long.
/// `prepare` comes before each run, off the clock.
template <class Prepare, class Function>
double best_time(double budget, const Prepare& prepare, const Function& run) {
  constexpr double kLongRun = 1;
  double best = 1e300;
  for (int runs = 0; runs < (best < kLongRun ? 2 : 1) || budget > 0; ++runs) {
    Stopwatch watch;
    prepare();
    budget -= watch.lap();
    run();
    const double seconds = watch.lap();
    best = std::min(best, seconds);
    budget -= seconds;
  }
  return best;
}

template <class Function>
double best_time(double budget, const Function& run) {
  const auto nothing = [] {};
  return best_time(budget, nothing, run);
}

}  // namespace tallynet::bench
