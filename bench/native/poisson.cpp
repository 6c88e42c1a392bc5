// CP-APR, and what is done with its models.
#include "tallynet/poisson.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "events.hpp"
#include "features.hpp"
#include "support/random.hpp"

namespace tallynet::bench {
namespace {

constexpr std::size_t kRank = Events::kCubes;
constexpr int kPasses = 3;

double sum(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

std::array<double, kRank> components(const CpModel& model, const SparseTensor& x,
                                     std::size_t cell) {
  std::array<double, kRank> parts{};
  std::ranges::copy(model.weights, parts.begin());
  for (int mode = 0; mode < 3; ++mode) {
    for (std::size_t r = 0; r < kRank; ++r)
      parts[r] *= model.factors[mode][x.index(cell, mode) * kRank + r];
  }
  return parts;
}

/// Makes the columns of a factor sum to 1, and their old sums the weights.
void set_factor(CpModel& model, int mode, std::vector<double> factor) {
  model.weights.assign(kRank, 0);
  for (std::size_t at = 0; at < factor.size(); ++at) model.weights[at % kRank] += factor[at];
  for (std::size_t at = 0; at < factor.size(); ++at) factor[at] /= model.weights[at % kRank];
  model.factors[mode] = std::move(factor);
}

/// Lee and Seung's update: each count is shared out among the components.
CpModel plain_updates(CpModel model, const SparseTensor& x) {
  for (int update = 0; update < 3 * kPasses; ++update) {
    const int mode = update % 3;
    std::vector<double> shares(model.factors[mode].size());
    for (std::size_t cell = 0; cell < x.nonzeros(); ++cell) {
      const std::array parts = components(model, x, cell);
      const double ratio = x.values()[cell] / sum(parts);
      for (std::size_t r = 0; r < kRank; ++r)
        shares[x.index(cell, mode) * kRank + r] += ratio * parts[r];
    }
    set_factor(model, mode, std::move(shares));
  }
  return model;
}

std::vector<double> plain_values(const CpModel& model, const SparseTensor& x) {
  std::vector<double> values(x.nonzeros());
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    values[cell] = sum(components(model, x, cell));
  return values;
}

double plain_objective(const CpModel& model, const SparseTensor& x) {
  const std::vector<double> values = plain_values(model, x);
  double objective = sum(model.weights);
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    objective -= x.values()[cell] * std::log(values[cell]);
  return objective;
}

}  // namespace

void time_poisson(const Report& report) {
  const SparseTensor x = Events(report.size(2000, 200'000), report.seed).tensor();
  const Size size{x.nonzeros(), "nonzeros"};
  Random random(report.seed, 1);
  CpModel start{{}, {{}, {}, {}}};
  for (int mode = 0; mode < 3; ++mode) {
    std::vector<double> factor(x.shape()[mode] * kRank);
    for (std::size_t cell = 0; cell < x.nonzeros(); ++cell) {  // Empty slices stay 0, as in a fit.
      for (std::size_t r = 0; r < kRank; ++r)
        factor[x.index(cell, mode) * kRank + r] = 1 + random.uniform();
    }
    set_factor(start, mode, factor);
  }
  const auto plain = report.time([&] { return plain_updates(start, x); });
  const CpModel& model = plain.answer;
  const double reached = plain_objective(model, x);
  const Baseline updating{"3 passes of a plain loop", plain.seconds};
  const PoissonOptions passes{.rank = kRank,
                              .method = PoissonMethod::Multiplicative,
                              .init = start,
                              .max_iterations = kPasses,
                              .inner_iterations = 1};
  report.measure(
      "cp_apr, 3 plain passes", updating, size, [&] { return cp_apr(x, passes, one_thread); },
      [&](const PoissonFit& fit) { return near(fit.objective, reached, 1e-6); });
  const auto fitted =
      report.time([&] { return cp_apr(x, {.rank = kRank, .seed = report.seed}, one_thread); });
  const CpModel& best = fitted.answer.model;
  report.row(
      "cp_apr to the end", fitted.seconds, updating, size,
      fitted.answer.objective < reached && near(fitted.answer.objective, plain_objective(best, x)));

  const auto values = report.time([&] { return plain_values(model, x); });
  const Baseline evaluating{"a plain loop of the values", values.seconds};
  report.measure(
      "predict counts", evaluating, size, [&] { return predict(model, x.indices(), one_thread); },
      [&](const std::vector<double>& found) { return near(found, values.answer); });
  report.measure(
      "poisson_objective", evaluating, size,
      [&] { return poisson_objective(model, x, one_thread); },
      [&](double found) { return near(found, reached); });
  const double events = sum(x.values());
  report.measure(
      "split_counts", evaluating, size,
      [&] { return split_counts(x, 0.2, report.seed, one_thread); },
      [&](const std::pair<SparseTensor, SparseTensor>& parts) {
        const double held_out = sum(parts.second.values());
        return sum(parts.first.values()) + held_out == events && near(held_out / events, 0.2, 0.05);
      });
  // Smoothing can only cost a model some of the likelihood of the events that it was fitted to.
  const double unsmoothed = 1 - fitted.answer.objective / events - std::log(events);
  report.measure(
      "held_out_likelihood", evaluating, size,
      [&] { return held_out_likelihood(best, x, one_thread); },
      [&](double found) { return found < unsmoothed && near(found, unsmoothed, 0.1); });
}

}  // namespace tallynet::bench
