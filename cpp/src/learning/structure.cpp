// Learning a network's arcs: checks the input, and starts the search.
#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>

#include "learning/columns.hpp"
#include "learning/graph_search.hpp"
#include "learning/structural_em.hpp"
#include "network/model/data.hpp"
#include "support/budget.hpp"
#include "support/text.hpp"
#include "tallynet/learning.hpp"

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

}  // namespace
}  // namespace learning

LearnedStructure learn_structure(const std::vector<Variable>& variables, const Cases& cases,
                                 const StructureOptions& options) {
  using namespace learning;
  check(options);
  if (variables.empty() || cases.rows == 0) throw EvidenceError("there are no cases to learn from");
  std::ignore = VariableList(variables);  // Refuses bad names now, and not after the search.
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
