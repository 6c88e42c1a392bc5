// Decision diagrams, against enumeration and against the join tree.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <memory>
#include <string>
#include <thread>

#include "network/diagram/builder.hpp"
#include "network/diagram/diagram.hpp"
#include "network/model/parameter_layout.hpp"
#include "network/query/query.hpp"
#include "oracle.hpp"
#include "support/deep_stack.hpp"
#include "support/machine.hpp"
#include "support/random.hpp"
#include "tallynet/reliability.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("diagram");

namespace {

/// Events, some of them certain, below deterministic nodes of every kind.
Network random_logic(Random& random) {
  Network net;
  const int events = 2 + static_cast<int>(random.below(5));
  for (int i = 0; i < events; ++i) {
    const double chance = random.below(6) == 0 ? random.below(2) : random.uniform();
    net.add("n" + std::to_string(i), Bernoulli{chance});
  }
  for (int i = events; i < events + 6; ++i) {
    Parents parents;
    Table table;
    Sum sum{.thresholds = {1}};
    std::size_t rows = 1;
    for (int step = 0, at = 0; step < 4; ++step, ++at) {
      at += static_cast<int>(random.below(step == 0 ? i : 3));
      if (at >= i) break;
      const Variable& parent = net.variables()[at];
      parents.emplace_back(parent.name, parent.states[static_cast<int>(random.below(2))]);
      table.parents.push_back(parent.name);
      sum.terms.push_back({parents.back(), 1 + static_cast<int>(random.below(3))});
      rows *= parent.states.size();
    }
    const std::size_t width = 2 + random.below(2);
    table.values.resize(rows * width);
    for (std::size_t row = 0; row < rows; ++row)
      table.values[row * width + random.below(width)] = 1;
    const int count = static_cast<int>(random.below(parents.size() + 1));
    const std::vector<NodeKind> kinds{And{parents},
                                      Or{parents},
                                      Not{parents[0]},
                                      AtLeast{count, parents},
                                      Exactly{count, parents},
                                      Count{parents},
                                      NoisyOr{{{parents[0], 1}}},
                                      table,
                                      sum};
    net.add("n" + std::to_string(i), kinds[random.below(kinds.size())]);
  }
  return net;
}

Evidence random_findings(const Network& net, Random& random) {
  Evidence evidence;
  for (int v = 0; v < std::ssize(net.variables()); ++v) {
    const int states = net.variables()[v].states.size();
    const std::uint32_t choice = random.below(12);
    if (choice == 0) evidence.push_back({v, static_cast<int>(random.below(states))});
    if (choice == 1 && states == 2) evidence.push_back({v, -1, {random.uniform(), 3.0}});
  }
  return evidence;
}

std::shared_ptr<const engine::Diagram> compile(engine::Query& query, engine::Goal goal,
                                               const Evidence& evidence, std::vector<int> targets) {
  return engine::Diagram::compile(query.model, query.request(goal, evidence, std::move(targets)),
                                  engine::kMostDiagramCost, query.budget, query.context);
}

/// True if any two of the parts have failed, written as an Or of an And for each pair.
Network any_pair(int parts, double chance) {
  Network net;
  Parents pairs;
  for (int a = 0; a < parts; ++a) {
    net.add(std::to_string(a), Bernoulli{chance});
    for (int b = 0; b < a; ++b) {
      pairs.emplace_back(std::to_string(a) + "&" + std::to_string(b));
      net.add(pairs.back().name, And{{std::to_string(a), std::to_string(b)}});
    }
  }
  net.add("top", Or{pairs});
  return net;
}

}  // namespace

TEST_CASE("a diagram's marginals are those of enumeration") {
  const QueryOptions options;
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Network net = random_logic(random);
    const Evidence evidence = random_findings(net, random);
    std::vector<int> targets;
    std::vector<std::vector<double>> found(net.variables().size());
    std::vector<double*> out(found.size());
    for (int v = 0; v < std::ssize(found); ++v) {
      if (seed % 2 == 0 || random.below(4) == 0) targets.push_back(v);
      found[v].resize(net.variables()[v].states.size());
      out[v] = found[v].data();
    }
    engine::Query query(net, options);
    const engine::CaseOfEvidence given(query.structure.variable_count(), evidence);
    const Wide total = compile(query, engine::Goal::Marginals, evidence, targets)
                           ->find_marginals(net, given.view(), out, query.context);
    const Enumeration truth(net, evidence);
    REQUIRE(static_cast<double>(total) == Approx(truth.total()).epsilon(1e-12));
    if (truth.total() == 0) continue;
    for (const int target : targets) REQUIRE(gap(found[target], truth.joint({target})) < 1e-12);
  }
}

TEST_CASE("a diagram's derivatives are those of the join tree") {
  const QueryOptions options;
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Network net = random_logic(random);
    const Evidence evidence = random_findings(net, random);
    engine::Query query(net, options);
    const engine::CaseOfEvidence given(query.structure.variable_count(), evidence);
    const engine::Derivatives derivatives = compile(query, engine::Goal::Gradient, evidence, {})
                                                ->derivatives(net, given.view(), query.context);
    if (derivatives.total.mantissa == 0) continue;
    Gradient found{derivatives.total.log(), zeros_like(net)};
    derivatives.add_to(found.factors, Wide(1.0) / derivatives.total);
    const Gradient truth = gradient(net, evidence);
    REQUIRE(found.value == Approx(truth.value));
    for (int factor = 0; factor < std::ssize(net.factors()); ++factor) {
      CAPTURE(factor);
      const auto ours = parameter_gradients(net, found, factor);
      const auto theirs = parameter_gradients(net, truth, factor);
      for (std::size_t i = 0; i < ours.size(); ++i) {
        REQUIRE(gap(ours[i].values, theirs[i].values) < 1e-9);
      }
    }
  }
}

TEST_CASE("plain queries take a diagram where no join tree fits") {
  Network net = any_pair(80, 0.01);
  const int top = net.index("top");
  const auto expected = [](double p) {
    return 1 - std::pow(1 - p, 80) - 80 * p * std::pow(1 - p, 79);
  };
  CHECK(infer(net)[top][1] == Approx(expected(0.01)).epsilon(1e-12));
  CHECK(infer(net, {{top, 0}})[0][1] == Approx(0.01 / (0.99 + 80 * 0.01)));
  const std::vector<double> slopes = gradient(net, {}, Finding{top, 1}).factors[0].values;
  CHECK(slopes[1] - slopes[0] == Approx(79 * 0.01 * std::pow(0.99, 78)));
  CHECK_THROWS_AS(infer(net, {{top, 0}, {net.index("1&0"), 1}}), ImpossibleEvidence);

  SUBCASE("on new numbers, and anew once a zero is gone") {
    PreparedQuery query = prepare(any_pair(80, 0), {}, {{}, std::vector{top}});
    CHECK(query.infer()[top][1] == 0);
    for (const double chance : {0.01, 0.02}) {
      query.set_parameters(parameter_values(any_pair(80, chance)));
      const Posterior posterior = query.infer();
      CHECK(posterior[top][1] == Approx(expected(chance)));
      CHECK(posterior.stats.reused == (chance == 0.02));
    }
  }
  SUBCASE("far below a double's range") {
    const Posterior rare = infer(any_pair(80, 1e-200), {{top, 1}}, {{}, std::vector{0}});
    CHECK(rare.log_evidence == Approx(std::log(3160) - 400 * std::log(10)));
    CHECK(rare[0][1] == Approx(2.0 / 80));
  }
  SUBCASE("for a table of cases") {
    const std::vector<std::int32_t> states{1, 0, -1};
    const Cases cases{{top}, 3, states};
    const BatchPosterior batch = infer_batch(net, cases, {{}, std::vector{0}});
    CHECK(batch.log_evidence[0] == Approx(std::log(expected(0.01))));
    CHECK(batch.probabilities[0][5] == Approx(0.01));
    CHECK(gradient_batch(net, cases).value ==
          Approx(std::log(expected(0.01) * (1 - expected(0.01)))));
  }
}

TEST_CASE("a diagram gives up at its limits") {
  const Network net = any_pair(80, 0.01);
  const QueryOptions options;
  engine::Query query(net, options);
  const engine::Request request = query.request(engine::Goal::Marginals, {}, {net.index("top")});
  CHECK(!engine::Diagram::compile(net, request, 1e6, query.budget, query.context));
  CHECK(!engine::Diagram::compile(net, request, 1e12, Budget(10'000), query.context));
}

TEST_CASE("every variable order builds the same function") {
  using namespace diagram;
  const Control control;
  Context context(control);
  const Budget budget(0);
  Random random(1);
  Circuit circuit(10);
  std::vector<std::vector<Literal>> terms(12);
  std::vector<Literal> products;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (const std::size_t step : {0, 3, 4}) {
      terms[i].push_back(Circuit::event((7 * i + step) % 10) ^ random.below(2));
    }
    products.push_back(circuit.all_of(terms[i]));
  }
  circuit.outputs = {circuit.any_of(products)};
  for (const Order order : {Order::SharedGatesFirst, Order::FewestNewEvents, Order::EventsFirst,
                            Order::NeighboursTogether}) {
    Effort effort{budget, context, 1'000'000};
    Builder builder(circuit, order, effort);
    builder.resume();
    for (std::uint32_t world = 0; world < 2048; world += 2) {  // Bit n is the state of node n.
      const auto holds = [&](Literal x) { return (world >> node_of(x) & 1U) != sign_of(x); };
      Literal edge = builder.outputs[0];
      while (edge > kTrue) {
        const diagram::Node node = builder.table[edge];
        edge = branches(edge, node, node.level)[world >> builder.events[10 - node.level] & 1U];
      }
      REQUIRE((edge == kTrue) == std::ranges::any_of(terms, [&](const auto& term) {
                return std::ranges::all_of(term, holds);
              }));
    }
  }
}

TEST_CASE("collecting garbage keeps just the nodes that the roots lead to") {
  const Control control;
  Context context(control);
  const Budget budget(0);
  diagram::Effort effort{budget, context};
  diagram::NodeTable table(effort);
  table.find({1, diagram::kFalse, diagram::kTrue});
  const diagram::Literal kept = table.find({2, diagram::kFalse, diagram::kTrue});
  diagram::Literal root = diagram::negation(table.find({3, kept, diagram::negation(kept)}));
  table.keep_only({&root, 1});
  CHECK(table.size() == 3);
  CHECK(table[table[root].low].level == 2);
  CHECK(table.find(table[root]) == diagram::negation(root));
}

TEST_CASE("a top event gives probabilities, importance and cut sets") {
  Network net;
  for (const char* name : {"a", "b", "c"}) net.add(name, Bernoulli{0});
  net.add("both", And{{"a", "b"}});
  net.add("top", Or{{"both", "c"}});
  TopEvent top(net, net.index("top"), {0, 1, 2});
  const std::vector<double> chances{0.1, 0.2, 0.01};
  CHECK(top.probabilities(chances, 1)[0] == Approx(1 - 0.98 * 0.99));
  CHECK(top.importance(chances).birnbaum[0] == Approx(0.2 * 0.99));
  const CutSets sets = top.cut_sets(chances);
  CHECK(sets.count_by_order() == std::vector<std::vector<std::uint32_t>>{{0}, {1}, {1}});
  CHECK(sets.likeliest(5)[0].events == std::vector{0, 1});
  CHECK_THROWS_AS(top.probabilities(std::vector{0.1, 2.0, 0.1}, 1), ModelError);
}

TEST_CASE("a deep diagram needs no large stack of its caller's") {
  constexpr int kEvents = 4000;
  Network net;
  std::vector<int> events;
  std::vector<std::string> neighbours;
  for (int i = 0; i < kEvents; ++i) {
    const std::string name = std::to_string(i);
    events.push_back(net.add(name, Bernoulli{0}));
    if (i == 0) continue;
    neighbours.push_back("both " + name);
    net.add(neighbours.back(), And{{std::to_string(i - 1), name}});
  }
  const int gate = net.add("top", Or{neighbours});
  TopEvent top(net, gate, events);
  const std::vector<double> chances(kEvents, 1e-9);
  const auto finished = std::make_shared<std::promise<void>>();
  const std::future<void> end = finished->get_future();
  const auto assess = [&, finished] {
    CHECK(top.importance(chances).birnbaum[1] * 1e9 == Approx(2));
    CHECK(top.cut_sets(chances, 2).count_by_order()[2][0] == kEvents - 1);
    finished->set_value();
  };
  REQUIRE(start_thread(assess, std::size_t{128} << 10U));
  end.wait();
}

TEST_CASE("deep work reports on its caller's thread, and stops when that throws") {
  const std::thread::id caller = std::this_thread::get_id();
  const Control control{1, [&](const Progress& now) {
                          CHECK(std::this_thread::get_id() == caller);
                          if (now.stage == "endless") throw ModelError("enough");
                        }};
  Context context(control);
  const auto endless = [](Context& own) {
    for (;;) own.report("endless", 1, 0);
  };
  CHECK_THROWS_WITH(with_stack_for(10'000, context, endless), "enough");
  const auto failing = [](Context& /*own*/) { throw diagram::OutOfSteps(); };
  CHECK_THROWS_AS(with_stack_for(10'000, context, failing), diagram::OutOfSteps);
}

TEST_SUITE_END();
