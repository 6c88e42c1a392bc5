#include "network/anytime/sampling/proposal.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "network/anytime/graph/particle.hpp"

namespace tallynet::anytime {
namespace {

/// One variable's state in each example, or the joint state of several.
struct Column {
  int states;
  std::vector<int> values;
};

Column combined(const Column& slower, const Column& faster) {
  Column both{slower.states * faster.states, slower.values};
  for (std::size_t i = 0; i < both.values.size(); ++i)
    both.values[i] = both.values[i] * faster.states + faster.values[i];
  return both;
}

std::vector<double> counts_of(const Column& column) {
  std::vector<double> counts(column.states);
  for (const int value : column.values) ++counts[value];
  return counts;
}

/// The log-likelihood of the child given its parents, less a price for each entry in use.
double score(const Column& parents, const Column& child) {
  constexpr double kPricePerEntry = 3;
  const auto of = [](const Column& column) {
    double sum = 0;
    for (const double count : counts_of(column))
      sum += count > 0 ? count * std::log(count) - kPricePerEntry : 0;
    return sum;
  };
  return of(combined(parents, child)) - of(parents);
}

}  // namespace

Proposal::Proposal(const FactorGraph& graph, const Held& held,
                   std::span<const std::vector<int>> examples) {
  constexpr double kMostEntries = 512;
  std::vector<Column> columns;
  for (int v = 0; v < graph.size(); ++v) {
    if (held[v] == 0) continue;
    variables_.push_back(v);
    Column& column = columns.emplace_back(Column{graph.sites[v].states(), {}});
    for (const std::vector<int>& example : examples) column.values.push_back(example[v]);
  }
  for (const Column& child : columns) {
    Node node{child.states};
    Column parents{1, std::vector<int>(examples.size())};
    for (double best = score(parents, child);;) {
      int chosen = -1;
      for (int p = 0; p < std::ssize(nodes_); ++p) {
        if (1.0 * parents.states * columns[p].states * child.states > kMostEntries) continue;
        const double with = score(combined(parents, columns[p]), child);
        if (with > best + 1) chosen = p;
        if (chosen == p) best = with;
      }
      if (chosen < 0) break;
      node.parents.push_back(chosen);
      parents = combined(parents, columns[chosen]);
    }

    const Column family = combined(parents, child);
    const std::vector<double> overall = counts_of(child);
    const std::vector<double>& priors = graph.sites[variables_[nodes_.size()]].priors;
    const auto allowed = static_cast<double>(child.states - std::ranges::count(priors, kNever));
    for (const double prior : priors) node.astray.push_back(prior == kNever ? 0 : 1 / allowed);
    node.chances = counts_of(family);
    for (auto row = node.chances.begin(); row != node.chances.end(); row += child.states) {
      const double seen = std::accumulate(row, row + child.states, 0.0);
      for (int s = 0; s < child.states; ++s)
        row[s] = (row[s] + overall[s] / static_cast<double>(examples.size())) / (seen + 1);
    }
    for (const int value : family.values)
      entropy_ -= std::log(node.chances[value]) / static_cast<double>(examples.size());
    nodes_.push_back(std::move(node));
  }
}

std::span<const double> Proposal::row(const Node& node, std::span<const int> states) const {
  std::size_t row = 0;
  for (const int parent : node.parents) row = row * nodes_[parent].states + states[parent];
  return std::span(node.chances).subspan(row * node.states, node.states);
}

double Proposal::draw(std::vector<int>& states, Random& random) const {
  // Each kind of draw has its share, and its chance that a variable strays.
  const auto count = static_cast<double>(nodes_.size());
  std::array shares{0.8, 0.15, 0.05};
  const std::array strays{0.3 / (count + 1), 4 / (count + 5), 1.0};
  const double stray = strays[draw_state(shares, random)];
  states.clear();
  std::vector<double> chances;
  for (const Node& node : nodes_) {
    const std::span<const double> fitted = row(node, states);
    const std::span<const double> used = random.uniform() < stray ? node.astray : fitted;
    chances.assign(used.begin(), used.end());
    const int state = states.emplace_back(draw_state(chances, random));
    for (std::size_t kind = 0; kind < shares.size(); ++kind)
      shares[kind] *= std::lerp(fitted[state], node.astray[state], strays[kind]);
  }
  return std::log(std::accumulate(shares.begin(), shares.end(), 0.0));
}

}  // namespace tallynet::anytime
