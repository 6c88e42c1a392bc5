// Both kinds of factorisation, on a seeded log of events over three modes.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "features.hpp"
#include "support/random.hpp"
#include "tallynet/boolean.hpp"
#include "tallynet/poisson.hpp"
#include "tallynet/poisson_events.hpp"

namespace tallynet::bench {
namespace {

constexpr int kCubes = 10;
constexpr double kEventsPerCell = 2.5;

/// Three indices for each event. The events fill most cells of a few cubes on the diagonal.
std::vector<std::int64_t> events_in_cubes(int events, std::uint32_t side, Random random) {
  std::vector<std::int64_t> indices;
  for (int event = 0; event < events; ++event) {
    const std::uint32_t corner = side * random.below(kCubes);
    for (int mode = 0; mode < 3; ++mode) indices.push_back(corner + random.below(side));
  }
  return indices;
}

double plain_objective(const CpModel& model, const SparseTensor& x) {
  double objective = std::reduce(model.weights.begin(), model.weights.end());
  for (std::size_t cell = 0; cell < x.nonzeros(); ++cell) {
    double value = 0;
    for (std::size_t r = 0; r < model.weights.size(); ++r) {
      double part = model.weights[r];
      for (int mode = 0; mode < 3; ++mode)
        part *= model.factors[mode][x.index(cell, mode) * model.weights.size() + r];
      value += part;
    }
    objective -= x.values()[cell] * std::log(value);
  }
  return objective;
}

}  // namespace

void time_tensors(const Report& report) {
  const int events = report.size(2000, 200'000);
  const auto side = static_cast<std::uint32_t>(std::cbrt(events / kEventsPerCell / kCubes));
  const std::vector<std::int64_t> indices = events_in_cubes(events, side, Random(report.seed));
  const std::vector<double> ones(events, 1);
  const auto built = report.time([&] { return SparseTensor(3, indices, ones, {}, one_thread); });
  const SparseTensor& x = built.answer;
  const Baseline baseline{"building the tensor", built.seconds};
  const Size size{x.nonzeros(), "nonzeros"};

  // A fit must be as good as the cubes that the events came from.
  const std::int64_t cells = std::int64_t{kCubes} * side * side * side;
  const double planted = events * (1 - std::log(events / static_cast<double>(cells)));
  const auto fit =
      report.time([&] { return cp_apr(x, {.rank = kCubes, .seed = report.seed}, one_thread); });
  const CpModel& model = fit.answer.model;
  report.row(
      "cp_apr", fit.seconds, baseline, size,
      fit.answer.objective < planted && near(fit.answer.objective, plain_objective(model, x)));
  report.measure(
      "fit_slices", baseline, size, [&] { return fit_slices(model, x, 0, {}, one_thread); },
      [&](const auto& found) {
        return near(std::reduce(found.begin(), found.end()), events, 1e-6);
      });
  report.measure(
      "find_anomalies", baseline, size, [&] { return find_anomalies(model, x, {}, one_thread); },
      [&](const auto& found) {
        return !found.empty() && std::is_sorted(found.rbegin(), found.rend(), [](auto& a, auto& b) {
          return a.deviance < b.deviance;
        });
      });
  const auto is_good = [&](const BooleanFit& fit) {
    return fit.errors.missed_ones + fit.errors.false_ones <= cells - std::ssize(x.values());
  };
  const BooleanSearch search{.seed = report.seed};
  report.measure(
      "boolean_cp", baseline, size, [&] { return boolean_cp(x, {.search = search}, one_thread); },
      is_good);
  report.measure(
      "boolean_tucker", baseline, size,
      [&] { return boolean_tucker(x, {.search = search}, one_thread); }, is_good);
}

}  // namespace tallynet::bench
