// Learning a network's arcs. Gaps are handled by a stochastic form of Friedman's structural EM:
// draw the missing cells from the network so far, search on the filled rows, and repeat.
#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "learning/columns.hpp"
#include "learning/graph_search.hpp"
#include "network/model/messages.hpp"
#include "support/budget.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace learning {
namespace {

void check(const StructureOptions& options) {
  const auto need = [](bool holds, const char* rule) {
    if (!holds) throw ModelError(rule);
  };
  need(options.sample_size > 0 && std::isfinite(options.sample_size),
       "sample_size must be above 0, and finite");
  need(options.prior >= 0 && std::isfinite(options.prior), "prior must be 0 or more, and finite");
  need(options.effort >= 0, "effort must be 0 or more");
  need(options.time_limit > 0, "time_limit must be above 0");
  need(std::isfinite(std::min(options.effort, options.time_limit)),
       "an endless effort needs a time_limit");
  need(options.max_parents >= 0, "max_parents must be 0 or more");
  need(!options.gates || options.score == StructureScore::Bic,
       "gates need the score BIC: a noisy-OR has no BDeu score");
}

/// Each gap is filled from another row of its column, at random.
CompleteRows first_filling(const std::vector<Variable>& variables,
                           const std::vector<Column>& columns, std::size_t count, Random random) {
  CompleteRows rows{{}, count, {}};
  for (const Column& column : columns) {
    const Variable& variable = variables[rows.sizes.size()];
    if (!column.observed) throw EvidenceError("no row observes " + in_quotes(variable.name));
    if (variable.states.size() > kMostLearnedStates) {
      throw ModelError(in_quotes(variable.name) + " has " + std::to_string(variable.states.size()) +
                       " states, and arcs are learned for at most " +
                       std::to_string(kMostLearnedStates));
    }
    rows.sizes.push_back(variable.states.size());
    auto& filled = rows.columns.emplace_back(column.states.begin(), column.states.end());
    if (!column.has_gaps) continue;
    std::vector<std::uint8_t> seen;
    for (const std::int32_t state : column.states) {
      if (state >= 0) seen.push_back(state);
    }
    for (std::size_t row = 0; row < count; ++row) {
      if (column.states[row] < 0) filled[row] = seen[random.below(seen.size())];
    }
  }
  return rows;
}

std::vector<bool> constant_columns(const CompleteRows& rows) {
  std::vector<bool> constant;
  constant.reserve(rows.columns.size());
  for (const std::vector<std::uint8_t>& states : rows.columns) {
    constant.push_back(std::ranges::all_of(states, [&](int state) { return state == states[0]; }));
  }
  return constant;
}

Graph first_graph(const std::vector<Variable>& variables, const CompleteRows& rows,
                  const ArcRules& rules) {
  Graph graph{rules.first_order()};
  for (int node = 0; node < rows.variables(); ++node) {
    const double entries = rows.cells(with(rules.required(node), node));
    if (entries > Families::kLargestTable) {
      throw TooLarge("the required parents of " + in_quotes(variables[node].name) +
                         " make a table of " + number_text(entries) +
                         " entries, over the limit of " + number_text(Families::kLargestTable),
                     entries, Families::kLargestTable, {variables[node].name});
    }
    graph.families.push_back({rules.first_parents()[node]});
  }
  return graph;
}

/// Counts the tables. The gates keep the numbers that the search fitted.
Fit count_tables(const Network& network, const CompleteRows& rows, double prior) {
  ParameterRules rules{prior};
  TrainingData data{static_cast<double>(rows.count),
                    std::vector<double>(parameter_values(network).size())};
  const std::vector<ParameterBlock> blocks = parameter_blocks(network);
  std::vector<std::uint32_t> entries;
  for (int at = 0; at < std::ssize(blocks); ++at) {
    const Factor& factor = network.factors()[blocks[at].factor];
    if (factor.gate) {
      rules.fixed.push_back(at);
      continue;
    }
    rows.find_cells(factor.scope, entries);
    for (const std::uint32_t entry : entries) ++data.counts[blocks[at].offset + entry];
  }
  return fit(Maximiser(network, rules), data);
}

double free_parameters(const CompleteRows& rows, const Graph& graph) {
  double count = 0;
  for (int node = 0; node < rows.variables(); ++node) {
    const Family& family = graph.families[node];
    count += family.is_gate() ? static_cast<double>(family.parents.size() + 1)
                              : rows.cells(family.parents) * (rows.sizes[node] - 1);
  }
  return count;
}

/// Draws each row's missing cells together from their exact posterior.
void redraw_gaps(const Network& network, const std::vector<Column>& columns, CompleteRows& rows,
                 std::uint64_t seed, std::size_t memory, Context& context) {
  context.parallel_for(rows.count, [&](std::size_t row, int /*worker*/) {
    Evidence evidence;
    for (int variable = 0; variable < rows.variables(); ++variable) {
      const int state = columns[variable].states[row];
      if (state >= 0) evidence.push_back({variable, state});
    }
    if (evidence.size() == columns.size()) return;
    QueryOptions options;
    options.threads = 1;
    options.memory = memory;
    const std::vector<std::int32_t> drawn = sample(network, 1, seed + row, evidence, options);
    for (int variable = 0; variable < rows.variables(); ++variable) {
      rows.columns[variable][row] = drawn[variable];
    }
  });
}

LearnedStructure learn_with_gaps(const GraphSearch& search, const Cases& cases,
                                 const std::vector<Column>& columns, CompleteRows rows,
                                 Graph graph) {
  constexpr int kMostRounds = 30;
  constexpr int kMostFruitlessRounds = 2;
  constexpr double kEffortOfARound = 0.25;  // Each goes on from where the last one ended.
  const StructureOptions& options = search.options;
  FitOptions fitting;
  static_cast<Control&>(fitting) = options;
  fitting.memory = options.memory;
  // Turns the log-likelihood of the observed cells into the graph's score.
  const auto charge = [&] {
    if (options.score == StructureScore::Bic) return rows.penalty() * free_parameters(rows, graph);
    return count_tables(network_of(search.variables, graph), rows, 0).log_likelihood - graph.score;
  };

  LearnedStructure best{{}, -std::numeric_limits<double>::infinity()};
  double best_charge = 0;
  bool timed_out = false;
  for (int round = 0, fruitless = 0; round < kMostRounds; ++round) {
    Random random(options.seed, round + 2);
    // The first rounds see badly filled rows, and must leave time for the later ones.
    const Deadline share(search.deadline.seconds_left() / 3, search.context);
    graph = GraphSearch{search.variables, search.rules, options, share, search.context}.run(
        rows, graph, options.effort * kEffortOfARound, Random(random.bits()));
    timed_out |= share.passed();
    FitOptions briefly = fitting;
    briefly.max_iterations = 3;
    const Network counted = count_tables(network_of(search.variables, graph), rows, 1).network;
    const Fit fitted = fit(counted, cases, {}, {}, briefly);
    const double charged = charge();
    fruitless = fitted.log_likelihood - charged > best.score + rows.penalty() ? 0 : fruitless + 1;
    if (fitted.log_likelihood - charged > best.score) {
      best = {fitted.network, fitted.log_likelihood - charged};
      best_charge = charged;
    }
    if (fruitless == kMostFruitlessRounds) break;
    if (search.deadline.passed()) {
      timed_out = true;
      break;
    }
    redraw_gaps(fitted.network, columns, rows, random.bits(), options.memory, search.context);
  }
  Fit fitted = fit(best.network, cases, {}, {options.prior}, fitting);
  return {std::move(fitted.network), fitted.log_likelihood - best_charge, timed_out};
}

}  // namespace
}  // namespace learning

LearnedStructure learn_structure(const std::vector<Variable>& variables, const Cases& cases,
                                 const StructureOptions& options) {
  using namespace learning;
  check(options);
  if (variables.empty() || cases.rows == 0) throw EvidenceError("there are no cases to learn from");
  Context context(options);
  const Deadline deadline(options.time_limit, context);
  const std::vector<Column> columns = columns_of(variables, cases);
  CompleteRows rows = first_filling(variables, columns, cases.rows, Random(options.seed, 1));
  if (const Budget budget(options.memory); !budget.allows(Families::bytes(rows))) {
    budget.refuse("the search for arcs", Families::bytes(rows), {});
  }
  const ArcRules rules(variables, constant_columns(rows), options);
  const GraphSearch search{variables, rules, options, deadline, context};
  Graph graph = first_graph(variables, rows, rules);
  if (std::ranges::any_of(columns, &Column::has_gaps)) {
    return learn_with_gaps(search, cases, columns, std::move(rows), std::move(graph));
  }
  graph = search.run(rows, graph, options.effort, Random(options.seed, 2));
  const bool timed_out = deadline.passed();
  return {count_tables(network_of(variables, graph), rows, options.prior).network, graph.score,
          timed_out};
}

}  // namespace tallynet
