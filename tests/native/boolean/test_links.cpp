// Boolean models of any number of modes, and the missing ones that they suggest.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tallynet/errors.hpp"
#include "tallynet/links.hpp"

using namespace tallynet;

TEST_SUITE_BEGIN("kernels");

namespace {

/// Two cubes of side 4 in a far larger tensor. The first lacks its cell (0, 0, ...).
SparseTensor cubes_with_a_hole(int order) {
  std::vector<std::int64_t> indices;
  for (int cell = 1; cell < 2 << (2 * order); ++cell) {
    const int corner = 10 * (cell >> (2 * order));
    for (int mode = 0; mode < order; ++mode) indices.push_back(corner + (cell >> (2 * mode)) % 4);
  }
  return {order, indices, std::vector<double>(indices.size() / order, 1),
          std::vector<std::int64_t>(order, 100)};
}

}  // namespace

TEST_CASE("the hole in a block is the first suggestion") {
  for (const int order : {2, 3, 4}) {
    const SparseTensor tensor = cubes_with_a_hole(order);
    for (const BooleanFit& fit : {boolean_cp(tensor), boolean_tucker(tensor)}) {
      CHECK(fit.model.core.size() == 2);
      CHECK(count_errors(fit.model, tensor).false_ones == 1);
      const LinkScorer scorer(fit.model, tensor);
      const Suggestions best = scorer.suggest(1);
      CHECK(best.cells == Cell(order, 0));
      CHECK(scorer.score(best.cells).at(0) == doctest::Approx(best.scores.at(0)));
      CHECK(scorer.score(Cell(order, 50)).at(0) < 0.1);
      CHECK_THROWS_AS((void)scorer.score(Cell(order, 100)), ModelError);
      CHECK_THROWS_AS(LinkScorer(fit.model, cubes_with_a_hole(order + 1)), ModelError);
    }
  }
}
