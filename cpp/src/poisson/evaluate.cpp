// A given model's values, sums and objective.
#include "poisson/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "poisson/checks.hpp"
#include "poisson/kernels.hpp"
#include "poisson/mask.hpp"
#include "support/context.hpp"
#include "tensor/cells.hpp"

namespace tallynet {
namespace {

using namespace poisson;

constexpr std::size_t kTaskCells = 4096;
/// Rows are fetched this many cells early, since a large factor is not in the cache.
constexpr std::ptrdiff_t kAhead = 24;

using TwoDoubles = double __attribute__((vector_size(16)));

/// An `Order` of 0 leaves it to run time.
template <std::size_t Order>
void evaluate(const CpModel& model, const std::int32_t* cell, std::span<double> values) {
  const auto order = Order > 0 ? Order : model.factors.size();
  const auto rank = model.weights.size();
  std::vector<const double*> many(order);
  std::array<const double*, Order> few{};
  const double** rows = Order > 0 ? few.data() : many.data();
  const auto terms = [&]<class Number>(std::size_t r, Number product) {
    std::memcpy(&product, &model.weights[r], sizeof product);
    for (std::size_t mode = 0; mode < order; ++mode) {
      Number entries;
      std::memcpy(&entries, rows[mode] + r, sizeof entries);
      product *= entries;
    }
    return product;
  };
  const auto* const last = cell + (values.size() - 1) * order;
  for (double& value : values) {
    const auto* ahead =
        last - cell > kAhead * std::ssize(model.factors) ? cell + kAhead * order : last;
    for (std::size_t mode = 0; mode < order; ++mode) {
      const double* row = &model.factors[mode][ahead[mode] * rank];
      __builtin_prefetch(row);
      __builtin_prefetch(row + rank - 1);
    }
    for (std::size_t mode = 0; mode < order; ++mode)
      rows[mode] = &model.factors[mode][*cell++ * rank];
    TwoDoubles sums{};
    for (std::size_t r = 0; r + 1 < rank; r += 2) sums += terms(r, TwoDoubles{});
    value = sums[0] + sums[1] + (rank % 2 == 1 ? terms(rank - 1, 0.0) : 0);
  }
}

/// Calls use(first, values) with the model's values at each run of cells, from `first` on.
template <class Use>
void for_values(const CpModel& model, std::span<const std::int32_t> cells, Context& context,
                const Use& use) {
  const auto order = model.factors.size();
  const auto count = cells.size() / order;
  const auto kernel = order == 2   ? evaluate<2>
                      : order == 3 ? evaluate<3>
                      : order == 4 ? evaluate<4>
                                   : evaluate<0>;
  parallel_runs(count, kTaskCells, context, [&](std::size_t first, std::size_t end) {
    std::vector<double> values(end - first);
    kernel(model, &cells[first * order], values);
    use(first, values);
  });
}

}  // namespace

namespace poisson {

std::vector<double> column_sums(std::span<const double> factor, std::size_t rank) {
  std::vector<double> sums(rank);
  for (std::size_t at = 0; at < factor.size(); at += rank) {
    for (std::size_t r = 0; r < rank; ++r) sums[r] += factor[at + r];
  }
  return sums;
}

std::vector<double> values_at(const CpModel& model, std::span<const std::int32_t> cells,
                              Context& context) {
  std::vector<double> all(cells.size() / model.factors.size());
  for_values(model, cells, context, [&](std::size_t first, const auto& values) {
    std::ranges::copy(values, &all[first]);
  });
  return all;
}

double sum_of_logs(const CpModel& model, const SparseTensor& tensor, Context& context) {
  std::vector<double> sums(tensor.nonzeros() / kTaskCells + 1);
  for_values(model, tensor.indices(), context, [&](std::size_t first, const auto& values) {
    const double* counts = &tensor.values()[first];
    double& sum = sums[first / kTaskCells];
    if (std::ranges::all_of(values, [](double value) { return std::isnormal(value); })) {
      sum = TALLYNET_FOR_ACTIVE_ISA(sum_logs(counts, values.data(), values.size()));
    } else {
      for (const double value : values) sum += *counts++ * std::log(value);
    }
  });
  return std::reduce(sums.begin(), sums.end());
}

std::vector<std::int32_t> shape_of(const CpModel& model) {
  std::vector<std::int32_t> shape(model.factors.size());
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    shape[mode] = static_cast<std::int32_t>(model.factors[mode].size() / model.weights.size());
  }
  return shape;
}

SummedModel::SummedModel(const CpModel& model) : model_(model) {
  for (const auto& factor : model.factors)
    sums_.push_back(column_sums(factor, model.weights.size()));
}

double SummedModel::expected(std::span<const std::int32_t> slices) const {
  const auto rank = model_.weights.size();
  double sum = 0;
  for (std::size_t r = 0; r < rank; ++r) {
    double term = model_.weights[r];
    for (std::size_t mode = 0; mode < slices.size(); ++mode) {
      term *= slices[mode] < 0 ? sums_[mode][r] : model_.factors[mode][slices[mode] * rank + r];
    }
    sum += term;
  }
  return sum;
}

double SummedModel::expected(std::span<const std::int32_t> slices,
                             const BlockDiagram& blocks) const {
  if (blocks.empty()) return 0;
  if (std::ranges::min(slices) >= 0) return blocks.contains(slices.data()) ? expected(slices) : 0;
  const auto rank = model_.weights.size();
  std::vector<FactorRows> factors(sums_.size());
  for (std::size_t mode = 0; mode < factors.size(); ++mode) {
    factors[mode] = {model_.factors[mode].data(), rank, sums_[mode].data()};
  }
  const auto sums = blocks.sum(factors, rank, slices);
  return std::inner_product(sums.begin(), sums.end(), model_.weights.begin(), 0.0);
}

CpModel SummedModel::margin(std::span<const int> modes) const {
  CpModel margin{model_.weights, {}};
  for (const int mode : modes) margin.factors.push_back(model_.factors[mode]);
  for (int mode = 0; mode < std::ssize(sums_); ++mode) {
    if (std::ranges::count(modes, mode) > 0) continue;
    for (std::size_t r = 0; r < margin.weights.size(); ++r) margin.weights[r] *= sums_[mode][r];
  }
  return margin;
}

}  // namespace poisson

std::vector<double> predict(const CpModel& model, std::span<const std::int32_t> cells,
                            const Control& control) {
  Context context(control);
  check_model(model);
  check_cells(cells, shape_of(model));
  return values_at(model, cells, context);
}

double poisson_objective(const CpModel& model, const SparseTensor& tensor, const Control& control,
                         const MissingCells& missing) {
  Context context(control);
  check_model(model, tensor.shape());
  const Mask mask(missing, tensor.shape(), context);
  const SummedModel summed(model);
  const std::vector<std::int32_t> all(tensor.order(), -1);
  double expected = summed.expected(all) - summed.expected(all, mask.blocks);
  for (const double value : values_at(model, mask.cells.indices(), context)) expected -= value;
  return expected - sum_of_logs(model, mask.observed(tensor, context), context);
}

}  // namespace tallynet
