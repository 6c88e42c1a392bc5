// Missing cells, new events and shards, on counts whose answer is known.
#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "oracle.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/poisson_events.hpp"
#include "tallynet/poisson_shards.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("kernels");

namespace {

SparseTensor matrix(std::int64_t rows, const std::vector<double>& values) {
  const std::int64_t columns = std::ssize(values) / rows;
  std::vector<std::int64_t> cells;
  for (std::int64_t at = 0; at < std::ssize(values); ++at) {
    cells.insert(cells.end(), {at / columns, at % columns});
  }
  return {2, cells, values, std::vector{rows, columns}};
}

/// 10 20 30 / 30 60 90.
CpModel product() { return {{240}, {{0.25, 0.75}, {1.0 / 6, 2.0 / 6, 3.0 / 6}}}; }

}  // namespace

TEST_CASE("a missing cell is completed, and a missing slice takes the average") {
  const SparseTensor counts = matrix(2, {10, 20, 999, 0, 30, 60, 90, 0});
  const MissingCells missing{.blocks = {{{}, {3}}}, .cells = {0, 2, 1, 3}};
  const PoissonFit fit = cp_apr(counts, {.rank = 1, .tolerance = 1e-9, .missing = missing});
  const std::vector<std::int32_t> cells = {0, 2, 1, 0, 0, 3};
  const auto values = predict(fit.model, cells);
  CHECK(values[0] == Approx(30));
  CHECK(values[1] == Approx(30));
  CHECK(values[2] == Approx((10 + 20 + 0.75 * 30) / 2.75));
  CHECK(poisson_objective(fit.model, counts, {}, missing) == Approx(fit.objective));
  CHECK_THROWS_AS(cp_apr(counts, {.missing = {.blocks = {{{2}, {}}}}}), ModelError);
}

TEST_CASE("a model scores events and fits new slices") {
  const std::vector<std::int32_t> cells = {1, 2, 1, -1, 0, -1};
  const auto scores = score_events(product(), cells, 1e-6);
  CHECK(scores[0] == Approx(std::log(90.0 / 240)));
  CHECK(scores[1] - scores[2] == Approx(std::log(3)));
  const auto events = fit_slices(product(), matrix(2, {1, 0, 5, 0}), 1, {.cells = {0, 0}});
  CHECK(gap(events, std::vector{5 / 0.75, 0.0}) < 1e-3);
}

TEST_CASE("an empty cell can be the worst anomaly") {
  const SparseTensor counts = matrix(2, {10, 40, 30, 30, 60, 0});
  const auto found = find_anomalies(product(), counts, {.count = 2});
  REQUIRE(found.size() == 2);
  CHECK(found[0].slices == std::vector{1, 2});
  CHECK(found[0].deviance == Approx(180));
  CHECK(found[1].deviance == Approx(2 * (40 * std::log(2) - 20)));
  const auto rows = find_anomalies(product(), counts, {.by = {0}, .missing = {.cells = {1, 2}}});
  CHECK(rows[0].slices == std::vector{0});
  CHECK(rows[1].expected == Approx(90));
}

TEST_CASE("shards give the fit of their sum") {
  const PoissonOptions options{.rank = 2,
                               .init = CpModel{{1, 2}, {{1, 2, 3, 1}, {1, 2, 2, 1, 3, 5}}},
                               .regroupings = 0,
                               .max_iterations = 6,
                               .missing = {.cells = {1, 0}}};
  const std::vector shards = {PoissonShard(matrix(2, {1, 0, 4, 9, 0, 0}), options.missing),
                              PoissonShard(matrix(2, {0, 0, 0, 1, 0, 0}), options.missing),
                              PoissonShard(matrix(2, {2, 7, 0, 0, 1, 5}), options.missing)};
  const std::vector margins = {shards[0].margins(), shards[1].margins(), shards[2].margins()};
  const auto ask = [&](const CpModel& model, int mode) {
    return std::vector{shards[0].sums(model, mode), shards[1].sums(model, mode),
                       shards[2].sums(model, mode)};
  };
  const PoissonFit whole = cp_apr(matrix(2, {3, 7, 4, 0, 1, 5}), options);
  CHECK(gap(cp_apr(margins, ask, options).history, whole.history) < 1e-9);
}

TEST_CASE("an index past the model, and margins that disagree, are refused") {
  CHECK_THROWS_AS(score_events(product(), std::vector<std::int32_t>{0, 3}), ModelError);
  const PoissonShard shard(matrix(2, {1, 2, 3, 4}));
  std::vector margins{shard.margins()};
  margins[0].nonzeros[1] = {0, 0};
  const auto ask = [&](const CpModel& model, int mode) {
    return std::vector{shard.sums(model, mode)};
  };
  CHECK_THROWS_AS(cp_apr(margins, ask, {.rank = 1}), ModelError);
}

TEST_SUITE_END();
