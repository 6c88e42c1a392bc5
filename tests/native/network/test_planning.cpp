// The stages of planning, each on its own: triangulation, annealing, scheduling and slicing.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "network/plan/anneal.hpp"
#include "network/plan/branches.hpp"
#include "network/plan/slicer.hpp"
#include "network/query/query.hpp"
#include "networks.hpp"
#include "oracle.hpp"
#include "support/random.hpp"

using namespace tallynet;
using namespace tallynet::engine;
using doctest::Approx;
using testing::grid;

TEST_SUITE_BEGIN("plan");

namespace {

/// A model's first tree for all marginals, and what is needed to go on from it.
struct Started {
  explicit Started(Model queried) : model(std::move(queried)) {}

  [[nodiscard]] Plan plan_within(double bytes) {
    return make_plan(search, Budget(static_cast<std::size_t>(bytes)), sizeof(double),
                     query.context);
  }
  [[nodiscard]] Outcome run(Plan plan) {
    const CaseOfEvidence nothing(query.structure.variable_count(), {});
    return query.run({std::make_shared<const Plan>(std::move(plan))}, nothing.view());
  }

  Model model;
  QueryOptions options;
  Query query{model, options};
  TreeSearch search = query.start(query.request(Goal::Marginals, {}, query.targets()));
};

/// Two-state variables with a table on each edge.
Model graph(int vertices, const std::vector<std::vector<int>>& edges) {
  std::vector<Variable> variables(vertices);
  for (int v = 0; v < vertices; ++v) variables[v].name = std::to_string(v);
  std::vector<Factor> factors;
  factors.reserve(edges.size());
  for (const std::vector<int>& edge : edges) factors.push_back({edge, {1, 2, 3, 4}});
  return MarkovNetwork(variables, factors);
}

/// Each variable has a table with an earlier one: the last if `spread` is 0, and any if it is 1.
Model random_tree(int size, int states, double spread) {
  Random random(5);
  std::vector<Variable> variables(size);
  std::vector<Factor> factors;
  for (int v = 0; v < size; ++v) {
    variables[v].name = std::to_string(v);
    variables[v].states = States(states);
    if (v == 0) continue;
    std::vector<double> table(static_cast<std::size_t>(states) * states);
    for (double& entry : table) entry = random.uniform();
    factors.push_back({{v - 1 - static_cast<int>(spread * v * random.uniform()), v}, table});
  }
  return MarkovNetwork(variables, factors);
}

EliminationLog eliminate(Started& started, Heuristic heuristic) {
  JoinTree pieces(*started.search.problem);
  join_groups(pieces);
  EliminationLog log;
  CHECK(
      triangulate(pieces, heuristic, kHopelessSize, started.query.context, &log).too_wide.empty());
  return log;
}

std::vector<int> leaves_under(const JoinTree& tree) {
  std::vector<int> leaves;
  for (std::vector<int> pending = tree.roots; !pending.empty();) {
    const TreeNode& node = tree.nodes[pending.back()];
    pending.pop_back();
    if (node.leaf >= 0) leaves.push_back(node.leaf);
    if (node.is_join()) pending.insert(pending.end(), {node.left, node.right});
  }
  std::ranges::sort(leaves);
  return leaves;
}

}  // namespace

TEST_CASE("a tree needs no fill, and a ring of n needs n - 3 edges") {
  for (const Heuristic heuristic :
       {Heuristic::MinFill, Heuristic::WeightedMinFill, Heuristic::MinWeight}) {
    Started tree(graph(6, {{0, 1}, {0, 2}, {2, 3}, {2, 4}, {4, 5}}));
    CHECK(eliminate(tree, heuristic).fill_edges.empty());
    Started ring(graph(6, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}}));
    const EliminationLog log = eliminate(ring, heuristic);
    CHECK(log.edges.size() == 6);
    CHECK(log.fill_edges.size() == 3);
  }
}

TEST_CASE("triangulation stops at its limit, and names a clique") {
  Started started(grid(8, 3));
  JoinTree pieces(*started.search.problem);
  join_groups(pieces);
  CHECK(triangulate(pieces, Heuristic::MinFill, 1000, started.query.context).too_wide.size() > 1);
}

TEST_CASE("annealing keeps the leaves, lowers the cost, and ignores the thread count") {
  Started started(grid(12, 2));
  const JoinTree& greedy = started.search.tree;
  const Control one{1};
  const Control three{3};
  Context alone(one);
  Context shared(three);
  const JoinTree annealed = anneal(greedy, {}, 3e4, 7, alone);
  CHECK(leaves_under(annealed) == leaves_under(greedy));
  CHECK(annealed.cost() < greedy.cost());
  CHECK(anneal(greedy, {}, 3e4, 7, shared).cost() == annealed.cost());
}

TEST_CASE("a schedule never overwrites a table that a later step reads") {
  Started started(grid(7, 3));
  const Plan plan = started.plan_within(1e9);
  double least_arena = plan.schedule.arena_entries;
  for (const Recomputation recomputation :
       {Recomputation{}, {0, 1, true}, {1, 4, true}, {2, 4, true}}) {
    const Schedule schedule =
        make_schedule(plan.tree, plan.layout.entries, plan.readouts, recomputation, false);
    least_arena = std::min(least_arena, schedule.arena_entries);
    // Each entry of the arena is marked with the node whose values, or ~node whose derivative, it
    // has.
    std::vector<int> owner(static_cast<std::size_t>(schedule.arena_entries));
    std::vector<std::size_t> value_at(plan.tree.nodes.size());
    const auto table = [&](std::size_t offset, int node) {
      const std::size_t at = offset % kInWorkspace;
      REQUIRE(static_cast<double>(at) + plan.layout.entries[node] <= schedule.arena_entries);
      return std::span(owner).subspan(at, static_cast<std::size_t>(plan.layout.entries[node]));
    };
    const auto holds = [&](std::size_t at, int node, int mark) {
      return std::ranges::all_of(table(at, node), [&](int found) { return found == mark; });
    };
    std::set<int> read;
    for (const Step& step : schedule.steps) {
      const int n = step.action == Action::Read ? plan.readouts[step.index].node : step.index;
      const std::array children{plan.tree.nodes[n].left, plan.tree.nodes[n].right};
      if (step.action == Action::Load || step.action == Action::Join)
        std::ranges::fill(table(value_at[n] = step.value, n), n);
      if (step.action == Action::Seed) std::ranges::fill(table(step.derivatives[2], n), ~n);
      for (const int side : {0, 1}) {
        const int other = children[1 - side];
        const bool goes_back = step.action == Action::Back && step.into[side];
        if (goes_back)
          std::ranges::fill(table(step.derivatives[side], children[side]), ~children[side]);
        if (goes_back || step.action == Action::Join) CHECK(holds(value_at[other], other, other));
      }
      if (step.action == Action::Back || step.action == Action::Read)
        CHECK(holds(step.derivatives[2], n, ~n));
      if (step.action == Action::Read) read.insert(step.index);
    }
    CHECK(read.size() == plan.readouts.size());
  }
  CHECK(least_arena < plan.schedule.arena_entries * 0.6);
}

TEST_CASE("slicing shrinks the largest table, and leaves the answer") {
  Started started(grid(6, 4));
  const Plan whole = started.plan_within(1e9);
  Slicer slicer(whole.tree);
  slicer.slice(slicer.best_index(true));
  CHECK(slicer.slicing().sizes == std::vector{4});
  CHECK(std::ranges::max(lay_out(whole.tree, slicer.slicing()).entries) <=
        std::ranges::max(whole.layout.entries));

  const double budget = whole.stats.largest_table * sizeof(double);
  const Plan sliced = started.plan_within(budget);
  REQUIRE(sliced.fits);
  CHECK(sliced.stats.slices > 1);
  CHECK(sliced.stats.peak_bytes <= budget);
  const Outcome expected = started.run(whole);
  const Outcome found = started.run(sliced);
  CHECK(found.total.log() == Approx(expected.total.log()));
  CHECK(testing::gap(found.results, expected.results) < 1e-12);
  CHECK(!started.plan_within(100).fits);
}

TEST_CASE("a chain that is rooted in its middle costs the same, and has two even branches") {
  Started started(random_tree(300, 60, 0));
  const Plan from_one_end = started.plan_within(1e9);
  CHECK(from_one_end.schedule.collect_branches.empty());
  centre_root(started.search.tree);
  const Plan centred = started.plan_within(1e9);
  CHECK(leaves_under(centred.tree) == leaves_under(from_one_end.tree));
  CHECK(centred.tree.cost() == Approx(from_one_end.tree.cost()).epsilon(1e-3));
  const std::vector<std::size_t>& bounds = centred.schedule.collect_branches;
  REQUIRE(bounds.size() > 2);
  for (const int b : {0, 1}) CHECK(5 * (bounds[b + 1] - bounds[b]) > 2 * bounds.back());
  CHECK(testing::gap(started.run(centred).results, started.run(from_one_end).results) < 1e-12);
}

TEST_CASE("branches get only the workspaces that the budget allows") {
  Started started(random_tree(1500, 20, 1));
  const Plan ample = started.plan_within(1e9);
  CHECK(ample.schedule.workspaces > 2);
  const double budget = ample.stats.peak_bytes - 1;
  const Plan tight = started.plan_within(budget);
  CHECK(tight.schedule.workspaces < ample.schedule.workspaces);
  CHECK(tight.stats.peak_bytes <= budget);
  CHECK(!tight.schedule.recomputes);
}

TEST_CASE("branches that run side by side give the plain answer" * doctest::test_suite("threads")) {
  // The first has many small steps. The second has few, which are large enough to be shared too.
  for (const Model& model : {random_tree(1500, 20, 1), grid(7, 5)}) {
    Started started(model);
    Plan plan = started.plan_within(1e9);
    const auto schedule = [&](Recomputation recomputation, std::span<const Branch> branches) {
      plan.schedule = make_schedule(plan.tree, plan.layout.entries, plan.readouts, recomputation,
                                    true, branches);
      plan.schedule.add_workspaces([](double /*entries*/) { return true; });
    };
    schedule({}, {});
    const Outcome plain = started.run(plan);
    const CaseOfEvidence nothing(started.query.structure.variable_count(), {});
    const auto check = [&](const CompiledPlan* compiled) {
      REQUIRE((compiled != nullptr ? compiled->schedule : plan.schedule).workspaces > 1);
      for (const int threads : {1, 2, 5}) {
        const Control control{threads};
        Context context(control);
        const Outcome found =
            evaluate<double>(plan, compiled, nothing.view(), {}, context).value_or(Outcome{});
        CHECK(found.total.log() == Approx(plain.total.log()));
        CHECK(testing::gap(found.results, plain.results) < 1e-12);
      }
    };
    centre_root(started.search.tree);
    plan = started.plan_within(1e9);
    const CompiledPlan compiled = compile(plan, 1, false, started.query.context);
    check(&compiled);
    for (const Recomputation recomputation : {Recomputation{}, {1, 3}, {2, 4, true}}) {
      schedule(recomputation, find_branches(plan.tree, node_costs(plan.tree)));
      check(nullptr);
    }
  }
}
