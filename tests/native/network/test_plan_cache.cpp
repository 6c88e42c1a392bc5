// When a query finds its plan ready made, and when it must not.
#include <doctest/doctest.h>

#include <vector>

#include "network/query/query.hpp"
#include "networks.hpp"

using namespace tallynet;

TEST_SUITE_BEGIN("queries");

namespace {

/// a -> b -> c, where b is certainly 0 if a is.
Network chain() {
  Network net;
  net.add("a", Bernoulli{0.3});
  net.add("b", Table{{1, 0, 0.2, 0.8}, {"a"}});
  net.add("c", Table{{0.6, 0.4, 0.1, 0.9}, {"b"}});
  return net;
}

void set_first_row_of_b(Model& model, double chance) {
  std::vector<double> values = parameter_values(model);
  values[2] = 1 - chance;
  values[3] = chance;
  set_parameters(model, values);
}

}  // namespace

TEST_CASE("every kind of query reuses its plan") {
  const Network net = chain();
  for (const bool again : {false, true}) {
    CHECK(infer(net, {{2, 1}}).stats.reused == again);
    CHECK(joint(net, {0, 1}, {{2, 1}}).stats.reused == again);
    CHECK(mpe(net, {{2, 1}}).stats.reused == again);
    CHECK(gradient(net, {{2, 1}}).stats.reused == again);
  }
}

TEST_CASE("new states of the same variables come to share a plan") {
  const auto [model, first] = testing::noisy_counts(12, 6, 4);
  Evidence evidence = first;
  for (int turn = 0; turn < 5; ++turn) {
    evidence[0].state = turn;
    CHECK(infer(model, evidence).stats.reused == (turn >= 2));
  }
}

TEST_CASE("a plan outlasts new numbers, but not the loss of a zero that it rests on") {
  Network net = chain();
  CHECK(infer(net, {{1, 1}})[0][0] == 0);
  gradient(net, {{1, 1}});
  set_first_row_of_b(net, 0.5);
  CHECK(gradient(net, {{1, 1}}).stats.reused);
  CHECK(!infer(net, {{1, 1}}).stats.reused);
  for (const double chance : {0.25, 0.0}) {
    set_first_row_of_b(net, chance);
    const Posterior posterior = infer(net, {{1, 1}});
    CHECK(posterior.stats.reused);
    CHECK(posterior[0][0] == doctest::Approx(0.7 * chance / (0.7 * chance + 0.3 * 0.8)));
  }
}

TEST_CASE("a snapshot keeps its numbers and its plans") {
  Network net = chain();
  const Network snapshot = net;
  const double before = infer(net)[1][1];
  set_first_row_of_b(net, 0.5);
  CHECK(infer(net)[1][1] > before);
  CHECK(infer(snapshot).stats.reused);
  CHECK(infer(snapshot)[1][1] == doctest::Approx(before));
}

TEST_CASE("a full cache drops what was used longest ago") {
  const Network net = chain();
  const engine::Structure structure(net);
  engine::PlanCache cache;
  const engine::Request request;
  for (std::size_t memory = 0; memory < 100; ++memory) {
    cache.store(structure, request, memory, {});
    CHECK(cache.use(structure, request, 0, 1).has_value());
  }
  CHECK(cache.use(structure, request, 0, 0).value_or(engine::PlanCache::Record{}).uses == 100);
  CHECK(cache.use(structure, request, 99, 0).has_value());
  CHECK(!cache.use(structure, request, 1, 0).has_value());
}
