// Plans that run on new numbers and new evidence, against a model built afresh.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("queries");

namespace {

/// New numbers for about half the blocks. Zeros stay, unless `moves_zeros`.
std::vector<double> other_numbers(const Model& model, Dice& dice, bool moves_zeros) {
  std::vector<double> values = parameter_values(model);
  for (const ParameterBlock& block : parameter_blocks(model)) {
    if (dice.below(2) == 0) continue;
    for (std::size_t at = block.offset; at < block.offset + block.size; at += block.width) {
      const auto row = std::span(values).subspan(at, block.width);
      if (moves_zeros) std::ranges::copy(dice.rows(1, block.width), row.begin());
      for (double& entry : row) entry *= dice.chance();
      const double sum = std::accumulate(row.begin(), row.end(), 0.0);
      for (double& entry : row) entry /= sum;
    }
  }
  return values;
}

Posterior enumerated(const Enumeration& all) {
  return {.probabilities = all.marginals(), .log_evidence = std::log(all.total())};
}

}  // namespace

TEST_CASE("a model's plans follow its numbers") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    auto [model, evidence] = mixed_network(seed);
    Dice dice(seed);
    for (int turn = 0; turn < 10; ++turn) {
      const bool moves_zeros = turn >= 8;
      const std::vector<double> values = other_numbers(model, dice, moves_zeros);
      set_parameters(model, values);
      CHECK(gap(parameter_values(model), values) < 1e-15);
      const Enumeration all(model, evidence);
      if (all.total() == 0) {
        CHECK_THROWS_AS(infer(model, evidence), ImpossibleEvidence);
        continue;
      }
      const Posterior posterior = infer(model, evidence);
      CHECK(gap(posterior, enumerated(all)) < 1e-11);
      if (!moves_zeros) CHECK(posterior.stats.reused == (turn > 0));
      CHECK(gap(joint(model, {8, 0}, evidence).probabilities, all.joint({8, 0})) < 1e-11);
      CHECK(std::exp(mpe(model, evidence).log_probability) / all.greatest_weight() == Approx(1));
      CHECK(gradient(model, evidence, Finding{2, 1}).value == Approx(all.joint({2})[1]));
    }
  }
}

TEST_CASE("a prepared query runs on new evidence and numbers, and leaves the model alone") {
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    const Model model = mixed_network(seed).model;
    const std::vector<double> at_first = parameter_values(model);
    PreparedQuery query = prepare(model, {.observed = {8, 1}, .optional = {6}, .fixed = {{0, 1}}});
    Dice dice(seed);
    for (int turn = 0; turn < 10; ++turn) {
      if (turn > 0) query.set_parameters(other_numbers(query.model(), dice, turn == 9));
      Evidence given{{8, dice.below(2)}, {1, dice.below(2)}};
      if (turn % 2 == 0) given.push_back({6, dice.below(2)});
      Evidence whole = given;
      whole.push_back({0, 1});
      const Enumeration all(query.model(), whole);
      if (all.total() == 0) {
        CHECK_THROWS_AS(query.infer(given), ImpossibleEvidence);
        continue;
      }
      CHECK(gap(query.infer(given), enumerated(all)) < 1e-11);
      CHECK(all.weight(query.explain(given).states) / all.greatest_weight() == Approx(1));
      CHECK(all.weight(query.sample(1, turn, given)) > 0);
      CHECK(query.gradient(given).value == Approx(std::log(all.total())));
    }
    CHECK(parameter_values(model) == at_first);
    CHECK_THROWS_AS(query.infer({{8, 0}}), EvidenceError);
    CHECK_THROWS_AS(query.infer({{8, 0}, {1, 0}, {3, 0}}), EvidenceError);
  }
}

TEST_CASE("derivatives and counts add up over the rows of a table") {
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const Model model = mixed_network(seed).model;
    const std::size_t rows = seed % 4 == 0 ? 3 : 37;
    std::vector<std::int32_t> states = sample(model, rows, seed, {}, {.targets = {{8, 1, 6, 7}}});
    Dice dice(seed);
    std::vector<double> weights(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      weights[row] = dice.below(4);
      if (dice.below(3) == 0) states[(2 + dice.below(2)) * rows + row] = -1;
    }
    const Cases cases{{8, 1, 6, 7}, rows, states};
    const Gradient whole = gradient_batch(model, cases, weights);
    const ExpectedCounts expected = expected_counts(model, cases, weights);
    const std::vector<double> values = parameter_values(model);

    // The node 8 is observed in every row, so its derivatives do not depend on what is barren.
    std::vector<double> counts_of_root(2);
    std::vector<std::vector<double>> slopes;
    double log_likelihood = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const Gradient own = gradient(model, evidence_of(cases, row));
      CHECK(expected.log_evidence[row] == Approx(own.value));
      log_likelihood += weights[row] * own.value;
      counts_of_root[states[rows + row]] += weights[row];
      const auto parameters = parameter_gradients(model, own, 8);
      slopes.resize(parameters.size());
      for (std::size_t p = 0; p < parameters.size(); ++p) {
        slopes[p].resize(parameters[p].values.size());
        for (std::size_t i = 0; i < slopes[p].size(); ++i)
          slopes[p][i] += weights[row] * parameters[p].values[i];
      }
    }
    CHECK(whole.value == Approx(log_likelihood));
    const auto parameters = parameter_gradients(model, whole, 8);
    for (std::size_t p = 0; p < slopes.size(); ++p)
      CHECK(gap(parameters[p].values, slopes[p]) < 1e-8);
    CHECK(gap(std::span(expected.counts).subspan(2, 2), counts_of_root) < 1e-9);
    std::size_t p = 0;
    for (const ParameterBlock& block : parameter_blocks(model)) {
      if (block.factor != 8) continue;
      const double* const count = &expected.counts[block.offset];
      const double* const value = &values[block.offset];
      // Uses that a row says nothing about may be left out, which shifts a whole row's slopes.
      for (std::size_t i = 1; i < block.size; ++i) {
        if (i % block.width == 0 || value[i - 1] * value[i] == 0) continue;
        const double slope = block.single ? slopes[p][0] : slopes[p][i] - slopes[p][i - 1];
        CHECK(count[i] / value[i] - count[i - 1] / value[i - 1] == Approx(slope));
      }
      ++p;
    }
  }
}

TEST_CASE("a list of cells is answered as the whole table is") {
  const Model model = mixed_network(3).model;
  const std::vector<std::int32_t> table{0, -1, -1, -1, 1, -1, 1, 0, -1};
  const std::vector<std::int32_t> cells{0, 1, 1, 0};
  const std::vector<std::size_t> starts{0, 2, 4, 4};
  const BatchPosterior whole = infer_batch(model, {{0, 1, 8}, 3, table});
  const BatchPosterior listed = infer_batch(model, {{0, 8, 1, 8}, 3, cells, starts});
  for (std::size_t row = 0; row < 3; ++row)
    CHECK(gap(row_of(whole, row), row_of(listed, row)) < 1e-12);
  CHECK_THROWS_AS(infer_batch(model, {{0, 0, 1, 8}, 3, cells, starts}), EvidenceError);
}

TEST_CASE("numbers that are not a distribution change nothing") {
  Model model = mixed_network(1).model;
  const std::vector<double> before = parameter_values(model);
  std::vector<double> values = before;
  std::swap(values[0], values[1]);
  values[2] = 5;
  CHECK_THROWS_AS(set_parameters(model, values), ModelError);
  CHECK_THROWS_AS(set_parameters(model, std::span(before).first(3)), ModelError);
  CHECK(parameter_values(model) == before);
}
