// The paper's rank-one decompositions, and inference with them.
#include <doctest/doctest.h>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;

TEST_SUITE_BEGIN("approximator");

TEST_CASE("decompositions come near their tensor") {
  const rank_one::Noise noise{0.9, 0.8};
  const rank_one::FitOptions brief{.stages = {{7, 200}, {1, 100}, {0.1, 100}}};
  for (const rank_one::Fit& fit :
       {rank_one::exact(5, 5), rank_one::vandermonde(2, 5, 0.01), rank_one::fit(1, 5, brief)}) {
    CHECK(gap(fit.sequence, rank_one::sequence(fit.l, 5)) < 0.01);
    CHECK(gap(rank_one::with_noise(fit, noise).sequence, rank_one::sequence(fit.l, 5, noise)) <
          0.01);
  }
  CHECK(rank_one::tensor(1, 2) == std::vector<double>{0, 1, 1, 0});
  CHECK_THROWS_AS(rank_one::fit(6, 5), ModelError);
}

TEST_CASE("rank-one inference is marked, and near the exact answer") {
  auto [model, evidence] = noisy_counts(9, 1, 5);
  evidence[0].state = 1;
  const Posterior approximate = infer(model, evidence, {.method = Method::RankOne});
  CHECK(approximate.approximate);
  CHECK(gap(approximate, infer(model, evidence)) < 1e-6);
}
