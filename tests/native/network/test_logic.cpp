// The rewrites of a network's logic, against enumeration.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "network/query/query.hpp"
#include "network/reduce/logic/directed.hpp"
#include "network/reduce/logic/simplify.hpp"
#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("reduce");

namespace {

std::string name_of(int variable) { return "v" + std::to_string(variable); }

/// Gates that mostly use the node before them or repeat its parents, on roots of which some are
/// certain. Half are written out as tables.
Network logic_network(Dice& dice) {
  constexpr int kRoots = 5;
  constexpr int kNodes = 11;
  Network net;
  for (int v = 0; v < kRoots; ++v)
    net.add(name_of(v), Bernoulli{dice.below(6) == 0 ? dice.below(2) : dice.chance()});
  const int theme = dice.below(4);
  std::vector<int> parents;
  for (int v = kRoots; v < kNodes; ++v) {
    if (parents.empty() || dice.below(theme == 3 ? 2 : 5) != 0) {
      parents = {v - 1};
      for (int more = dice.below(4); more > 0; --more) {
        const int parent = dice.below(dice.below(4) == 0 ? v : kRoots);
        if (std::ranges::find(parents, parent) == parents.end()) parents.push_back(parent);
      }
    }
    Parents counted;
    std::vector<Link> links;
    std::vector<Term> terms;
    for (const int parent : parents) {
      counted.emplace_back(name_of(parent), "1");
      links.push_back({counted.back(), parent == v - 1 ? 1 : dice.chance()});
      terms.push_back({name_of(parent)});
    }
    const double leak = dice.below(2) * 0.1;
    const int count = 1 + dice.below(static_cast<int>(parents.size()));
    const std::vector<NodeKind> kinds{Or{counted},
                                      NoisyOr{links, leak},
                                      Not{counted[0]},
                                      And{counted},
                                      NoisyAnd{links, leak},
                                      Not{counted[0]},
                                      Sum{terms, {1, 2}},
                                      Sum{terms, {1, 2, 3}},
                                      Sum{terms, {1, 2}, {0.7, 0.3}},
                                      AtLeast{count, counted},
                                      Exactly{count, counted},
                                      Count{counted}};
    const NodeKind& kind = kinds[dice.below(4) == 0 ? dice.below(12) : 3 * theme + dice.below(3)];
    Network with_gate = net;
    with_gate.add(name_of(v), kind);
    const States& states = with_gate.variables()[v].states;
    std::vector<int> used = with_gate.factors()[v].scope;
    used.pop_back();
    dice.below(2) == 0 ? net.add(name_of(v), kind)
                       : net.add(Node{name_of(v), states, used, with_gate.table(v)});
  }
  return net;
}

/// A query that plans the rewritten network however small the plain one is.
struct Rewriting : engine::Query {
  Rewriting(const Model& queried, const QueryOptions& settings) : Query(queried, settings) {
    simplifies_first = true;
  }
};

engine::Request request_for(const Model& model, std::vector<int> targets) {
  const QueryOptions options;
  return engine::Query(model, options).request(engine::Goal::Marginals, {}, std::move(targets));
}

/// The number of inputs of each gate of the rewritten network, in rising order.
std::vector<std::size_t> inputs_after_rewriting(const Model& model, std::vector<int> targets) {
  const engine::Structure structure(model);
  const auto simpler = engine::simplify(structure, request_for(model, std::move(targets)));
  std::vector<std::size_t> inputs;
  for (const engine::FactorView& factor : (simpler ? simpler->structure() : structure).factors) {
    if (factor.gate != nullptr) inputs.push_back(factor.gate->inputs.size());
  }
  std::ranges::sort(inputs);
  return inputs;
}

Network roots(int count) {
  Network net;
  for (int v = 0; v < count; ++v) net.add(name_of(v), Bernoulli{0.1});
  return net;
}

}  // namespace

TEST_CASE("every query on rewritten logic matches enumeration") {
  for (int seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Network net = logic_network(dice);
    const int last = static_cast<int>(net.variables().size()) - 1;
    Evidence evidence;
    std::vector<int> targets{0, 1};
    for (int v = 2; v <= last; ++v) {
      const int states = net.variables()[v].states.size();
      if (dice.below(v == last ? 2 : 9) == 0) {
        evidence.push_back({v, dice.below(2)});
        if (dice.below(4) == 0) evidence.back() = {v, -1, dice.rows(1, states)};
      } else if (v == last || dice.below(7) == 0) {
        targets.push_back(v);
      }
    }
    const Enumeration all(net, evidence);
    const QueryOptions options{.targets = targets};
    Rewriting query(net, options);
    if (all.total() == 0) {
      CHECK_THROWS_AS(engine::infer(query, evidence, targets), ImpossibleEvidence);
      continue;
    }
    const Posterior posterior = engine::infer(query, evidence, targets);
    CHECK(std::abs(posterior.log_evidence - std::log(all.total())) < 1e-11);
    for (const int target : targets) CHECK(gap(posterior[target], all.joint({target})) < 1e-11);
    const std::vector<double> together = all.joint(targets);
    CHECK(gap(engine::joint(query, evidence, targets).probabilities, together) < 1e-11);
    CHECK(std::exp(engine::explain(query, evidence, targets).log_probability) / all.total() ==
          Approx(std::ranges::max(together)));
    std::size_t drawn = 0;
    const std::vector<std::int32_t> draw = engine::sample(query, evidence, 1, seed);
    for (std::size_t i = 0; i < targets.size(); ++i)
      drawn = drawn * net.variables()[targets[i]].states.size() + draw[i];
    CHECK(together[drawn] > 0);
    std::vector<int> every(last + 1);
    std::iota(every.begin(), every.end(), 0);
    CHECK(all.weight(engine::explain(query, evidence, every).states) / all.greatest_weight() ==
          Approx(1));
  }
}

TEST_CASE("a chain of tables becomes one gate, cut where a link is a target") {
  Network net = roots(6);
  std::string link = name_of(0);
  for (int v = 1; v < 6; ++v) {
    net.add("or" + std::to_string(v), Table{{1, 0, 0.5, 0.5, 0, 1, 0, 1}, {link, name_of(v)}});
    link = "or" + std::to_string(v);
  }
  CHECK(inputs_after_rewriting(net, {10}) == std::vector<std::size_t>{6});
  CHECK(inputs_after_rewriting(net, {7, 10}) == std::vector<std::size_t>{3, 4});
  CHECK(engine::targets_inside_chains(engine::Structure(net), request_for(net, {0, 7, 10})) ==
        std::vector{7});
}

TEST_CASE("equal gates merge, constants fold, and thresholds share a tally") {
  Network net = roots(4);
  const Parents all{"v0", "v1", "v2", "v3"};
  net.add("never", Bernoulli{0});
  net.add("first", And{{"v0", "v1"}});
  net.add("again", And{{"v1", "v0"}});
  net.add("off", And{{"v2", "never"}});
  const int top = net.add("top", Or{{"first", "again", "off"}});
  CHECK(inputs_after_rewriting(net, {top}) == std::vector<std::size_t>{1, 2});
  const int two = net.add("two", AtLeast{2, all});
  const int three = net.add("three", AtLeast{3, all});
  CHECK(inputs_after_rewriting(net, {two, three}) == std::vector<std::size_t>{1, 1, 4});
}

TEST_CASE("a Markov network of conditional tables is planned as a Bayesian one") {
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    // Each table lists its node first, and the second one's rows do not sum to 1.
    const std::vector<Factor> factors{{{2, 0, 1}, dice.rows(1, 12)},
                                      {{1, 0}, dice.rows(3, 2)},
                                      {{0}, dice.rows(1, 2)},
                                      {{2, 3}, dice.rows(2, 2)}};
    const std::vector<Variable> variables{
        {"a", States(2)}, {"b", States(3)}, {"c", States(2)}, {"d", States(2)}};
    const MarkovNetwork markov(variables, factors);
    CHECK(engine::best_form(markov).is_bayesian());
    const Enumeration all(markov, {});
    CHECK(gap(infer(markov),
              {.probabilities = all.marginals(), .log_evidence = std::log(all.total())}) < 1e-12);
  }
  CHECK(!engine::as_bayesian(grid(2, 2)));
}
