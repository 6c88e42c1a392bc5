// Fitting and structure learning through the public header, on tables small enough to check by
// hand.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tallynet/learning.hpp"
#include "tallynet/parameters.hpp"

using namespace tallynet;
using doctest::Approx;

TEST_SUITE_BEGIN("learning");

namespace {

Network rain_and_road(double wet_without_rain = 0.5) {
  Network net;
  net.add("rain", Bernoulli{0.5});
  net.add("wet", Table{{1 - wet_without_rain, wet_without_rain, 0.5, 0.5}, {"rain"}});
  return net;
}

}  // namespace

TEST_CASE("a row with a gap counts for the cells that it has") {
  const std::vector<std::int32_t> states{0, 0, 1, 1, 1, /* wet: */ 0, 1, 1, 0, -1};
  const std::vector<double> weights{3, 1, 3, 1, 2};
  const Fit fitted =
      fit(rain_and_road(), {{0, 1}, 5, states}, weights, {.prior = 0}, {.tolerance = 1e-14});
  CHECK(fitted.converged);
  CHECK(std::ranges::is_sorted(fitted.history));
  CHECK(fitted.network.table(0)[1] == Approx(0.6));
  CHECK(fitted.network.table(1)[1] == Approx(0.25));
  CHECK(fitted.network.table(1)[3] == Approx(0.75));
}

TEST_CASE("an impossible row is named") {
  const std::vector<std::int32_t> states{1, 1, 0, /* wet: */ 1, -1, 1};
  CHECK_THROWS_WITH_AS(fit(rain_and_road(0), {{0, 1}, 3, states}),
                       "row 2 is ruled out by the network's zeros", ImpossibleRow);
}

TEST_CASE("the maximisation step takes any counts") {
  Network net;
  for (const char* name : {"a", "b", "c"}) net.add(name, Bernoulli{0.1});
  const Maximiser step(net, {.prior = 2, .fixed = {2}, .tied = {{0, 1}}});
  const std::vector<double> values = step.maximise(std::vector<double>{1, 2, 0, 3, 9, 9});
  CHECK(values == std::vector<double>{0.25, 0.75, 0.25, 0.75, 0.9, 0.1});
  CHECK(step.log_prior(values) == Approx(std::log(0.25 * 0.75)));
  CHECK_THROWS_AS(static_cast<void>(step.maximise(std::vector<double>{1})), ModelError);
}

TEST_CASE("a noisy-OR is learned from samples, with gaps or without" *
          doctest::test_suite("threads")) {
  constexpr std::size_t kRows = 2000;
  Network truth;
  for (const char* name : {"a", "b", "c", "d"}) truth.add(name, Bernoulli{0.3});
  truth.add("y", NoisyOr{{{"a", 0.8}, {"b", 0.7}, {"c", 0.6}}, 0.05});
  std::vector<std::int32_t> states = sample(truth, kRows, 1);
  StructureOptions options;
  options.gates = true;
  options.threads = 2;
  for (const std::size_t gaps : {0, 100}) {
    std::fill_n(states.begin(), gaps, -1);
    const LearnedStructure found =
        learn_structure(truth.variables(), {{0, 1, 2, 3, 4}, kRows, states}, options);
    CHECK(found.network.factors()[4].scope == std::vector<int>{0, 1, 2, 4});
    REQUIRE(found.network.factors()[4].gate);
    CHECK(found.network.factors()[4].gate->inputs[0]->probabilities[3] ==
          Approx(0.8).epsilon(0.05));
  }
}

TEST_CASE("training data of the wrong size are refused") {
  const Maximiser step(rain_and_road(), {});
  const auto too_few = [](const Network&) { return Expectation{{1}}; };
  const auto enough = [](const Network&) { return Expectation{std::vector<double>(6, 1)}; };
  CHECK_THROWS_AS((void)step.log_prior(std::vector<double>{1}), ModelError);
  CHECK_THROWS_AS(fit(step, {1, {}, too_few}), ModelError);
  CHECK_THROWS_AS(fit(step, {1, {1, 2}, enough}), ModelError);
  CHECK_THROWS_AS(fit(step, {1, {}, enough, {2}}), ModelError);
}
