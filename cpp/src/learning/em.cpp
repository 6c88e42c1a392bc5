// EM, accelerated by Varadhan and Roland's SQUAREM.
//
// Two plain steps show the direction in which the numbers move, and how fast they slow down. A
// leap extrapolates to where they would end up. It is kept only if the objective does not fall.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "learning/columns.hpp"
#include "learning/starts.hpp"
#include "support/context.hpp"
#include "support/text.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace {

struct Point {
  std::vector<double> values;
  std::vector<double> next;  ///< After a plain step.
  double log_likelihood = 0;
  double objective = 0;
};

class Ascent {
 public:
  Ascent(const Maximiser& maximiser, const TrainingData& data, const FitOptions& options)
      : maximiser_(maximiser),
        data_(data),
        options_(options),
        context_(options),
        network_(maximiser.network()) {}

  Fit count() {
    best_ = evaluate(maximiser_.maximise(data_.counts));
    history_ = {best_.objective};
    return result(true);
  }

  Fit climb(std::vector<double> start) {
    best_ = evaluate(std::move(start));
    history_.clear();
    longest_leap_ = kLeapGrowth;
    while (may_go_on()) {
      const double before = best_.objective;
      cycle();
      if (may_go_on() && best_.objective - before <= options_.tolerance * data_.rows) {
        return result(true);
      }
    }
    return result(false);
  }

 private:
  static constexpr double kLeapGrowth = 4;

  [[nodiscard]] bool may_go_on() const { return std::ssize(history_) < options_.max_iterations; }

  Point evaluate(std::vector<double> values) {
    Expectation all{std::vector<double>(values.size())};
    if (data_.expect) {
      set_parameters(network_, values);
      all = data_.expect(network_);
    }
    if (all.counts.size() != values.size() ||
        (!data_.counts.empty() && data_.counts.size() != values.size())) {
      throw ModelError("the data need a count for each of the network's " +
                       std::to_string(values.size()) + " parameters");
    }
    for (std::size_t i = 0; i < data_.counts.size(); ++i) {
      if (data_.counts[i] == 0) continue;
      all.counts[i] += data_.counts[i];
      all.log_likelihood += data_.counts[i] * std::log(values[i]);
    }
    const double objective = all.log_likelihood + maximiser_.log_prior(values);
    return {std::move(values), maximiser_.maximise(all.counts), all.log_likelihood, objective};
  }

  Point iterate(std::vector<double> values) {
    Point point = evaluate(std::move(values));
    if (point.objective >= best_.objective) best_ = point;
    history_.push_back(best_.objective);
    context_.report("iterations", static_cast<double>(history_.size()), 0);
    return point;
  }

  /// A plain step, a leap, and a plain step that settles what the leap overshot.
  void cycle() {
    const std::vector<double> origin = best_.values;
    const Point step = iterate(best_.next);
    if (!may_go_on()) return;

    const auto speed = [&](std::size_t i) { return step.values[i] - origin[i]; };
    const auto change = [&](std::size_t i) { return step.next[i] - step.values[i] - speed(i); };
    double speeds = 0;
    double changes = 0;
    for (std::size_t i = 0; i < origin.size(); ++i) {
      speeds += speed(i) * speed(i);
      changes += change(i) * change(i);
    }
    // A length of 1 is a second plain step.
    const double length =
        changes > 0 ? std::clamp(std::sqrt(speeds / changes), 1.0, longest_leap_) : 1;
    std::vector<double> leap(origin.size());
    for (std::size_t i = 0; i < leap.size(); ++i) {
      constexpr double kMostShrinking = 0.1;  // EM could never leave a zero.
      leap[i] = std::max(origin[i] + length * (2 * speed(i) + length * change(i)),
                         kMostShrinking * step.next[i]);
    }
    const Point landing = iterate(maximiser_.normalise(leap));
    if (!may_go_on()) return;

    if (iterate(landing.next).objective < step.objective) {
      longest_leap_ = std::max(length / kLeapGrowth, 1.0);
    } else if (length == longest_leap_) {
      longest_leap_ *= kLeapGrowth;
    }
  }

  Fit result(bool converged) {
    set_parameters(network_, best_.values);
    return {network_, best_.log_likelihood, history_, converged};
  }

  const Maximiser& maximiser_;
  const TrainingData& data_;
  const FitOptions& options_;
  Context context_;
  Network network_;
  Point best_;
  std::vector<double> history_;
  double longest_leap_ = 0;
};

void check(const FitOptions& options) {
  if (options.starts < 1) throw ModelError("starts must be 1 or more");
  if (options.max_iterations < 1) throw ModelError("max_iterations must be 1 or more");
  if (!(options.tolerance >= 0)) {
    throw ModelError("the tolerance must be 0 or more, not " + number_text(options.tolerance));
  }
}

}  // namespace

Fit fit(const Maximiser& maximiser, const TrainingData& data, const FitOptions& options) {
  check(options);
  if (!(data.rows > 0)) throw EvidenceError("there are no cases to fit, or none with any weight");
  if (std::isinf(data.rows)) throw EvidenceError("the sum of the weights must be finite");
  Ascent ascent(maximiser, data, options);
  if (!data.expect) return ascent.count();
  Fit best = ascent.climb(learning::first_start(maximiser, data.hidden, Random(options.seed)));
  for (int start = 1; start < options.starts; ++start) {
    Fit other = ascent.climb(learning::random_start(maximiser, Random(options.seed, start)));
    if (other.history.back() > best.history.back()) best = std::move(other);
  }
  return best;
}

Fit fit(const Network& network, const Cases& cases, std::span<const double> weights,
        const ParameterRules& rules, const FitOptions& options) {
  const Maximiser maximiser(network, rules);
  CompleteCounts complete = count_complete_rows(network, cases, weights, options);
  TrainingData data{weights.empty() ? static_cast<double>(cases.rows)
                                    : std::accumulate(weights.begin(), weights.end(), 0.0),
                    std::move(complete.counts)};
  const std::vector<std::size_t>& rows = complete.other_rows;
  if (rows.empty()) return fit(maximiser, data, options);

  const std::vector<learning::Column> columns = learning::columns_of(network.variables(), cases);
  Cases others{.rows = rows.size()};
  std::vector<std::int32_t> states;
  for (int variable = 0; variable < std::ssize(columns); ++variable) {
    (columns[variable].observed ? others.variables : data.hidden).push_back(variable);
    if (!columns[variable].observed) continue;
    for (const std::size_t row : rows) states.push_back(columns[variable].states[row]);
  }
  others.states = states;
  data.expect = [&](const Network& current) {
    try {
      return expect(current, others, complete.other_weights, options);
    } catch (const ImpossibleRow& error) {
      throw ImpossibleRow(rows[error.row]);
    }
  };
  return fit(maximiser, data, options);
}

}  // namespace tallynet
