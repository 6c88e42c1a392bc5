#include "reduce/leaf_writer.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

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
  // The pool starts with 0, 1, 2, ..., which serves every unbroken run of states.
  problem.states.resize(most_states);
  std::iota(problem.states.begin(), problem.states.end(), 0);
  placements.resize(variables);
  for (int v = 0; v < variables; ++v) {
    const char* alive = domains.alive(v);
    placements[v].variable = v;
    Range& range = placements[v].states;
    range.count = domains.count(v);
    while (alive[range.first] == 0) ++range.first;
    if (std::all_of(alive + range.first, alive + range.first + range.count, std::identity()))
      continue;
    range.first = static_cast<int>(problem.states.size());
    for (int s = 0; s < structure.states(v); ++s) {
      if (alive[s] != 0) problem.states.push_back(s);
    }
  }
  if (request.goal == Goal::Maximum) {
    maximised_.resize(variables);
    for (const int target : request.targets) maximised_[target] = 1;
  }
}

int LeafWriter::add_axis(const Axis& axis) {
  problem.axes.push_back(axis);
  return static_cast<int>(problem.axes.size()) - 1;
}

void LeafWriter::place_on_tally(int variable, const Use& use, std::span<const int> states) {
  problem.axes[use.axis].stands_for_node = true;
  placements[variable] = {variable, use, {static_cast<int>(problem.states.size()), use.size}};
  problem.states.insert(problem.states.end(), states.begin(), states.end());
}

void LeafWriter::add_variable(int variable) {
  if (is_late(variable)) problem.late.push_back({variable, 0});
  if (!has_axis(variable)) return;
  Placement& placement = placements[variable];
  if (placement.use.axis < 0) {
    const int size = placement.states.count;
    placement.use = {
        add_axis({.variable = variable, .size = size, .maximised = is_maximised(variable)}), size};
  } else if (problem.axes[placement.use.axis].is_tally) {
    placement.leaf = static_cast<int>(problem.leaves.size());
  }
  add_use(placement.use);
}

void LeafWriter::add_use(const Use& use) {
  problem.uses.push_back(use);
  ++problem.axes[use.axis].leaves;
}

std::size_t LeafWriter::open_leaf(int factor, std::size_t entry_bytes) {
  if (problem.leaves.size() % 1024 == 1023) context.poll();
  Leaf& leaf = problem.leaves.emplace_back();
  leaf.factor = factor;
  leaf.uses = {first_use_, static_cast<int>(problem.uses.size()) - first_use_};
  leaf.late = {first_late_, static_cast<int>(problem.late.size()) - first_late_};
  first_use_ += leaf.uses.count;
  first_late_ += leaf.late.count;
  const auto uses = leaf.uses.in(problem.uses);
  const auto late = leaf.late.in(problem.late);

  auto bytes = static_cast<double>(entry_bytes);
  for (auto use = uses.rbegin(); use != uses.rend(); ++use) {
    use->stride = leaf.size;
    leaf.size *= use->size;
    bytes *= use->size;
  }
  std::size_t entries = leaf.size;
  for (auto use = late.rbegin(); use != late.rend(); ++use) {
    use->stride = entries;
    entries *= structure.states(use->variable);
    bytes *= structure.states(use->variable);
  }
  if (const double need = problem.value_bytes() + bytes; !budget.allows(need)) {
    std::vector<std::string> names;
    for (const Use& use : uses) names.push_back(structure.name(problem.axes[use.axis].variable));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    budget.refuse("holding only the query's first tables", need, std::move(names));
  }
  leaf.blocks = entries / leaf.size;
  std::ranges::sort(uses, {}, &Use::axis);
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
  if (leaf.uses.count > 0 || leaf.late.count > 0 || request.goal == Goal::Gradient) return;
  const Wide value = leaf.wide ? problem.wide_values.back() : Wide(*problem.values_of(leaf));
  if (value.mantissa == 0) structure.contradiction(leaf.factor);
  problem.constant = (problem.constant * value).tidy();
  if (leaf.borrowed == nullptr)
    leaf.wide ? problem.wide_values.pop_back() : problem.values.pop_back();
  problem.leaves.pop_back();
}

int LeafWriter::write_ones(int soft_variable) {
  std::ranges::fill(allocate(-1), 1.0);
  problem.leaves.back().soft = soft_variable;
  if (soft_variable >= 0)
    problem.leaves.back().first_soft_state = placements[soft_variable].states.first;
  return static_cast<int>(problem.leaves.size()) - 1;
}

void LeafWriter::write_table(int factor) {
  const FactorView& table = structure.factors[factor];
  // Trailing variables that keep all their states are copied as one run.
  std::size_t run = 1;
  std::size_t split = table.scope.size();
  for (; split > 0; --split) {
    const int variable = table.scope[split - 1];
    if (is_late(variable) || domains.count(variable) < structure.states(variable) ||
        states(variable).size() != static_cast<std::size_t>(domains.count(variable)) ||
        !std::ranges::is_sorted(states(variable), std::less_equal())) {
      break;
    }
    run *= structure.states(variable);
  }

  offsets_.assign(1, 0);
  for (const bool late : {true, false}) {
    std::size_t stride = table.values.size();
    for (std::size_t i = 0; i < table.scope.size(); ++i) {
      const int variable = table.scope[i];
      if (i < split) stride /= structure.states(variable);
      if (is_late(variable) != late) continue;
      add_variable(variable);
      if (i >= split) continue;
      const auto kept = states(variable);
      std::size_t from = offsets_.size();
      offsets_.resize(from * kept.size());
      while (from-- > 0) {
        const std::size_t base = offsets_[from];
        for (std::size_t k = 0; k < kept.size(); ++k) {
          offsets_[from * kept.size() + k] = base + kept[k] * stride;
        }
      }
    }
  }

  const auto is_gap = [run](std::size_t offset, std::size_t next) { return next != offset + run; };
  if (std::ranges::adjacent_find(offsets_, is_gap) == offsets_.end()) {
    open_leaf(factor, 0);
    problem.leaves.back().borrowed = table.values.data() + offsets_.front();
  } else {
    const std::span<double> entries = allocate(factor);
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      for (std::size_t j = 0; j < run; ++j) entries[i * run + j] = table.values[offsets_[i] + j];
    }
  }
  for (std::size_t i = 0; request.goal == Goal::Gradient && i < offsets_.size(); ++i)
    record(Source::kTable, offsets_[i], i * run, run);
  finish();
}

}  // namespace tallynet::engine
