// Making networks and potentials, and changing them.
#include <valarray>
#include <vector>

#include "features.hpp"
#include "tallynet/bulk.hpp"
#include "tallynet/compress.hpp"
#include "tallynet/evidence.hpp"
#include "workloads.hpp"

namespace tallynet::bench {
namespace {

void time_tables(const Report& report) {
  const std::vector<Node> nodes = random_nodes(report.size(40, 10'000), 6, Random(report.seed));
  const Network expected(nodes);
  const Size size{nodes.size(), "nodes"};
  const Baseline copying{"copying the nodes",
                         report.time([&] { return std::vector(nodes); }).seconds};
  const auto is_right = [&](const Model& built) { return same_tables(built, expected); };

  const auto by_index = [&] {
    Network net;
    for (const Node& node : nodes) net.add(node);
    return net;
  };
  const auto by_name = [&] {
    Network net;
    for (const Node& node : nodes) {
      Table table{node.table};
      for (const int parent : node.parents) table.parents.push_back(nodes[parent].name);
      net.add(node.name, std::move(table));
    }
    return net;
  };
  const auto markov = [&] { return MarkovNetwork(expected.variables(), expected.factors()); };
  report.measure("add tables by index", copying, size, by_index, is_right);
  report.measure("add tables by name", copying, size, by_name, is_right);
  report.measure("build from all nodes", copying, size, [&] { return Network(nodes); }, is_right);
  report.measure("build a Markov network", copying, size, markov, is_right);
  report.measure(
      "intervene", copying, size, [&] { return expected.intervene({{nodes.back().name, "0"}}); },
      [](const Network& net) { return net.factors().back().scope.size() == 1; });

  std::vector<Observation> seen;
  seen.reserve(nodes.size());
  for (const Node& node : nodes) seen.emplace_back(node.name, "1");
  report.measure(
      "observe by name", copying, size, [&] { return observe(expected, seen); },
      [&](const Evidence& all) {
        return all.back().variable + all.back().state == std::ssize(nodes);
      });
}

void time_gates(const Report& report) {
  const int counts = report.size(10, 2500);
  const auto added = report.time([&] { return chain_of_counts(counts); });
  const Network& expected = added.answer;
  const Size size{expected.variables().size(), "nodes"};

  const int cells = static_cast<int>(size.amount) - counts;
  std::valarray<bool> unknown(true, cells);
  const std::vector<int> ones(counts, 1);
  std::vector<int> rows;
  for (int count = 0; count < counts; ++count) {
    const std::vector<int>& scope = expected.factors()[cells + count].scope;
    rows.insert(rows.end(), scope.begin(), scope.end() - 1);
  }
  const auto in_bulk = [&] {
    Network net;
    const std::vector<int> sources =
        add_bernoullis(net, {"x", {cells}}, {&unknown[0], unknown.size()}, {&kDensity, 1});
    add_observed_counts(net, {"y", {counts}}, ones, {sources, rows, kAccuracy, kAccuracy});
    return net;
  };
  const auto is_right = [&](const Model& built) { return same_tables(built, expected); };
  const auto bulk = report.time(in_bulk);
  const bool agree = is_right(bulk.answer);
  report.row("add counts by name", added.seconds, {"in bulk", bulk.seconds}, size, agree);
  report.row("add counts in bulk", bulk.seconds, {"by name", added.seconds}, size, agree);

  const auto dense = report.time([&] {
    Network net;
    for (int v = 0; v < static_cast<int>(size.amount); ++v) {
      const std::vector<int>& scope = expected.factors()[v].scope;
      const Variable& variable = expected.variables()[v];
      net.add(
          {variable.name, variable.states, {scope.begin(), scope.end() - 1}, expected.table(v)});
    }
    return net;
  });
  report.measure(
      "compress", {"writing the gates out", dense.seconds}, size,
      [&] { return compress(dense.answer, 1e-10, one_thread); },
      [&](const Compression& found) {
        return std::ssize(found.variables) == counts && is_right(found.network);
      });
}

void time_potentials(const Report& report) {
  constexpr int kSide = 8;
  const int rows = report.size(4, 10'000);
  Random random(report.seed);
  const auto potential = [&](const Variable& first, const Variable& second) {
    std::vector<double> values(static_cast<std::size_t>(first.states.size()) * kSide);
    for (double& value : values) value = random.uniform();
    return Potential({first, second}, values);
  };
  const Potential left = potential({"a", States(rows)}, {"b", States(kSide)});
  const Potential right = potential({"b", States(kSide)}, {"c", States(kSide)});
  const auto plain = report.time([&] {
    std::vector<double> sums(left.values().size());
    for (std::size_t ab = 0; ab < sums.size(); ++ab) {
      for (std::size_t c = 0; c < kSide; ++c)
        sums[ab - ab % kSide + c] += left.values()[ab] * right.values()[ab % kSide * kSide + c];
    }
    return sums;
  });
  report.measure(
      "multiply and sum potentials", {"one fused loop", plain.seconds},
      {plain.answer.size() * kSide, "products"}, [&] { return (left * right).sum_out({"b"}); },
      [&](const Potential& found) { return near(found.values(), plain.answer); });
}

}  // namespace

void time_building(const Report& report) {
  time_tables(report);
  time_gates(report);
  time_potentials(report);
}

}  // namespace tallynet::bench
