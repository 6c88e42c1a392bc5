// Section 6: draw the exponents beta at random, and solve for the weights by least squares.
#include <Eigen/QR>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include "network/model/messages.hpp"
#include "rank_one/shared.hpp"
#include "support/context.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/random.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::rank_one {
namespace {

constexpr int kMostTerms = kMostFittedInputs / 2 + 1;
constexpr int kMostRows = kMostFittedInputs + 1 + kMostTerms;
constexpr int kDrawsPerTask = 64;

using Sequences = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostRows, kMostTerms>;
using Vector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostRows, 1>;

struct Point {
  Vector betas;
  Vector weights;
  double residual = std::numeric_limits<double>::infinity();
};

/// The factor (1, exp(beta)) scaled to a largest entry of 1, so that its powers cannot overflow.
Term term_of(double beta, double weight) {
  const double smaller = std::exp(-std::abs(beta));
  return beta > 0 ? Term{weight, smaller, 1} : Term{weight, 1, smaller};
}

/// The best weights for these exponents, by QR: the paper's normal equations lose twice the digits.
/// A ridge adds a row for each term.
Point solve(int l, int k, double ridge, const Vector& betas) {
  Sequences columns = Sequences::Zero(k + 1 + (ridge > 0 ? betas.size() : 0), betas.size());
  for (int j = 0; j < betas.size(); ++j) {
    const Term term = term_of(betas[j], 1);
    double power = 1;
    for (int i = 0; i <= k; ++i, power *= term.off * term.on) {
      columns(betas[j] > 0 ? k - i : i, j) = power;
    }
    if (ridge > 0) columns(k + 1 + j, j) = ridge * columns.col(j).norm();
  }
  const Vector wanted = Vector::Unit(columns.rows(), l);
  const Vector weights = Eigen::HouseholderQR<Sequences>(columns).solve(wanted);
  // Terms that cancel past a double's precision would otherwise win by lucky rounding.
  const double rounding = std::numeric_limits<double>::epsilon() / 4 * weights.lpNorm<1>();
  return {betas, weights, std::max((columns.lazyProduct(weights) - wanted).norm(), rounding)};
}

/// Every draw has a number and a random stream of its own, so threads can try later draws early
/// and still accept the one that a single thread would.
class Climb {
 public:
  Climb(int l, int k, double ridge, std::uint64_t seed)
      : l_(l), k_(k), ridge_(ridge), seed_(seed) {}

  /// Moves to the next better point; false if `stage.patience` draws find none.
  bool improve(const Stage& stage, bool around_best, Context& context) {
    const Vector centre = around_best ? best_.betas : Vector::Zero(l_ + 1);
    const auto point_at = [&](std::int64_t draw) {
      Random random(seed_, draws_ + draw);
      Vector betas = centre;
      for (double& beta : betas) beta += stage.deviation * random.normal();
      return solve(l_, k_, ridge_, betas);
    };
    std::atomic<std::int64_t> first_better = stage.patience;
    context.parallel_for(stage.patience / kDrawsPerTask + 1, [&](std::size_t task, int) {
      const auto start = static_cast<std::int64_t>(task) * kDrawsPerTask;
      for (auto draw = start; draw < start + kDrawsPerTask && draw < first_better; ++draw) {
        if (!(point_at(draw).residual < best_.residual)) continue;
        std::int64_t known = first_better;
        while (draw < known && !first_better.compare_exchange_weak(known, draw)) {
        }
      }
    });
    const bool found = first_better < stage.patience;
    if (found) best_ = point_at(first_better);
    draws_ += first_better + 1;
    return found;
  }

  [[nodiscard]] std::vector<Term> terms() const {
    std::vector<Term> terms(best_.betas.size());
    for (int j = 0; j < std::ssize(terms); ++j)
      terms[j] = term_of(best_.betas[j], best_.weights[j]);
    return terms;
  }

 private:
  int l_;
  int k_;
  double ridge_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  Point best_;
};

void check_stages(const std::vector<Stage>& stages) {
  if (stages.empty()) throw ModelError("hill climbing needs at least one stage");
  for (const Stage& stage : stages) {
    if (!(stage.deviation > 0 && std::isfinite(stage.deviation)) || stage.patience < 1) {
      throw ModelError("a stage needs a positive deviation and patience, not " +
                       number_text(stage.deviation) + " and " + std::to_string(stage.patience));
    }
  }
}

Fit mirror(const Fit& fit) { return measure(mirrored(fit.terms), fit.k - fit.l, fit.k); }

ForkSafeMutex fits_mutex;
// It is never destroyed, since a thread may still use it at exit. kMostFittedInputs bounds it.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): an empty map is a few bytes.
auto& known_fits = *new std::map<std::tuple<int, int, double>, Fit>;

}  // namespace

Fit fit(int l, int k, const FitOptions& options) {
  check_counts(l, k);
  check_stages(options.stages);
  if (!(options.ridge >= 0 && options.ridge <= 1))
    throw ModelError("the ridge must be from 0 to 1, not " + number_text(options.ridge));
  if (l == 0 || l == k) return exact(l, k);
  check_size(k, kMostFittedInputs, "fit rank-one terms");
  // Negating the exponents turns the search for l into the search for k - l.
  if (2 * l > k) return mirror(fit(k - l, k, options));
  Context context(options);
  Climb climb(l, k, options.ridge, options.seed);
  for (std::size_t stage = 0; stage < options.stages.size(); ++stage) {
    context.report("fitting", static_cast<double>(stage),
                   static_cast<double>(options.stages.size()));
    while (climb.improve(options.stages[stage], stage > 0, context)) {
    }
    if (climb.terms().empty()) {
      throw ModelError("the first stage drew no usable point; change its deviation or patience");
    }
  }
  return measure(climb.terms(), l, k);
}

Fit cached_fit(int l, int k, const Control& control, double ridge) {
  FitOptions options{control};
  options.ridge = ridge;
  if (l <= 0 || l >= k || (ridge != 0 && ridge != kInferenceRidge)) return fit(l, k, options);
  {
    const std::scoped_lock lock(fits_mutex);
    if (const auto found = known_fits.find({l, k, ridge}); found != known_fits.end())
      return found->second;
  }
  // Unlocked, so that other callers can still be interrupted. A race only repeats the work.
  Fit result = l > k - l ? mirror(cached_fit(k - l, k, control, ridge)) : fit(l, k, options);
  const std::scoped_lock lock(fits_mutex);
  known_fits.try_emplace({l, k, ridge}, result);
  return result;
}

}  // namespace tallynet::rank_one
