// Both factorisations on tensors whose answer is known.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("kernels");

namespace {

SparseTensor scattered(int order, int side, int cells) {
  Dice dice(order);
  std::vector<std::int64_t> indices(order * cells);
  for (std::int64_t& index : indices) index = dice.below(side);
  return {order, indices, std::vector<double>(cells, 1)};
}

double total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

TEST_CASE("CP-APR finds planted counts") {
  const SparseTensor tensor = cubes(3, 5);
  const PoissonFit fit = cp_apr(tensor, {.rank = 3, .starts = 3});
  CHECK(gap(fit.model.weights, std::vector<double>{375, 250, 125}) < 0.1);
  CHECK(gap(predict(fit.model, tensor.indices()), tensor.values()) < 0.01);
  const auto [kept, held_out] = split_counts(tensor, 0.2, 0);
  CHECK(total(kept.values()) + total(held_out.values()) == 750);
  CHECK(std::isfinite(held_out_likelihood(fit.model, held_out)));
}

TEST_CASE("CP-APR reports its model's objective at every width of kernel") {
  for (const int order : {2, 3, 4, 5}) {
    const SparseTensor tensor = scattered(order, 11, 150);
    for (const int rank : {1, 3, 8, 10, 17, 33, 70}) {
      for (const auto method : {PoissonMethod::Accelerated, PoissonMethod::Multiplicative}) {
        const PoissonFit fit =
            cp_apr(tensor, {.rank = rank, .method = method, .max_iterations = 3});
        double objective = total(fit.model.weights);
        const std::vector<double> values = predict(fit.model, tensor.indices());
        for (std::size_t cell = 0; cell < values.size(); ++cell) {
          objective -= tensor.values()[cell] * std::log(values[cell]);
        }
        CHECK(fit.objective == Approx(objective));
        CHECK(poisson_objective(fit.model, tensor) == Approx(objective));
        CHECK(fit.objective < fit.history.front());
      }
    }
  }
}

TEST_CASE("the Boolean factorisations find planted blocks") {
  const SparseTensor tensor = cubes(3, 5);
  CHECK(walk_and_merge(tensor).size() == 3);
  for (const BooleanFit& fit : {boolean_cp(tensor), boolean_tucker(tensor)}) {
    CHECK(fit.model.core.size() == 3);
    CHECK(fit.errors.missed_ones + fit.errors.false_ones == 0);
    CHECK(predict(fit.model, tensor.indices()) == std::vector<std::uint8_t>(375, 1));
  }
}

TEST_CASE("the Boolean factorisations count their errors on noise") {
  const SparseTensor tensor = scattered(3, 7, 150);
  for (const BooleanFit& fit : {boolean_cp(tensor, {4, BooleanMethod::Refined}),
                                boolean_cp(tensor, {4, BooleanMethod::WalkAndMerge}),
                                boolean_cp(tensor, {4, BooleanMethod::Alternating}),
                                boolean_tucker(tensor, {{{3, 2, 3}}})}) {
    const std::vector<std::uint8_t> found = predict(fit.model, tensor.indices());
    CHECK(fit.errors.missed_ones == std::count(found.begin(), found.end(), 0));
    CHECK(fit.errors.false_ones == count_errors(fit.model, tensor).false_ones);
  }
}

TEST_CASE("a bad tensor or option is a typed error") {
  const std::vector<std::int64_t> cells{0, -1};
  const std::vector<double> one{1};
  CHECK_THROWS_AS(SparseTensor(2, cells, one), ModelError);
  CHECK_THROWS_AS(SparseTensor(3, cells, one), ModelError);
  CHECK_THROWS_AS(cp_apr(cubes(1, 2), {.rank = 0}), ModelError);
  CHECK_THROWS_AS(boolean_tucker(scattered(4, 3, 5), {{{2, 2, 2}}}), ModelError);
  CHECK_THROWS_AS(predict(CpModel{{1}, {{1}, {1}}}, std::vector<std::int32_t>{0, 1}), Error);
}
