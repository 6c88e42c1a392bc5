#include "network/anytime/blocks/knots.hpp"

#include <utility>

namespace tallynet::anytime {
namespace {

/// A single change that loses more than this from the log of the weight is seldom made.
constexpr double kBarrier = 6;

bool has_zero(const Term& term) {
  return std::ranges::max(*term.weights, {}, &Weight::violation).violation > 0;
}

/// One cause can take over from another if it first turns on beside it.
bool has_common_cause(const FactorGraph& graph, std::span<const int> causes) {
  return std::ranges::any_of(causes, [&](int v) { return graph.sites[v].range() < kBarrier; });
}

bool is_tight_count(const FactorGraph& graph, const Term& term) {
  // A wide exact count, such as that of a board's mines, is left to exchanges.
  constexpr std::size_t kWide = 64;
  const std::vector<Weight>& weights = *term.weights;
  if (term.axes.empty()) {
    const auto likely_totals = std::ranges::count_if(
        weights, [](Weight weight) { return weight.violation == 0 && weight.log > -kBarrier; });
    if (likely_totals > 1 ? has_common_cause(graph, term.counted) : term.counted.size() > kWide)
      return false;
  }
  for (std::size_t at = 1; at < weights.size(); ++at) {
    if (at % (term.cap + 1) != 0 && std::abs(weights[at].log - weights[at - 1].log) > kBarrier)
      return true;
  }
  return has_zero(term);
}

bool is_tight_or(const FactorGraph& graph, const OrTerm& term) {
  return term.log_weight(term.leak, {}) < -kBarrier && !has_common_cause(graph, term.causes);
}

std::vector<char> knotted_variables(const FactorGraph& graph) {
  // Several tables that are each mild can hold one variable fast between them.
  std::vector<double> barriers(graph.size());
  for (const Term& term : graph.terms) {
    if (!term.counted.empty()) continue;
    const double barrier = has_zero(term) ? kWidestLog : term.range();
    for (const int v : term.axes) barriers[v] += barrier;
  }
  std::vector<char> knotted(graph.size());
  const auto tie = [&](std::span<const int> variables) {
    for (const int v : variables) knotted[v] = 1;
  };
  const auto is_held_fast = [&](int v) { return barriers[v] > kBarrier; };
  for (const Term& term : graph.terms) {
    if (term.counted.empty() ? std::ranges::any_of(term.axes, is_held_fast)
                             : is_tight_count(graph, term)) {
      tie(term.axes);
      tie(term.counted);
    }
  }
  for (const OrTerm& term : graph.ors) {
    if (is_tight_or(graph, term)) tie(term.causes);
  }
  return knotted;
}

/// The variables that share a term with a knotted one, and are not knotted themselves.
std::vector<int> neighbours_of(const FactorGraph& graph, std::span<const char> knotted) {
  std::vector<char> taken(knotted.begin(), knotted.end());
  std::vector<int> neighbours;
  const auto touches = [&](std::span<const int> variables) {
    return std::ranges::any_of(variables, [&](int v) { return knotted[v] != 0; });
  };
  const auto take = [&](std::span<const int> variables) {
    for (const int v : variables) {
      if (std::exchange(taken[v], 1) == 0) neighbours.push_back(v);
    }
  };
  for (const Term& term : graph.terms) {
    if (!touches(term.axes) && !touches(term.counted)) continue;
    take(term.axes);
    take(term.counted);
  }
  for (const OrTerm& term : graph.ors) {
    if (touches(term.causes)) take(term.causes);
  }
  return neighbours;
}

}  // namespace

std::unique_ptr<const Knots> find_knots(const FactorGraph& graph, double seconds, Random& random,
                                        engine::Query& query) {
  constexpr double kDraws = 20000;
  const double planning = seconds / 500;
  const std::vector<char> knotted = knotted_variables(graph);
  std::vector<int> variables;
  for (int v = 0; v < graph.size(); ++v) {
    if (knotted[v] != 0) variables.push_back(v);
  }
  if (variables.empty()) return nullptr;
  const std::vector<int> neighbours = neighbours_of(graph, knotted);
  Held around(variables.size());
  variables.insert(variables.end(), neighbours.begin(), neighbours.end());
  around.resize(variables.size(), 1);
  auto knots =
      std::make_unique<Knots>(Knots{graph.subgraph(variables, neighbours.size()), variables, {}});
  const double least = least_seconds_of_block(knots->graph);
  if (!affords_draws(least, seconds)) return nullptr;

  BlockChooser chooser(knots->graph);
  BlockSolver solver(knots->graph, {}, query.options.memory, query.context);
  while (std::ssize(knots->blocks) < kBlocksInTurn) {
    Block block{chooser.choose(kPlannableBits, random, query.context, around)};
    std::vector<Join> joins = solver.joins(block, planning);
    if (joins.empty()) break;
    block.held =
        chooser.slice(std::move(joins), std::max(seconds / kDraws, least), random, block.held);
    if (std::ranges::count(block.held, 0) == 0) break;
    if (knots->blocks.emplace_back(std::move(block)).held == around) break;
  }
  if (knots->blocks.empty()) return nullptr;
  return knots;
}

}  // namespace tallynet::anytime
