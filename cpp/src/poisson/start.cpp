#include "poisson/start.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "poisson/descent.hpp"
#include "poisson/regroup.hpp"

namespace tallynet::poisson {
namespace {

// A descent is cut short when a stretch of iterations gains less than this much per event.
constexpr int kStretch = 5;
constexpr double kComparable = 2e-4;
constexpr double kSettled = 2e-5;
constexpr int kLongestExploration = 50;

// The last descent has stalled when a long stretch gains under this share of the tolerance per
// event. It then still goes on for a fixed amount of work, which lets a small fit converge.
constexpr int kLongStretch = 50;
constexpr double kStalledShare = 1e-3;
constexpr double kPatientWork = 1e9;
constexpr double kMostPatience = 1000;

class Start {
 public:
  Start(const Job& job, int number)
      : job_(job),
        options_(job.options),
        random_(options_.seed, number),
        updater_(job.layout, job.context),
        best_(number == 0 && options_.init ? state_of(job.layout, *options_.init)
                                           : random_state(job.layout, options_.rank, random_)) {}

  Outcome run(bool screening) {
    if (const int rounds = options_.rank > 1 ? regroupings(options_, job_.layout.cells) : 0;
        rounds > 0) {
      keep_if_better(explore(best_));
      for (int round = 0; round < rounds && may_explore(); ++round) regroup(round);
    }
    finish(screening);
    return {std::move(best_), std::move(fit_)};
  }

 private:
  [[nodiscard]] int iterations() const { return static_cast<int>(fit_.history.size()) - 1; }
  [[nodiscard]] bool may_go_on(int last) const {
    return iterations() < last && !job_.out_of_time();
  }
  [[nodiscard]] bool may_explore() const { return may_go_on(options_.max_iterations / 2); }

  void record(const Descent& descent) {
    const bool counts = descent.state().rank == options_.rank;
    const double lowest = fit_.history.empty() ? descent.objective() : fit_.history.back();
    fit_.history.push_back(counts ? std::min(lowest, descent.objective()) : lowest);
    fit_.seconds.push_back(job_.seconds());
  }

  Descent begin(State state) {
    Descent descent(std::move(state), options_, updater_);
    if (fit_.history.empty()) record(descent);
    return descent;
  }

  /// Iterates up to iteration `last`. A stretch of iterations is idle if it gains under
  /// `least_gain` per event, and `patience` idle iterations in a row end the descent. Returns
  /// whether the last whole stretch was idle.
  bool descend(Descent& descent, int last, double least_gain, int stretch = kStretch,
               int patience = kStretch) {
    double before = descent.objective();
    int idle = 0;
    for (int step = 1; idle < patience && !descent.converged() && may_go_on(last); ++step) {
      descent.iterate();
      record(descent);
      job_.advance(1);
      if (step % stretch != 0) continue;
      // Rounding may raise the objective, which must not count as a stall at a tolerance of 0.
      const double gain = std::max(before - descent.objective(), 0.0);
      idle = gain < least_gain * job_.layout.total ? idle + stretch : 0;
      before = descent.objective();
    }
    return idle > 0;
  }

  /// Descends until convergence or a stall. Returns whether it stalled.
  bool polish(Descent& descent) {
    const auto modes = static_cast<double>(descent.state().factors.size());
    const double work = static_cast<double>(job_.layout.cells) * modes * options_.rank;
    const double affordable = job_.layout.shards ? 0 : kPatientWork / work;  // Messages are slow.
    const double patience = std::clamp<double>(affordable, kLongStretch, kMostPatience);
    return descend(descent, options_.max_iterations, kStalledShare * options_.tolerance,
                   kLongStretch, static_cast<int>(patience));
  }

  /// Descends just far enough to compare optima.
  Descent explore(State state) {
    auto descent = begin(std::move(state));
    const int last = std::min(options_.max_iterations / 2, iterations() + kLongestExploration);
    descend(descent, last, kComparable);
    return descent;
  }

  void keep_if_better(const Descent& descent) {
    if (descent.objective() >= best_objective_) return;
    best_ = descent.state();
    best_objective_ = descent.objective();
  }

  void regroup(int round) {
    const auto& layout = job_.layout;
    auto state = split_components(layout, best_, round, random_);
    state = explore(std::move(state)).state();
    if (!may_explore()) return;
    state = merge_components(layout, state, options_.rank, random_, job_.context);
    keep_if_better(explore(std::move(state)));
  }

  void finish(bool screening) {
    auto descent = begin(std::move(best_));
    if (screening) descend(descent, options_.max_iterations, kSettled);
    const bool stalled = !screening && polish(descent);
    fit_.objective = fit_.history.back() = descent.objective();
    fit_.updates = updater_.passes();
    fit_.kkt_violation = descent.kkt_violation();
    fit_.stop = fit_.kkt_violation < options_.tolerance   ? PoissonStop::Converged
                : stalled                                 ? PoissonStop::Stalled
                : iterations() >= options_.max_iterations ? PoissonStop::MaxIterations
                : job_.out_of_time()                      ? PoissonStop::TimeLimit
                                                          : PoissonStop::Screened;
    best_ = descent.state();
  }

  const Job& job_;
  const PoissonOptions& options_;
  Random random_;
  Updater updater_;
  State best_;
  double best_objective_ = std::numeric_limits<double>::infinity();
  PoissonFit fit_;
};

}  // namespace

int regroupings(const PoissonOptions& options, std::size_t cells) {
  // Merging prices every pair of components, which at a high rank outweighs the descent.
  const bool usual = options.method == PoissonMethod::Accelerated && options.rank <= 256;
  return options.regroupings.value_or(!usual ? 0 : cells <= 500'000 ? 10 : 4);
}

Outcome run_start(const Job& job, int number, bool screening) {
  return Start(job, number).run(screening);
}

}  // namespace tallynet::poisson
