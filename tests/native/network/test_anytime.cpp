// The anytime method's parts, and its queries with the exact route turned off.
#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "network/anytime/agreement.hpp"
#include "network/anytime/block_solver.hpp"
#include "network/anytime/lowering.hpp"
#include "tallynet/anytime.hpp"
#include "tallynet/network.hpp"

using namespace tallynet;

namespace {

constexpr int kSide = 5;

/// A grid whose couplings are strong and disagree with each other.
MarkovNetwork spin_glass() {
  Random random(1);
  std::vector<Variable> variables;
  std::vector<Factor> factors;
  for (int v = 0; v < kSide * kSide; ++v) {
    variables.push_back({std::to_string(v), States(2)});
    factors.push_back({{v}, {1, std::exp(random.normal())}});
    for (const int other : {v % kSide > 0 ? v - 1 : -1, v - kSide}) {
      const double equal = std::exp(3 * random.normal());
      if (other >= 0) factors.push_back({{other, v}, {equal, 1, 1, equal}});
    }
  }
  return {variables, factors};
}

}  // namespace

TEST_SUITE_BEGIN("anytime");

TEST_CASE("a block's totals over the held states add up to the whole") {
  const MarkovNetwork model = spin_glass();
  const QueryOptions options;
  engine::Query query(model, options);
  const std::vector<char> all(model.variables().size(), 1);
  const anytime::Lowered lowered = anytime::lower(query, {}, {}, all, all);
  anytime::BlockSolver solver(lowered.graph, {}, 0, query.context);
  Random random(0);
  anytime::Particle particle(lowered.graph, random);
  anytime::Block block{anytime::Held(all.size())};
  const double whole = solver.log_total(block, particle);
  CHECK_FALSE(solver.joins(block, 1e-3).empty());
  block.held[12] = 1;
  double sum = 0;
  for (const int state : {0, 1}) {
    particle.set(12, state);
    sum += std::exp(solver.draw(block, particle, random) - whole);
    CHECK(particle.states()[12] == state);
  }
  CHECK(sum == doctest::Approx(1));
  CHECK(solver.log_total({all}, particle) == doctest::Approx(particle.log_weight({})));
}

TEST_CASE("runs in different modes disagree, and their weights decide") {
  const std::vector<double> up{0, 1};
  const std::vector<double> down{1, 0};
  const std::vector<anytime::Run> runs{{0, up}, {0, up}, {0, up}, {std::log(9.0), down}};
  const anytime::Agreement found = anytime::compare(runs, 1);
  CHECK_FALSE(found.holds());
  CHECK(found.marginals[0] == doctest::Approx(0.75));
  CHECK(found.log_total == doctest::Approx(std::log(3.0)));
  CHECK(found.errors[0] > 0.2);
}

TEST_CASE("estimates and explanations come near the exact ones, on two threads") {
  const MarkovNetwork model = spin_glass();
  const anytime::Options options{{{2}, {}, 0, Method::Tally, 0.2}, 0, false};
  const Posterior exact = infer(model);
  const anytime::Estimate found = anytime::infer(model, {}, options);
  CHECK(found.approximate);
  for (std::size_t i = 0; found.converged && i < found.errors.size(); ++i)
    CHECK(std::abs(found.probabilities[i] - exact.probabilities[i]) < 8 * found.errors[i] + 0.01);
  const anytime::BestFound best = anytime::mpe(model, {}, options);
  CHECK(best.log_probability <= mpe(model).log_probability + 1e-9);
  if (best.optimal) CHECK(best.states == mpe(model).states);
}

TEST_SUITE_END();
