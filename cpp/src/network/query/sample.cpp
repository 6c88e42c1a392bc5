// The evidence's ancestors are drawn by walking the plan back; all else is then drawn forwards.
#include <algorithm>
#include <limits>
#include <string>

#include "network/query/single_run.hpp"
#include "network/reduce/gate_parts.hpp"
#include "support/random.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

using Column = std::span<std::int32_t>;

/// An index drawn from a row of probabilities, never one of probability zero.
int draw_from(const double* row, int size, Random& random) {
  double left = random.uniform();
  int chosen = 0;
  for (int i = 0; i < size; ++i) {
    const bool reached = (left >= 0) & (row[i] > 0);
    chosen = reached ? i : chosen;
    left -= row[i];
  }
  return chosen;
}

void draw_table(const engine::Structure& structure, int variable, std::span<const Column> columns,
                Random& random) {
  const engine::FactorView& factor = structure.factors[variable];
  const Column own = columns[variable];
  std::vector<std::size_t> rows(own.size());
  for (const int parent : std::span(factor.scope).first(factor.scope.size() - 1)) {
    const int states = structure.states(parent);
    for (std::size_t d = 0; d < own.size(); ++d) rows[d] = rows[d] * states + columns[parent][d];
  }
  const int states = structure.states(variable);
  for (std::size_t d = 0; d < own.size(); ++d)
    own[d] = draw_from(&factor.values[rows[d] * states], states, random);
}

void draw_gate(const engine::Structure& structure, int variable, std::span<const Column> columns,
               Random& random, Context& context) {
  const engine::FactorView& factor = structure.factors[variable];
  const Gate& gate = *factor.gate;
  const Column own = columns[variable];
  std::vector<std::int64_t> totals(own.size());
  for (std::size_t i = 0; i <= gate.inputs.size(); ++i) {
    context.poll();
    const bool leak = i == gate.inputs.size();
    const Contribution& input = leak ? gate.leak : *gate.inputs[i];
    const auto amounts = static_cast<int>(input.amounts.size());
    for (std::size_t d = 0; d < own.size(); ++d) {
      const int state = leak ? 0 : columns[factor.scope[i]][d];
      const std::int64_t amount =
          input.is_mapping()
              ? input.amount_of_state[state]
              : input.amounts[draw_from(&input.probabilities[state * amounts], amounts, random)];
      totals[d] = gate.combine == Combine::Sum ? totals[d] + amount : std::max(totals[d], amount);
    }
  }
  const int states = structure.states(variable);
  const engine::Output output(gate, states);
  for (std::size_t d = 0; d < own.size(); ++d) {
    const int row = output.row(totals[d]);
    own[d] = output.is_function()
                 ? output.state(row)
                 : draw_from(&gate.output_table[output.position(row, 0)], states, random);
  }
}

}  // namespace

std::vector<std::int32_t> sample(const Model& model, std::size_t count, std::uint64_t seed,
                                 const Evidence& evidence, const QueryOptions& options) {
  engine::Query query(engine::best_form(model), options);
  return engine::sample(query, evidence, count, seed);
}

std::vector<std::int32_t> engine::sample(Query& query, const Evidence& evidence, std::size_t count,
                                         std::uint64_t seed) {
  const Structure& structure = query.structure;
  const std::vector<int> targets = query.targets();
  query.check_variables(targets);
  Request request = query.request(Goal::Sample, evidence, {});
  std::vector<char> drawn(request.roles.size(), 1);
  std::vector<char> wanted = drawn;
  if (structure.bayesian) {
    drawn = structure.relevant_factors(request.roles, {});
    wanted = structure.relevant_factors(request.roles, targets);
  }
  const auto columns_wanted = static_cast<std::size_t>(std::ranges::count(wanted, 1));
  const auto columns_held = static_cast<double>(columns_wanted + std::ranges::count(drawn, 1) + 8);
  constexpr auto kMostDraws = std::numeric_limits<std::int32_t>::max();
  if (count > kMostDraws) {
    throw TooLarge("at most " + std::to_string(kMostDraws) + " samples can be drawn at once",
                   static_cast<double>(count), kMostDraws);
  }
  // The draws are not among the query's tables, but they must fit in the machine.
  const Budget machine(0);
  if (const double need = columns_held * static_cast<double>(count) * sizeof(std::int32_t);
      !machine.allows(need)) {
    machine.refuse("drawing " + std::to_string(count) + " samples", need, {});
  }

  // The plan draws the targets above the evidence, and the parents of what is drawn forwards.
  std::vector<char> forwards(drawn.size());
  std::vector<char> needed(drawn.size());
  for (const int target : targets) needed[target] = 1;
  for (int v = 0; v < std::ssize(drawn); ++v) {
    forwards[v] = static_cast<char>(wanted[v] != 0 && drawn[v] == 0);
    if (forwards[v] == 0) continue;
    for (const int variable : structure.factors[v].scope) needed[variable] = 1;
  }
  for (int v = 0; v < std::ssize(drawn); ++v) {
    if (drawn[v] != 0 && needed[v] != 0) request.targets.push_back(v);
  }
  const SingleRun run(query, choose_plans(query, request), evidence, {count, seed});

  // The targets' columns come first, and are the result.
  std::vector<std::int32_t> storage(columns_wanted * count);
  std::vector<Column> columns(wanted.size());
  std::size_t used = 0;
  for (const int target : targets)
    columns[target] = std::span(storage).subspan(count * used++, count);
  for (int v = 0; v < std::ssize(wanted); ++v) {
    if (needed[v] != 0 && columns[v].empty() && count > 0)
      columns[v] = std::span(storage).subspan(count * used++, count);
  }
  for (const VariableAxis& target : run.plan.problem->targets) {
    for (std::size_t d = 0; d < count; ++d) columns[target.variable][d] = run.state(target, d);
  }
  for (const int variable : structure.parents_first(forwards)) {
    query.context.poll();
    Random random(seed, variable + 1);
    structure.factors[variable].gate != nullptr
        ? draw_gate(structure, variable, columns, random, query.context)
        : draw_table(structure, variable, columns, random);
  }
  storage.resize(targets.size() * count);
  return storage;
}

}  // namespace tallynet
