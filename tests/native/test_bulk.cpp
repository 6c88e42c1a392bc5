// Counted cells against enumeration.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;

TEST_SUITE_BEGIN("queries");

namespace {

constexpr int kCells = 9;
constexpr int kWidth = 3;

/// The weight of the layouts in which each cell is on, and last that of them all.
std::vector<double> weigh_layouts(const ExactCounts& given) {
  std::vector<double> weights(kCells + 1);
  double prior = 0;
  for (unsigned layout = 0; layout < 1U << kCells; ++layout) {
    const auto is_on = [&](int cell) { return cell >= 0 && (layout >> cell) % 2 == 1; };
    double weight = given.total.value_or(std::popcount(layout)) == std::popcount(layout) ? 1 : 0;
    for (int cell = 0; cell < kCells; ++cell) {
      const double on = given.unknown[cell] ? given.probability : 0;
      weight *= is_on(cell) ? on : 1 - on;
    }
    prior += weight;
    for (std::size_t count = 0; count < given.counts.size(); ++count) {
      const auto found = std::ranges::count_if(given.rows.subspan(count * kWidth, kWidth), is_on);
      if (given.counts[count] >= 0 && given.counts[count] != found) weight = 0;
    }
    for (int cell = 0; cell <= kCells; ++cell)
      weights[cell] += is_on(cell) || cell == kCells ? weight : 0;
  }
  for (double& weight : weights) weight = weight > 0 ? weight / prior : 0;
  return weights;
}

}  // namespace

TEST_CASE("counted cells") {
  int possible = 0;
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    std::array<bool, kCells> unknown{};
    for (bool& cell : unknown) cell = dice.below(8) > 0;
    std::vector<int> counts(dice.below(5));
    std::vector<int> rows;
    for (int& count : counts) {
      count = dice.below(2) == 0 ? 1 : dice.below(4) - 1;
      const int first = dice.below(kCells - 2) - 1;
      rows.insert(rows.end(), {first, first + 1, first + 2 + dice.below(2)});
    }
    ExactCounts given{{"x", {kCells}}, unknown, {"y", {static_cast<int>(counts.size())}},
                      counts,          rows,    dice.chance()};
    if (seed % 3 > 0) given.total = dice.below(kCells + 1) - 1;
    std::vector<double> expected = weigh_layouts(given);
    const double evidence = expected.back();
    if (evidence == 0) {
      CHECK_THROWS_AS(infer_cells(given), ImpossibleEvidence);
      continue;
    }
    ++possible;
    expected.pop_back();
    for (double& weight : expected) weight /= evidence;
    const CellPosterior found = infer_cells(given);
    CHECK(gap(found.probabilities, expected) < 1e-12);
    CHECK(found.log_evidence == doctest::Approx(std::log(evidence)));
  }
  CHECK(possible > 100);
}

TEST_CASE("bad cells are a typed error") {
  const std::array unknown{true, true};
  const std::vector counts{1, 1};
  for (const auto& rows : {std::vector{0, 2}, {0, -2}, {0, 1, 0}, {0, 0, 1, 1}}) {
    CHECK_THROWS_AS(infer_cells({{"x", {2}}, unknown, {"y", {2}}, counts, rows}), ModelError);
  }
  CHECK_THROWS_AS(infer_cells({{"x", {3}}, unknown, {"y", {0}}}), ModelError);
  CHECK_THROWS_AS(infer_cells({{"x", {2}}, unknown, {"y", {0}}, {}, {}, 1}), ModelError);
}
