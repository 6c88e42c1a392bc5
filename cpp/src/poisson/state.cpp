#include "poisson/state.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "poisson/evaluate.hpp"
#include "poisson/kernels.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::poisson {
namespace {

std::size_t stride_for(int rank) {
  const auto lanes = TALLYNET_FOR_ACTIVE_ISA(poisson_lanes());
  return (rank + lanes - 1) / lanes * lanes;
}

}  // namespace

State::State(const Layout& layout, int components)
    : rank(components), stride(stride_for(rank)), weights(stride) {
  for (const auto& mode : layout.modes) {
    factors.push_back({Rows(mode.rows() * stride), std::vector<double>(stride)});
  }
}

double State::mass(int component) const {
  double product = weights[component];
  for (const auto& factor : factors) product *= factor.column_sums[component];
  return product;
}

void State::normalise(const Layout& layout) {
  std::vector<double> scale(rank);
  for (auto& factor : factors) {
    factor.column_sums = column_sums(factor.rows, stride);
    const auto& sums = factor.column_sums;
    for (int r = 0; r < rank; ++r) {
      weights[r] *= sums[r];
      scale[r] = sums[r] > 1e-300 ? 1 / sums[r] : 0;
    }
    // A column of zeros says nothing, so it becomes uniform.
    const double uniform = static_cast<double>(stride) / static_cast<double>(factor.rows.size());
    for (std::size_t at = 0; at < factor.rows.size(); at += stride) {
      for (int r = 0; r < rank; ++r) {
        double& entry = factor.rows[at + r];
        entry = std::max(entry * scale[r], scale[r] > 0 ? layout.floor : uniform);
      }
    }
    factor.column_sums = column_sums(factor.rows, stride);
  }
  const double sum = std::reduce(weights.begin(), weights.end());
  if (!std::isfinite(sum)) throw ModelError("the values of the start are too large to add up");
  for (int r = 0; r < rank; ++r) {
    weights[r] = layout.total * (sum > 0 ? std::max(weights[r] / sum, kLeastWeight) : 1.0 / rank);
  }
}

State random_state(const Layout& layout, int rank, Random& random) {
  State state(layout, rank);
  std::fill_n(state.weights.begin(), rank, 1.0);
  for (std::size_t mode = 0; mode < layout.modes.size(); ++mode) {
    double* row = state.factors[mode].rows.data();
    for (const double events : layout.modes[mode].row_totals) {
      for (int r = 0; r < rank; ++r) row[r] = events / layout.total * (1.01 - random.uniform());
      row += state.stride;
    }
  }
  state.normalise(layout);
  return state;
}

State rows_of(const Layout& layout, const CpModel& model) {
  State state(layout, static_cast<int>(model.weights.size()));
  std::ranges::copy(model.weights, state.weights.begin());
  for (std::size_t mode = 0; mode < layout.modes.size(); ++mode) {
    double* row = state.factors[mode].rows.data();
    for (const std::size_t slice : layout.modes[mode].slices) {
      std::copy_n(&model.factors[mode][slice * state.rank], state.rank, row);
      row += state.stride;
    }
  }
  return state;
}

State state_of(const Layout& layout, const CpModel& model) {
  State state = rows_of(layout, model);
  state.normalise(layout);
  return state;
}

std::vector<double> by_slice(const Layout& layout, const State& state, std::size_t mode,
                             const Rows& rows) {
  std::vector<double> matrix(static_cast<std::size_t>(layout.shape[mode]) * state.rank);
  const double* row = rows.data();
  for (const std::size_t slice : layout.modes[mode].slices) {
    std::copy_n(row, state.rank, &matrix[slice * state.rank]);
    row += state.stride;
  }
  return matrix;
}

CpModel model_of(const Layout& layout, const State& state) {
  std::vector<int> order = indices_below(state.rank);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return state.mass(a) > state.mass(b); });
  CpModel model;
  for (const int r : order) model.weights.push_back(state.mass(r));
  for (std::size_t mode = 0; mode < layout.modes.size(); ++mode) {
    const auto& factor = state.factors[mode];
    auto& full = model.factors.emplace_back(order.size() * layout.shape[mode]);
    const double* row = factor.rows.data();
    for (const std::size_t slice : layout.modes[mode].slices) {
      double* entry = &full[slice * order.size()];
      for (const int r : order) *entry++ = row[r] / factor.column_sums[r];
      row += state.stride;
    }
  }
  return model;
}

}  // namespace tallynet::poisson
