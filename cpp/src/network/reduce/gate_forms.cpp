#include "network/reduce/gate_forms.hpp"

#include <algorithm>
#include <vector>

namespace tallynet::engine {
namespace {

/// Exact gates up to this many entries are cheaper as one table than as a leaf for each input.
constexpr double kDenseEntries = 48;
/// The paper's rule: gates of up to three parents stay dense.
constexpr int kDenseParents = 3;

/// Whether a table with one nonzero for each of its rows is better kept as a list of those.
bool is_worth_a_list(int rows, int columns) {
  constexpr int kFewestColumns = 24;
  constexpr double kFewestEntries = 1024;
  return columns >= kFewestColumns && 1.0 * rows * columns >= kFewestEntries;
}

/// One table over the parents and the node, for a gate with no noise to sum.
void write_dense(const GateShape& gate) {
  struct Cell {
    int total;
    int state;
  };
  thread_local std::vector<Cell> cells;
  cells.assign(1, {0, 0});
  const auto expand = [&](int rows, auto change) {
    std::size_t from = cells.size();
    cells.resize(from * rows);
    for (int row = rows - 1; row >= 0; --row) {
      for (std::size_t i = 0; i < from; ++i) cells[row * from + i] = change(cells[i], row);
    }
  };
  LeafWriter& writer = gate.writer;
  const auto states = writer.states(gate.factor);
  // Each expansion adds a new outermost dimension, so the leaf's dimensions are taken last to
  // first.
  for (const bool observed : {false, true}) {
    if (writer.is_observed(gate.factor) == observed) {
      expand(static_cast<int>(states.size()),
             [&](Cell cell, int row) { return Cell{cell.total, states[row]}; });
    }
    for (auto term = gate.terms.rbegin(); term != gate.terms.rend(); ++term) {
      if (writer.is_observed(term->variable) != observed) continue;
      expand(term->rows, [&, known_row = -1, amount = 0](Cell cell, int row) mutable {
        if (row != known_row) gate.for_each_amount(*term, row, [&](int a, auto...) { amount = a; });
        known_row = row;
        return Cell{gate.combine(cell.total, amount), cell.state};
      });
    }
  }
  for (const bool observed : {true, false}) {
    for (const Term& term : gate.terms) {
      if (writer.is_observed(term.variable) == observed) gate.add_rows(term);
    }
    if (writer.is_observed(gate.factor) == observed) writer.add_variable(gate.factor);
  }
  const std::span<double> entries = writer.allocate(gate.factor);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i] = gate.output.probability(gate.row(cells[i].total), cells[i].state);
  }
  writer.finish();
}

/// `axis` is -1 when only one total is allowed, so that the inputs are independent.
void write_input(const GateShape& gate, const Term& term, int axis, int group) {
  LeafWriter& writer = gate.writer;
  const Window totals = gate.tally.window(term.reach);
  const bool private_twins = term.twins != nullptr && term.twins->gates == 1;
  private_twins ? writer.add_variable(term.variable) : gate.add_rows(term);
  if (axis >= 0) writer.add_dimension({axis, totals.size, term.reach});
  const auto for_each_index = [&](int row, const auto& add) {
    gate.for_each_amount(term, row, [&](int amount, double probability, std::size_t position) {
      const int index = gate.tally.index(totals, amount);
      if (index >= 0) add(index, probability, position);
    });
  };

  if (private_twins) {  // Only this gate counts them, so its tally serves as their number.
    const std::span<Wide> entries = writer.allocate_wide(gate.factor);
    const auto prior = writer.structure.factors[term.variable].values;
    for_each_twin_count(*term.twins, prior, [&](int state, int count, const Wide& weight) {
      for_each_index(count - term.twins->counts.first,
                     [&](int index, auto...) { entries[state * totals.size + index] += weight; });
    });
    return;
  }
  // While the zeros hold, an input without noise is all ones and zeros, and never needs refilling.
  const bool has_numbers =
      !term.input->is_mapping() && !(term.exact && writer.request.flags.prunes_zeros);
  if (!has_numbers && axis >= 0 && group < 0 && gate.has_axis(term) &&
      is_worth_a_list(term.rows, totals.size)) {
    std::vector<SparseEntry> ones;
    for (int row = 0; row < term.rows; ++row)
      for_each_index(row, [&](int index, auto...) { ones.push_back({row, index}); });
    return writer.write_sparse(gate.factor, ones);
  }
  const std::span<double> entries = writer.allocate(gate.factor, group);
  for (int row = 0; row < term.rows; ++row) {
    for_each_index(row, [&](int index, double probability, std::size_t position) {
      const std::size_t entry = static_cast<std::size_t>(row) * totals.size + index;
      entries[entry] += probability;
      if (has_numbers) writer.record(term.part, position, entry);
    });
  }
  writer.finish();
}

/// A count has a state for each total, so it need not have an axis beside its tally. If at most one
/// table depends on the node, that table takes the place of the gate's output.
bool let_tally_be_the_node(const GateShape& gate, const Dimension& dimension, Window totals) {
  constexpr int kFewestStates = 16;
  LeafWriter& writer = gate.writer;
  const int node = gate.factor;
  const bool maximised = writer.problem.axes[dimension.axis].maximised;
  if (!gate.output.is_function() || !writer.has_axis(node) ||
      writer.domains.count(node) < kFewestStates || maximised != writer.is_maximised(node)) {
    return false;
  }
  const Request& request = writer.request;
  auto dependents =
      request.flags.answer == Answer::Joint ? std::ranges::count(request.targets, node) : 0;
  dependents += request.roles[node] == Role::Soft ? 1 : 0;
  const auto is_summed = [&](int v) { return writer.has_axis(v) && !writer.is_maximised(v); };
  for (const auto& [factor, position] : writer.structure.mentions(node)) {
    if (factor == node || writer.live.relevant[factor] == 0) continue;
    if (writer.live.gates[factor] != nullptr ||
        (maximised && std::ranges::any_of(writer.structure.factors[factor].scope, is_summed))) {
      return false;
    }
    ++dependents;
  }
  std::vector<int> states(totals.size);
  for (int i = 0; i < totals.size; ++i) states[i] = gate.output.state(gate.row(totals.first + i));
  const char* alive = writer.domains.alive(node);
  if (dependents > 1 || !std::ranges::all_of(states, [&](int s) { return alive[s] != 0; })) {
    return false;
  }
  writer.place_on_tally(node, dimension, states);
  return true;
}

void write_sparse_output(const GateShape& gate, Window totals) {
  LeafWriter& writer = gate.writer;
  const auto states = writer.states(gate.factor);
  std::vector<SparseEntry> ones;
  for (int index = 0; index < totals.size; ++index) {
    const int state = gate.output.state(gate.row(totals.first + index));
    const auto place = std::ranges::lower_bound(states, state);
    if (place != states.end() && *place == state)
      ones.push_back({static_cast<int>(place - states.begin()), index});
  }
  writer.write_sparse(gate.factor, ones);
  // The node's marginal cannot be read from a sparse leaf.
  writer.add_variable(gate.factor);
  writer.write_ones();
}

void write_output(const GateShape& gate, int axis, int group) {
  LeafWriter& writer = gate.writer;
  const Window totals = gate.tally.window(gate.tally.reach);
  const Dimension dimension{axis, totals.size, gate.tally.output_reach()};
  if (totals.size > 1 && group < 0 && let_tally_be_the_node(gate, dimension, totals)) return;
  writer.add_variable(gate.factor);
  if (totals.size > 1) writer.add_dimension(dimension);
  if (totals.size > 1 && group < 0 && gate.output.is_function() && writer.has_axis(gate.factor) &&
      is_worth_a_list(totals.size, writer.domains.count(gate.factor))) {
    return write_sparse_output(gate, totals);
  }
  const std::span<double> entries = writer.allocate(gate.factor, totals.size > 1 ? group : -1);
  std::size_t entry = 0;
  for (const int state : writer.states(gate.factor)) {
    for (int total = totals.first; total <= totals.last(); ++total, ++entry) {
      const int row = gate.row(total);
      entries[entry] = gate.output.probability(row, state);
      if (gate.output.is_function()) continue;
      writer.record(kOutputPart, gate.output.position(row, state), entry);
    }
  }
  writer.finish();
}

void write_tally(const GateShape& gate, bool maximised, bool grouped) {
  const bool has_output_axis = gate.tally.window(gate.tally.reach).size > 1;
  int axis = -1;
  if (gate.tally.width() > 1 && (gate.terms.size() > 1 || has_output_axis)) {
    axis = gate.writer.add_axis({.variable = gate.factor,
                                 .size = gate.tally.width(),
                                 .maximised = maximised,
                                 .is_tally = true,
                                 .tally = gate.tally});
  }
  const int group = grouped ? axis : -1;
  for (const Term& term : gate.terms) write_input(gate, term, axis, group);
  write_output(gate, axis, group);
}

}  // namespace

void write_gate(const GateShape& gate) {
  LeafWriter& writer = gate.writer;
  const Flags& flags = writer.request.flags;
  const auto node_states = writer.states(gate.factor);
  const bool is_settled = gate.terms.empty() && node_states.size() == 1 && flags.prunes_zeros;
  if (is_settled && gate.output.probability(gate.row(0), node_states[0]) == 1) return;
  int parents = 0;
  double rows = 1;
  bool exact = true;
  bool all_maximised = flags.maximises;
  bool private_twins = false;
  for (const Term& term : gate.terms) {
    rows *= term.rows;
    exact = exact && term.exact;
    private_twins = private_twins || (term.twins != nullptr && term.twins->gates == 1);
    if (!gate.has_axis(term)) continue;
    ++parents;
    all_maximised = all_maximised && writer.is_maximised(term.variable);
  }
  const int states = writer.domains.count(gate.factor);
  const int width = gate.tally.width();
  if (width == 1) return write_tally(gate, false, false);

  if (!flags.uses_tallies) {
    const bool approximate = flags.approximates && parents > kDenseParents && states == 1 &&
                             gate.tally.combine == Combine::Sum;
    return approximate ? write_rank_one(gate) : write_tally(gate, false, true);
  }
  // With a few large weights the tally is nearly as long as the dense table, and slower.
  const bool narrower_than_tally = width > kDenseEntries && rows * states <= 16.0 * width;
  if (exact && flags.prunes_zeros && !gate.needs_each_row() &&
      (rows * states <= kDenseEntries || narrower_than_tally)) {
    return write_dense(gate);
  }
  if (flags.maximises) {
    if (all_maximised && !exact && write_with_noise_in_output(gate)) return;
    return write_tally(gate, all_maximised && exact, false);
  }
  write_tally(gate, false,
              !private_twins && parents <= kDenseParents && rows * states <= kDenseEntries);
}

void write_twin_prior(LeafWriter& writer, const TwinGroup& group) {
  if (writer.variable_axes[group.leader].dimension.axis >= 0) return;
  writer.add_variable(group.leader);
  const int columns = group.axis >= 0 ? group.counts.size : 1;
  if (group.axis >= 0) writer.add_dimension({group.axis, columns});
  const std::span<Wide> entries = writer.allocate_wide(group.leader);
  const auto prior = writer.structure.factors[group.leader].values;
  for_each_twin_count(group, prior, [&](int state, int count, const Wide& weight) {
    entries[state * columns + (group.axis >= 0 ? count - group.counts.first : 0)] += weight;
  });
}

}  // namespace tallynet::engine
