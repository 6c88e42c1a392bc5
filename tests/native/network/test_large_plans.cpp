// Plans large enough for the vector kernels, the threads and a tight budget.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("kernels");

namespace {

QueryOptions on_threads(int threads) {
  QueryOptions options;
  options.threads = threads;
  return options;
}

/// Z of `grid`, cell by cell over a table of the last `side` cells.
double sweep(const Model& model, int side) {
  const std::size_t states = model.variables()[0].states.size();
  const auto older = static_cast<std::size_t>(std::lround(std::pow(states, side - 1)));
  std::vector<double> front(older * states);
  front[0] = 1;
  auto factor = model.factors().begin();
  const std::vector<double> ones(states * states, 1);
  for (int cell = 0; cell < side * side; ++cell) {
    const double* left = (cell % side > 0 ? (factor++)->values : ones).data();
    const double* above = (cell >= side ? (factor++)->values : ones).data();
    std::vector<double> next(front.size());
    for (std::size_t at = 0; at < front.size(); ++at) {
      for (std::size_t state = 0; state < states; ++state) {
        next[at % older * states + state] +=
            front[at] * left[at % states * states + state] * above[at / older * states + state];
      }
    }
    front = next;
  }
  double total = 0;
  for (const double weight : front) total += weight;
  return total;
}

}  // namespace

TEST_CASE("grids match a plain sweep") {
  for (const auto& [side, states] : {std::pair{10, 2}, {6, 5}, {4, 13}, {3, 41}}) {
    const Model model = grid(side, states);
    const Posterior posterior = infer(model, {}, on_threads(2));
    CHECK(posterior.log_evidence == Approx(std::log(sweep(model, side))).epsilon(1e-11));
    const Posterior clamped = infer(model, {{side, 1}}, {.targets = {{0}}});
    CHECK(std::exp(clamped.log_evidence - posterior.log_evidence) == Approx(posterior[side][1]));
  }
}

TEST_CASE("tallies match dense tables") {
  const auto [model, evidence] = noisy_counts(20, 14, 7);
  CHECK(gap(infer(model, evidence, on_threads(2)),
            infer(model, evidence, {.method = Method::Moral})) < 1e-10);
}

TEST_CASE("a tight budget changes no answer") {
  for (const Problem& problem : {Problem{grid(5, 10), {}}, noisy_counts(20, 14, 7)}) {
    const auto& [model, evidence] = problem;
    const Posterior roomy = infer(model, evidence);
    const QueryOptions tight{.memory = static_cast<std::size_t>(roomy.stats.peak_bytes / 4)};
    const Posterior cramped = infer(model, evidence, tight);
    CHECK(cramped.stats.peak_bytes <= tight.memory);
    CHECK(gap(cramped, roomy) < 1e-10);
    CHECK(mpe(model, evidence, tight).log_probability ==
          Approx(mpe(model, evidence).log_probability));
    CHECK(gap(gradient(model, evidence, {}, tight).factors[0].values,
              gradient(model, evidence).factors[0].values) < 1e-10);
    CHECK(sample(model, 3, 0, evidence, tight).size() == 3 * model.variables().size());
  }
}

TEST_CASE("the parts of a split query add up") {
  const Model model = grid(6, 3);
  const std::vector<int> split = split_variables(model, {}, 3);
  REQUIRE(split.size() == 1);
  const double whole = infer(model).log_evidence;
  double shares = 0;
  for (int state = 0; state < 3; ++state) {
    shares += std::exp(infer(model, {{split[0], state}}).log_evidence - whole);
  }
  CHECK(shares == Approx(1));
}

TEST_CASE("a long batch matches its rows") {
  constexpr std::size_t kRows = 203;
  const Model model = noisy_counts(10, 4, 5).model;
  Dice dice(0);
  std::vector<std::int32_t> states(4 * kRows);
  std::ranges::generate(states, [&] { return dice.below(7) - 1; });
  const Cases cases{{10, 11, 12, 13}, kRows, states};
  const BatchPosterior batch = infer_batch(model, cases, on_threads(2));
  for (const std::size_t row : {0, 1, 63, 64, 127, 200, 202}) {
    CHECK(gap(row_of(batch, row), infer(model, evidence_of(cases, row))) < 1e-11);
  }
}
