// Every kind of query against enumeration.
#include <doctest/doctest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <string>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("queries");

namespace {

template <class Check>
void for_each_network(int count, const Check& check) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    const auto [model, evidence] = mixed_network(seed);
    check(model, evidence, Enumeration(model, evidence));
  }
}

}  // namespace

TEST_CASE("marginals and joints") {
  for_each_network(60, [](const Model& model, const Evidence& evidence, const Enumeration& all) {
    const Posterior expected{.probabilities = all.marginals(),
                             .log_evidence = std::log(all.total())};
    for (const Method method : {Method::Tally, Method::Moral}) {
      CHECK(gap(infer(model, evidence, {.method = method}), expected) < 1e-11);
      CHECK(plan(model, evidence, {.method = method}).stats.slices == 1);
    }
    CHECK(gap(infer(model, evidence, {.targets = {{7}}})[7], all.joint({7})) < 1e-11);
    CHECK(gap(joint(model, {8, 0, 6}, evidence).probabilities, all.joint({8, 0, 6})) < 1e-11);
  });
}

TEST_CASE("best explanations") {
  for_each_network(40, [](const Model& model, const Evidence& evidence, const Enumeration& all) {
    const Explanation best = mpe(model, evidence);
    CHECK(std::exp(best.log_probability) / all.greatest_weight() == Approx(1));
    CHECK(all.weight(best.states) / all.greatest_weight() == Approx(1));
    const Explanation some = marginal_map(model, {1, 5, 2}, evidence);
    CHECK(std::exp(some.log_probability) / all.total() ==
          Approx(std::ranges::max(all.joint({1, 5, 2}))));
  });
}

TEST_CASE("samples follow the posterior") {
  constexpr std::size_t kDraws = 2000;
  for_each_network(12, [](const Model& model, const Evidence& evidence, const Enumeration& all) {
    const std::vector<std::int32_t> draws = sample(model, kDraws, 1, evidence);
    for (int variable = 0; variable < std::ssize(model.variables()); ++variable) {
      std::vector<double> shares(model.variables()[variable].states.size());
      for (const int state : std::span(draws).subspan(variable * kDraws, kDraws)) {
        shares.at(state) += 1.0 / kDraws;
      }
      CHECK(gap(shares, all.joint({variable})) < 0.06);
    }
  });
}

TEST_CASE("a root's entry times its slope is its posterior") {
  for_each_network(40, [](const Model& model, const Evidence& evidence, const Enumeration& all) {
    const Gradient slopes = gradient(model, evidence);
    CHECK(slopes.value == Approx(std::log(all.total())));
    for (int node = 0; node < std::ssize(model.factors()); ++node) {
      const auto parameters = parameter_gradients(model, slopes, node);
      const Factor& factor = model.factors()[node];
      if (factor.scope.size() > 1) continue;
      const double slope = parameters.at(0).values.at(1);
      const double posterior = all.joint({node})[1];
      const bool barren = slope == 0 && posterior == Approx(factor.values[1]);
      CHECK((barren || slope * factor.values[1] == Approx(posterior)));
    }
    CHECK(gradient(model, evidence, Finding{2, 1}).value == Approx(all.joint({2})[1]));
  });
}

TEST_CASE("batches and repeated queries") {
  constexpr std::size_t kRows = 19;
  for (int seed = 0; seed < 10; ++seed) {
    const Model model = mixed_network(seed).model;
    Dice dice(seed);
    std::vector<std::int32_t> states(3 * kRows);
    std::ranges::generate(states, [&] { return dice.below(3) - 1; });
    const Cases cases{{8, 1, 6}, kRows, states};
    const BatchPosterior batch = infer_batch(model, cases);
    for (std::size_t row = 0; row < kRows; ++row) {
      const Evidence evidence = evidence_of(cases, row);
      if (std::isinf(batch.log_evidence[row])) {
        CHECK_THROWS_AS(infer(model, evidence), ImpossibleEvidence);
      } else {
        CHECK(gap(row_of(batch, row), infer(model, evidence)) < 1e-11);
      }
    }
  }
}

TEST_CASE("evidence far below the least double leaves the floating-point mode alone") {
  constexpr int kParents = 300;
  Network net;
  std::vector<std::string> parents;
  for (int parent = 0; parent < kParents; ++parent) {
    net.add(parents.emplace_back(std::to_string(parent)), Bernoulli{1e-5});
  }
  net.add("total", Count{parents});
  const Posterior posterior = infer(net, observe(net, {{"total", "299"}}));
  CHECK(posterior.log_evidence == Approx(std::log(kParents * (1 - 1e-5)) + 299 * std::log(1e-5)));
  CHECK(posterior[0][1] == Approx(299.0 / kParents));
  const volatile double tiny = 1e-310;
  CHECK(tiny * 0.5 != 0);
  CHECK(std::fegetround() == FE_TONEAREST);
}

TEST_CASE("bad input is a typed error") {
  Network net;
  net.add("a", Bernoulli{1});
  CHECK_THROWS_AS(net.add("a", Bernoulli{0.5}), ModelError);
  CHECK_THROWS_AS(net.add("b", Table{{0.5, 0.5, 0.5}, {"a"}}), ModelError);
  CHECK_THROWS_AS(net.add(Node{"b", States(2), {7}, {0.5, 0.5, 0.5, 0.5}}), ModelError);
  CHECK_THROWS_AS(infer(net, {{0, 0}}), ImpossibleEvidence);
  for (const Finding& finding : {Finding{1, 0}, {-1, 0}, {0, 2}, {0, -1}, {0, -1, {1, 1, 1}}}) {
    CHECK_THROWS_AS(infer(net, {finding}), EvidenceError);
    CHECK_THROWS_AS(mpe(net, {finding}), EvidenceError);
    CHECK_THROWS_AS(gradient(net, {}, finding), EvidenceError);
  }
  CHECK_THROWS_AS(infer(net, {}, {.targets = {{1}}}), EvidenceError);
  CHECK_THROWS_AS(joint(net, {0, 0}), EvidenceError);
  CHECK_THROWS_AS(marginal_map(net, {3}), EvidenceError);
  const std::vector<std::int32_t> states{5};
  CHECK_THROWS_AS(infer_batch(net, {{0}, 1, states}), EvidenceError);
  CHECK_THROWS_AS(infer_batch(net, {{0}, 2, states}), EvidenceError);
  CHECK(infer(Network()).log_evidence == 0);
}
