// How likely events are under a model, once it is smoothed so that none is impossible.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "poisson/checks.hpp"
#include "poisson/evaluate.hpp"
#include "support/array.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/poisson_events.hpp"

namespace tallynet {
namespace {

using namespace poisson;

/// The events that each component explains.
std::vector<double> masses_of(const CpModel& model) {
  return SummedModel(model).margin({}).weights;
}

/// The distribution of an event, once each slice of each component has `prior` more events.
CpModel smoothed(CpModel model, double prior) {
  const auto masses = masses_of(model);
  const auto rank = masses.size();
  const double total = std::reduce(masses.begin(), masses.end());
  if (!(total > 0)) throw ModelError("the model is zero everywhere");
  for (std::size_t r = 0; r < rank; ++r) model.weights[r] = masses[r] / total;
  for (auto& factor : model.factors) {
    const auto sums = column_sums(factor, rank);
    const double added = prior * static_cast<double>(factor.size()) / static_cast<double>(rank);
    for (std::size_t at = 0; at < factor.size(); at += rank) {
      for (std::size_t r = 0; r < rank; ++r) {
        const double events = masses[r] > 0 ? factor[at + r] / sums[r] * masses[r] : 0;
        factor[at + r] = (events + prior) / (masses[r] + added);
      }
    }
  }
  return model;
}

}  // namespace

std::vector<double> score_events(const CpModel& model, std::span<const std::int32_t> cells,
                                 double smoothing, const Control& control) {
  check_model(model);
  if (!(smoothing >= 1e-9 && smoothing <= 1e9)) {
    throw ModelError("smoothing must be from 1e-9 to 1e9 events");
  }
  const auto shape = shape_of(model);
  check_cells(cells, shape, -1);
  const auto masses = masses_of(model);
  const double total = std::reduce(masses.begin(), masses.end());
  CpModel extended = smoothed(model, smoothing);
  double log_scale = 0;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    // One more slice stands for unseen labels. It is alike in all components, so such a label says
    // nothing about the rest of its event. The scale keeps a product over many modes in range.
    const double unseen = smoothing / (total + smoothing * (shape[mode] + 1));
    const double scale = 1 / std::sqrt(unseen);
    auto& factor = extended.factors[mode];
    for (double& entry : factor) entry *= (1 - unseen) * scale;
    factor.insert(factor.end(), masses.size(), unseen * scale);
    log_scale += std::log(scale);
  }
  Array<std::int32_t> placed(cells.begin(), cells.end());
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    for (auto at = mode; at < placed.size(); at += shape.size()) {
      if (placed[at] == -1) placed[at] = shape[mode];
    }
  }
  Context context(control);
  auto scores = values_at(extended, placed, context);
  for (double& score : scores) score = std::log(score) - log_scale;
  return scores;
}

double held_out_likelihood(const CpModel& model, const SparseTensor& held_out,
                           const Control& control) {
  Context context(control);
  check_model(model, held_out.shape());
  if (held_out.nonzeros() == 0) throw ModelError("no event is held out");
  // The best smoothing depends on the data, so several are tried and the best one counts.
  double best = -std::numeric_limits<double>::infinity();
  for (const double prior : {1.0, 0.3, 0.1, 0.03, 0.01, 0.001}) {
    best = std::max(best, sum_of_logs(smoothed(model, prior), held_out, context));
  }
  return best / std::reduce(held_out.values().begin(), held_out.values().end());
}

}  // namespace tallynet
