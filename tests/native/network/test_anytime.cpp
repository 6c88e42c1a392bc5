// The anytime method's parts, and its queries with the exact route turned off.
#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "network/anytime/blocks/block_solver.hpp"
#include "network/anytime/graph/lowering.hpp"
#include "network/anytime/sampling/agreement.hpp"
#include "network/anytime/sampling/importance.hpp"
#include "network/anytime/sampling/moves.hpp"
#include "network/anytime/sampling/particle_pack.hpp"
#include "network/anytime/search/dual_bound.hpp"
#include "support/indices.hpp"
#include "tallynet/anytime.hpp"
#include "tallynet/network.hpp"

using namespace tallynet;

namespace {

constexpr int kSide = 5;

/// A grid whose couplings are strong and disagree with each other.
MarkovNetwork spin_glass(int seed = 1) {
  Random random(seed);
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

/// Eight causes, half of which are present in their first state, under each kind of term.
Network causes_and_findings() {
  Network net;
  Parents all;
  std::vector<Link> links;
  for (int i = 0; i < 8; ++i) {
    const std::string name = "cause" + std::to_string(i);
    net.add(name, Bernoulli{0.1 + 0.05 * i}, {"a", "b"}, i % 2 == 0 ? "a" : "b");
    all.emplace_back(name);
    links.push_back({name, i == 3 ? 1 : 0.1 * (i + 1)});
  }
  net.add("count", Count{all, 0.9, 0.95});
  net.add("some", AtLeast{2, {"cause0", "cause1", "cause2", "cause5", "cause6"}});
  net.add("symptom", NoisyOr{links});
  net.add("table", Table{{0.5, 0.5, 1, 0, 0.2, 0.8, 0.9, 0.1}, {"cause4", "cause7"}});
  return net;
}

/// The model as a factor graph, with the query that made it.
struct Graph {
  explicit Graph(const Model& model, const Evidence& evidence = {})
      : query(model, options),
        all(model.variables().size(), 1),
        lowered(anytime::lower(query, evidence, query.targets(), all, all)) {}

  QueryOptions options;
  engine::Query query;
  std::vector<char> all;
  anytime::Lowered lowered;
};

}  // namespace

TEST_SUITE_BEGIN("anytime");

TEST_CASE("a block's totals over the held states add up to the whole") {
  const MarkovNetwork model = spin_glass();
  Graph made(model);
  anytime::BlockSolver solver(made.lowered.graph, {}, 0, made.query.context);
  Random random(0);
  anytime::Particle particle(made.lowered.graph, random);
  anytime::Block block{anytime::Held(made.all.size())};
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
  CHECK(solver.log_total({made.all}, particle) == doctest::Approx(particle.log_weight({})));
}

TEST_CASE("a block weighs states that lie further apart than doubles can") {
  std::vector<Factor> factors{{{0, 1}, {0, 1, 1, 0}}};
  for (const int v : {0, 0, 0, 0, 0, 1, 1, 1, 1}) factors.push_back({{v}, {1, 1e-100}});
  const MarkovNetwork model({{"a", States(2)}, {"b", States(2)}}, factors);
  Graph made(model);
  anytime::BlockSolver solver(made.lowered.graph, {}, 0, made.query.context);
  Random random(0);
  anytime::Particle particle(made.lowered.graph, random);
  CHECK(solver.draw({anytime::Held(2)}, particle, random) == doctest::Approx(400 * std::log(0.1)));
  CHECK(particle.states() == std::vector{0, 1});
}

TEST_CASE("a sweep's odds are those of the weights, and a noisy-OR keeps its tiny links") {
  Network net;
  std::vector<Link> links;
  for (const double link : {1.0, 0.5, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15, 1e-17}) {
    const std::string name = "cause" + std::to_string(links.size());
    net.add(name, Bernoulli{0.3});
    links.push_back({name, link});
  }
  net.add("symptom", NoisyOr{links});
  const Graph made(net, {{8, 1}});
  const anytime::FactorGraph& graph = made.lowered.graph;
  Random random(0);
  anytime::Particle particle(graph, random);
  for (const anytime::Strength strength : {anytime::Strength{0.3, 30}, {2, 90, 2}}) {
    for (int turn = 0; turn < 2000; ++turn) {
      const auto v = static_cast<int>(random.below(8));
      particle.set(v, random.below(3) == 0 ? 1 : 0);
      double hazard = 0;
      for (int i = 0; i < 8; ++i) hazard += graph.ors[0].hazards[i][particle.states()[i]];
      REQUIRE(std::abs(particle.hazard(0) - hazard) <= 1e-8 * hazard);

      anytime::Particle other = particle;
      other.set(v, 1 - particle.states()[v]);
      const double log_odds = other.log_weight(strength) - particle.log_weight(strength);
      anytime::Sums sums(graph);
      anytime::Particle(particle).sweep(std::vector{v}, strength, random, &sums);
      REQUIRE(std::log(sums.by_state[2 * v + other.states()[v]] /
                       sums.by_state[2 * v + particle.states()[v]]) == doctest::Approx(log_odds));
    }
  }
}

TEST_CASE("exchanges move a chain through an exact count") {
  Network net = causes_and_findings();
  net.add("exact", Count{{"cause0", "cause1", "cause2", "cause3", "cause4", "cause7"}});
  const Evidence evidence{{8, 3}, {10, 1}, {11, 1}, {12, 2}};
  const Graph made(net, evidence);
  const anytime::FactorGraph& graph = made.lowered.graph;
  Random random(0);
  anytime::Particle particle(graph, random);
  while (!particle.is_possible()) particle = anytime::Particle(graph, random);
  anytime::Moves moves(graph, random);
  anytime::Sums sums(graph);
  constexpr int kSweeps = 20000;
  for (int sweep = 0; sweep < kSweeps; ++sweep)
    moves.sweep(particle, moves.all_variables(), {}, &sums);
  const Posterior exact = infer(net, evidence);
  for (const anytime::Site& site : graph.sites)
    CHECK(std::abs(sums.by_state[site.first_state] / kSweeps - exact[site.original][0]) < 0.02);
}

TEST_CASE("a follower keeps the parts of its parents in one group") {
  Network net;
  for (const char* name : {"a", "b", "c"}) net.add(name, Bernoulli{0.5});
  net.add("ab", Table{{0.9, 0.1, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6}, {"a", "b"}});
  net.add("bc", Table{{0.9, 0.1, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6}, {"b", "c"}});
  for (const char* name : {"d", "e"}) net.add(name, Bernoulli{0.5});
  net.add("de", Or{{"d", "e"}});
  net.add("below", And{{"a", "c"}});
  Graph made(net, {{3, 1}, {4, 1}});
  const std::vector<anytime::Lowered> groups =
      anytime::split(std::move(made.lowered), made.query.structure, 16);
  REQUIRE(groups.size() == 2);
  CHECK(groups[0].graph.size() + groups[1].graph.size() == 3);
  CHECK(anytime::size_of(groups[0]) * anytime::size_of(groups[1]) == 4 * 3);
}

TEST_CASE("a pack of particles finds the exact marginals through every kind of term") {
  const Network net = causes_and_findings();
  const Evidence evidence{{8, 3}, {9, 1}, {10, 1}, {11, 1}};
  const Graph made(net, evidence);
  const anytime::FactorGraph& graph = made.lowered.graph;
  REQUIRE(graph.ors.size() == 1);
  const anytime::FlipFactors factors =
      anytime::FlipFactors::of(graph).value_or(anytime::FlipFactors{});
  REQUIRE(factors.variables.size() == 9);
  Random random(0);
  std::vector<anytime::Particle> particles;
  while (particles.size() < anytime::ParticlePack::kSize) {
    if (!particles.emplace_back(graph, random).is_possible()) particles.pop_back();
  }
  anytime::ParticlePack pack(graph, factors, particles);
  const std::vector<int> variables = indices_below(graph.sites.size());
  anytime::Sums sums(graph);
  constexpr int kSweeps = 3000;
  for (int sweep = 0; sweep < kSweeps; ++sweep) pack.sweep(variables, random, sums);
  const Posterior exact = infer(net, evidence);
  for (const anytime::Site& site : graph.sites) {
    const double mean = sums.by_state[site.first_state] / (kSweeps * anytime::ParticlePack::kSize);
    CHECK(std::abs(mean - exact[site.original][0]) < 0.02);
  }
}

TEST_CASE("a proposal draws as often as it says, and reaches states that no example has") {
  const MarkovNetwork model = spin_glass();
  Graph made(model);
  const anytime::FactorGraph& graph = made.lowered.graph;
  anytime::Block block{anytime::Held(graph.size())};
  for (const int variable : {6, 12, 18}) block.held[variable] = 1;
  std::vector examples(50, std::vector(graph.size(), 0));
  examples.resize(80, std::vector(graph.size(), 1));
  const anytime::Proposal proposal(graph, block.held, examples);
  CHECK(proposal.entropy() < 0.8);  // One coin decides all three.

  // The mean of one over the chance is the number of states that can be drawn.
  Random random(0);
  std::vector<int> states;
  constexpr int kDraws = 20000;
  double sum = 0;
  for (int draw = 0; draw < kDraws; ++draw) sum += std::exp(-proposal.draw(states, random));
  CHECK(sum / kDraws == doctest::Approx(8).epsilon(0.04));

  anytime::BlockSolver solver(graph, {}, 0, made.query.context);
  const anytime::Weighed found = anytime::sample_by_importance(
      graph, 10, proposal, block, solver, anytime::Deadline(0.05), random, made.query.context);
  REQUIRE(found.particles.size() == 10);
  const double whole = solver.log_total({anytime::Held(graph.size())}, found.particles.front());
  if (found.effective_draws > 100) CHECK(std::abs(found.log_total - whole) < 0.5);
}

TEST_CASE("the dual bound never passes the best weight, and settles only its states") {
  int settled = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const MarkovNetwork model = spin_glass(seed);
    Graph made(model);
    const anytime::FactorGraph& graph = made.lowered.graph;
    Random random(0);
    anytime::Particle best(graph, random);
    const std::vector<int> states = mpe(model).states;
    for (int v = 0; v < graph.size(); ++v) best.set(v, states[v]);
    const double log_weight = best.log_weight({});
    anytime::DualBound bound(graph);
    for (int round = 0; round < 30; ++round) {
      bound.tighten(anytime::Deadline(0), made.query.context);
      CHECK(bound.value() >= log_weight - 1e-9);
      for (int v = 0; v < graph.size(); ++v) {
        CHECK_FALSE(bound.settles(v, 1 - states[v], log_weight - 1e-9));
        settled += bound.settles(v, states[v], log_weight) ? 1 : 0;
      }
    }
  }
  CHECK(settled > 0);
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
