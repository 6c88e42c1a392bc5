// Fits one mode with the others fixed. That problem is convex, so one descent solves it.
#include <algorithm>
#include <utility>

#include "poisson/checks.hpp"
#include "poisson/descent.hpp"
#include "poisson/evaluate.hpp"
#include "tallynet/poisson_events.hpp"

namespace tallynet {
namespace {

using namespace poisson;

/// Scales a fixed factor so that its columns sum to 1 over all slices. The tensor's empty slices
/// have no row, but the events that a component expects there still count against it.
void fix_factor(Factor& factor, const std::vector<double>& sums, const State& state, double floor) {
  for (std::size_t at = 0; at < factor.rows.size(); at += state.stride) {
    double* row = &factor.rows[at];
    const bool unseen = std::all_of(row, row + state.rank, [](double entry) { return entry == 0; });
    for (int r = 0; r < state.rank; ++r) {
      row[r] = unseen || sums[r] == 0 ? floor : std::max(row[r] / sums[r], floor);
    }
  }
  std::fill_n(factor.column_sums.begin(), state.rank, 1.0);
}

/// Every slice begins with its events shared out equally.
void start_factor(Factor& factor, const ModeLayout& mode, const State& state,
                  const Layout& layout) {
  double sum = 0;
  for (std::size_t row = 0; row < mode.rows(); ++row) {
    const double share = std::max(mode.row_totals[row] / layout.total, layout.floor);
    std::fill_n(&factor.rows[row * state.stride], state.rank, share);
    sum += share;
  }
  std::fill_n(factor.column_sums.begin(), state.rank, sum);
}

}  // namespace

std::vector<double> fit_slices(const CpModel& model, const SparseTensor& tensor, int mode,
                               const MissingCells& missing, const Control& control) {
  constexpr int kMostIterations = 1000;
  Context context(control);
  check_model(model);
  check_mode(mode, model.factors.size());
  check_mode(mode, tensor.shape().size());
  const auto rank = model.weights.size();
  CpModel start = model;
  start.factors[mode].assign(tensor.shape()[mode] * rank, 0);
  check_model(start, tensor.shape());
  const Layout layout(tensor, missing, context);
  if (layout.cells == 0) return start.factors[mode];

  State state = rows_of(layout, start);
  std::fill_n(state.weights.begin(), rank, layout.total / static_cast<double>(rank));
  for (int other = 0; other < tensor.order(); ++other) {
    if (other == mode) continue;
    fix_factor(state.factors[other], column_sums(model.factors[other], rank), state, layout.floor);
  }
  start_factor(state.factors[mode], layout.modes[mode], state, layout);

  const PoissonOptions options{.tolerance = 1e-5};
  Updater updater(layout, context);
  Descent descent(std::move(state), options, updater, mode);
  for (int done = 0; done < kMostIterations && !descent.converged(); ++done) {
    descent.iterate();
    context.report("fitting", done, 0);
  }
  const State& fitted = descent.state();
  auto events = by_slice(layout, fitted, mode, fitted.factors[mode].rows);
  for (std::size_t at = 0; at < events.size(); ++at) events[at] *= fitted.weights[at % rank];
  return events;
}

}  // namespace tallynet
