#include "network/reduce/leaf_writer.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "network/reduce/sources.hpp"

namespace tallynet::engine {

LeafWriter::LeafWriter(const Structure& model, const Request& asked, const LiveFactors& factors,
                       const Domains& live_states, const Budget& memory, Context& call,
                       Problem& result)
    : structure(model),
      request(asked),
      live(factors),
      domains(live_states),
      budget(memory),
      context(call),
      problem(result) {
  const auto variables = structure.variable_count();
  int most_states = 0;
  for (int v = 0; v < variables; ++v) most_states = std::max(most_states, structure.states(v));
  // The pool starts with 0, 1, 2, ..., so a variable whose live states are consecutive adds
  // nothing.
  problem.states.resize(most_states);
  std::iota(problem.states.begin(), problem.states.end(), 0);
  variable_axes.resize(variables);
  for (int v = 0; v < variables; ++v) {
    const char* alive = domains.alive(v);
    variable_axes[v].variable = v;
    Range& range = variable_axes[v].states;
    range.count = domains.count(v);
    while (alive[range.first] == 0) ++range.first;
    if (std::all_of(alive + range.first, alive + range.first + range.count, std::identity()))
      continue;
    range.first = static_cast<int>(problem.states.size());
    for (int s = 0; s < structure.states(v); ++s) {
      if (alive[s] != 0) problem.states.push_back(s);
    }
  }
  if (request.flags.maximises) {
    maximised_.resize(variables);
    for (const int target : request.targets) maximised_[target] = 1;
  }
}

int LeafWriter::add_axis(const Axis& axis) {
  problem.axes.push_back(axis);
  return static_cast<int>(problem.axes.size()) - 1;
}

void LeafWriter::place_on_tally(int variable, const Dimension& dimension,
                                std::span<const int> states) {
  problem.axes[dimension.axis].stands_for_node = true;
  variable_axes[variable] = {
      variable, dimension, {static_cast<int>(problem.states.size()), dimension.size}};
  problem.states.insert(problem.states.end(), states.begin(), states.end());
}

void LeafWriter::add_variable(int variable) {
  if (is_observed(variable)) problem.observed.push_back({variable, 0});
  if (!has_axis(variable)) return;
  VariableAxis& own_axis = variable_axes[variable];
  if (own_axis.dimension.axis < 0) {
    const int size = own_axis.states.count;
    own_axis.dimension = {
        add_axis({.variable = variable, .size = size, .maximised = is_maximised(variable)}), size};
  } else if (problem.axes[own_axis.dimension.axis].is_tally) {
    own_axis.leaf = static_cast<int>(problem.leaves.size());
  }
  add_dimension(own_axis.dimension);
}

void LeafWriter::add_dimension(const Dimension& dimension) {
  problem.dimensions.push_back(dimension);
  ++problem.axes[dimension.axis].leaves;
}

std::size_t LeafWriter::open_leaf(int factor, std::size_t entry_bytes) {
  if (problem.leaves.size() % 1024 == 1023) context.poll();
  Leaf& leaf = problem.leaves.emplace_back();
  leaf.factor = factor;
  leaf.dimensions = {first_dimension_,
                     static_cast<int>(problem.dimensions.size()) - first_dimension_};
  leaf.observed = {first_observed_, static_cast<int>(problem.observed.size()) - first_observed_};
  first_dimension_ += leaf.dimensions.count;
  first_observed_ += leaf.observed.count;
  const auto dimensions = leaf.dimensions.in(problem.dimensions);
  const auto observed = leaf.observed.in(problem.observed);

  auto bytes = static_cast<double>(entry_bytes);
  for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
    dimension->stride = leaf.size;
    leaf.size *= dimension->size;
    bytes *= dimension->size;
  }
  std::size_t entries = leaf.size;
  for (auto dimension = observed.rbegin(); dimension != observed.rend(); ++dimension) {
    dimension->stride = entries;
    entries *= structure.states(dimension->variable);
    bytes *= structure.states(dimension->variable);
  }
  if (const double need = problem.value_bytes() + bytes; !budget.allows(need)) {
    std::vector<std::string> names;
    for (const Dimension& dimension : dimensions)
      names.push_back(structure.name(problem.axes[dimension.axis].variable));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    budget.refuse("holding only the query's first tables", need, std::move(names));
  }
  leaf.blocks = entries / leaf.size;
  std::ranges::sort(dimensions, {}, &Dimension::axis);
  return entries;
}

std::span<double> LeafWriter::allocate(int factor, int group) {
  const std::size_t entries = open_leaf(factor, sizeof(double));
  problem.leaves.back().group = group;
  problem.leaves.back().values = problem.values.size();
  problem.values.resize(problem.values.size() + entries);
  return std::span(problem.values).last(entries);
}

std::span<Wide> LeafWriter::allocate_wide(int factor) {
  const std::size_t entries = open_leaf(factor, sizeof(Wide));
  problem.leaves.back().wide = true;
  problem.leaves.back().values = problem.wide_values.size();
  problem.wide_values.resize(problem.wide_values.size() + entries);
  return std::span(problem.wide_values).last(entries);
}

void LeafWriter::finish() {
  const Leaf& leaf = problem.leaves.back();
  if (leaf.dimensions.count > 0 || leaf.observed.count > 0 || !request.flags.prunes_zeros) return;
  const Wide value = problem.first_value(leaf);
  if (value.mantissa == 0) structure.contradiction(leaf.factor);
  problem.constant = (problem.constant * value).tidy();
  problem.scalars.push_back(leaf);
  problem.leaves.pop_back();
}

int LeafWriter::write_ones(int soft_variable) {
  std::ranges::fill(allocate(-1), 1.0);
  problem.leaves.back().soft = soft_variable;
  if (soft_variable >= 0)
    problem.leaves.back().first_soft_state = variable_axes[soft_variable].states.first;
  return static_cast<int>(problem.leaves.size()) - 1;
}

void LeafWriter::write_sparse(int factor, std::span<const SparseEntry> ones) {
  if (ones.empty()) structure.contradiction(factor);
  open_leaf(factor, 0);
  problem.leaves.back().ones = {static_cast<int>(problem.ones.size()),
                                static_cast<int>(ones.size())};
  problem.ones.insert(problem.ones.end(), ones.begin(), ones.end());
}

void LeafWriter::write_table(int factor) {
  const FactorView& table = structure.factors[factor];
  // Trailing variables that keep all their states are copied as one run.
  std::size_t run = 1;
  std::size_t split = table.scope.size();
  for (; split > 0; --split) {
    const int variable = table.scope[split - 1];
    if (is_observed(variable) || domains.count(variable) < structure.states(variable) ||
        states(variable).size() != static_cast<std::size_t>(domains.count(variable)) ||
        !std::ranges::is_sorted(states(variable), std::less_equal())) {
      break;
    }
    run *= structure.states(variable);
  }

  const auto first_kept = static_cast<int>(problem.kept_states.size());
  for (const bool observed : {true, false}) {
    std::size_t stride = table.values.size();
    for (std::size_t i = 0; i < table.scope.size(); ++i) {
      const int variable = table.scope[i];
      if (i < split) stride /= structure.states(variable);
      if (is_observed(variable) != observed) continue;
      add_variable(variable);
      if (i < split) problem.kept_states.push_back({variable_axes[variable].states, stride});
    }
  }
  const Range kept{first_kept, static_cast<int>(split)};
  list_offsets(problem, kept.in(problem.kept_states), offsets_);

  const auto is_gap = [run](std::size_t offset, std::size_t next) { return next != offset + run; };
  if (std::ranges::adjacent_find(offsets_, is_gap) == offsets_.end()) {
    problem.kept_states.resize(first_kept);
    open_leaf(factor, 0);
    problem.leaves.back().borrowed = table.values.data() + offsets_.front();
  } else {
    const std::span<double> entries = allocate(factor);
    problem.table_sources.push_back({factor, kept, run, problem.leaves.back().values});
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      for (std::size_t j = 0; j < run; ++j) entries[i * run + j] = table.values[offsets_[i] + j];
    }
  }
  problem.leaves.back().has_sources = true;
  finish();
}

}  // namespace tallynet::engine
