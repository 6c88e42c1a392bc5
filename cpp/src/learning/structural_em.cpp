#include "learning/structural_em.hpp"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace tallynet::learning {
namespace {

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

}  // namespace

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
  // The graph's score is the log-likelihood of the observed cells less this charge.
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

}  // namespace tallynet::learning
