#include "network/reduce/sources.hpp"

#include <algorithm>

#include "network/model/parameter_layout.hpp"

namespace tallynet::engine {
namespace {

/// Calls visit(entry of the problem's values, position in the model's table) for a whole copy.
template <class Visit>
void for_each_entry(const Problem& problem, const TableSource& source, Visit visit) {
  thread_local std::vector<std::size_t> offsets;
  list_offsets(problem, source.kept.in(problem.kept_states), offsets);
  std::size_t entry = source.entry;
  for (const std::size_t offset : offsets) {
    for (std::size_t i = 0; i < source.run; ++i) visit(entry++, offset + i);
  }
}

}  // namespace

void list_offsets(const Problem& problem, std::span<const KeptStates> kept,
                  std::vector<std::size_t>& offsets) {
  offsets.assign(1, 0);
  for (const auto& [range, stride] : kept) {
    const auto states = range.in(problem.states);
    std::size_t from = offsets.size();
    offsets.resize(from * states.size());
    while (from-- > 0) {
      const std::size_t base = offsets[from];
      for (std::size_t k = 0; k < states.size(); ++k)
        offsets[from * states.size() + k] = base + states[k] * stride;
    }
  }
}

bool refill(Problem& problem, const Structure& structure, std::uint64_t since) {
  const auto changed = [&](int factor) { return structure.has_changed(factor, since); };
  if (problem.flags.repeatable) return false;
  if (problem.flags.prunes_zeros && !structure.zeros_hold(since)) return false;
  if (std::ranges::any_of(problem.pinned, changed)) return false;

  for (const TableSource& source : problem.table_sources) {
    if (!changed(source.factor)) continue;
    const double* table = structure.factors[source.factor].values.data();
    for_each_entry(problem, source,
                   [&](std::size_t entry, std::size_t at) { problem.values[entry] = table[at]; });
  }
  // Several of a gate's numbers can add up in one entry.
  for (const GateSource& source : problem.gate_sources) {
    if (changed(source.factor)) problem.values[source.entry] = 0;
  }
  for (const auto& [factor, part, position, entry] : problem.gate_sources) {
    if (changed(factor))
      problem.values[entry] += entries_of(*structure.factors[factor].gate, part)[position];
  }
  if (std::ranges::any_of(problem.scalars, changed, &Leaf::factor)) {
    problem.constant = Wide(1.0);
    for (const Leaf& scalar : problem.scalars)
      problem.constant = (problem.constant * problem.first_value(scalar)).tidy();
  }
  return true;
}

void add_to_sources(const Problem& problem, const double* derivatives,
                    std::span<FactorGradient> factors) {
  for (const TableSource& source : problem.table_sources) {
    double* table = factors[source.factor].values.data();
    for_each_entry(problem, source,
                   [&](std::size_t entry, std::size_t at) { table[at] += derivatives[entry]; });
  }
  for (const auto& [factor, part, position, entry] : problem.gate_sources)
    derivatives_of(factors[factor], part)[position] += derivatives[entry];
}

}  // namespace tallynet::engine
