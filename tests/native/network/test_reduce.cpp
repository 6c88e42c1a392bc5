// What each reduction makes of a network that is small enough to check by hand.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "network/query/query.hpp"
#include "network/reduce/excerpt.hpp"
#include "network/reduce/reduce.hpp"
#include "tallynet/tallynet.hpp"

using namespace tallynet;
using engine::Goal;

TEST_SUITE_BEGIN("reduce");

namespace {

engine::Problem reduced(const Model& model, const Evidence& evidence, std::vector<int> targets,
                        Goal goal = Goal::Marginals) {
  const QueryOptions options;
  engine::Query query(model, options);
  return engine::reduce(query.structure, query.request(goal, evidence, std::move(targets)),
                        query.budget, query.context);
}

/// Roots "0", "1", ... whose chances differ by `step`, and their names.
std::vector<std::string> add_roots(Network& net, int count, double step = 0.01) {
  std::vector<std::string> names(count);
  for (int v = 0; v < count; ++v) net.add(names[v] = std::to_string(v), Bernoulli{0.1 + step * v});
  return names;
}

std::size_t largest_leaf(const engine::Problem& problem) {
  return std::ranges::max(problem.leaves, {}, &engine::Leaf::size).size;
}

}  // namespace

TEST_CASE("a barren node gets no leaf") {
  Network net;
  add_roots(net, 1);
  const int child = net.add("child", Table{{0.9, 0.1, 0.2, 0.8}, {"0"}});
  CHECK(reduced(net, {}, {0}).leaves.size() == 1);
  CHECK(reduced(net, {{child, 1}}, {0}).leaves.size() == 2);
}

TEST_CASE("states that the evidence rules out are struck, except for a gradient") {
  Network net;
  const int any = net.add("any", Or{add_roots(net, 6)});
  const engine::Problem problem = reduced(net, {{any, 0}}, {0, 5});
  CHECK(problem.axes.empty());
  CHECK(problem.scalars.size() == 6);
  CHECK(reduced(net, {{any, 0}}, {}, Goal::Gradient).axes.size() == 6);
  CHECK_THROWS_AS(reduced(net, {{any, 0}, {2, 1}}, {}), ImpossibleEvidence);
}

TEST_CASE("a threshold of 2 needs a tally of 3, however many parents it has") {
  Network net;
  const int gate = net.add("gate", AtLeast{2, add_roots(net, 40)});
  const engine::Problem problem = reduced(net, {}, {gate});
  const auto tally = std::ranges::find_if(problem.axes, &engine::Axis::is_tally);
  CHECK(tally->size == 3);
  CHECK(largest_leaf(problem) == 4);
}

TEST_CASE("parents that are all alike become one number") {
  Network net;
  const int gate = net.add("gate", AtLeast{3, add_roots(net, 500, 0)});
  const engine::Problem problem = reduced(net, {{gate, 1}}, {0, 499});
  CHECK(problem.leaves.size() == 1);
  CHECK(problem.pinned.size() == 500);
}

TEST_CASE("parents whose total one count fixes leave the wider count") {
  Network net;
  std::vector<std::string> names = add_roots(net, 20);
  const int all = net.add("all", Count{names});
  names.resize(8);
  const int some = net.add("some", Count{names});
  const engine::Problem problem = reduced(net, {{all, 7}, {some, 3}}, {0});
  CHECK(std::ranges::count(problem.leaves, all, &engine::Leaf::factor) == 12);
}

TEST_CASE("a count that feeds another gate stores no square table") {
  Network net;
  net.add("count", Count{add_roots(net, 80)});
  const int twice = net.add("twice", Sum{{{"count", 2}, {"0"}}});
  const engine::Problem problem = reduced(net, {}, {twice});
  CHECK(problem.ones.size() == 2 * 81);
  CHECK(problem.values.size() < 81 * 10);
}

TEST_CASE("an excerpt stops at an observed node") {
  Network net;
  add_roots(net, 1);
  for (int v = 1; v < 6; ++v)
    net.add(std::to_string(v), Table{{0.9, 0.1, 0.2, 0.8}, {std::to_string(v - 1)}});
  const QueryOptions options;
  const engine::Query query(net, options);
  const engine::Request request = query.request(Goal::Marginals, {{3, 1}}, {5});
  const auto excerpt = engine::Excerpts(query.structure, request).cut(request.targets);
  CHECK(excerpt->structure().variable_count() == 3);
  CHECK(excerpt->structure().name(0) == "3");
}
