#include "network/reduce/twins.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "network/reduce/gate_parts.hpp"
#include "support/random.hpp"

namespace tallynet::engine {
namespace {

/// A gate that counts a variable, and what each of its two states brings.
struct Counter {
  int factor;
  int off;
  int on;

  bool operator==(const Counter&) const = default;
};

/// Appends the gates that count `variable`. False if anything else depends on it, or noisily.
bool list_counters(const Structure& structure, const LiveFactors& live, int variable,
                   InputBounds& inputs, std::vector<Counter>& counters) {
  for (const auto& [factor, position] : structure.mentions(variable)) {
    if (factor == variable || live.relevant[factor] == 0 || live.nested.covers(factor, position))
      continue;
    const Gate* gate = live.gates[factor];
    if (gate == nullptr || gate->combine != Combine::Sum) return false;
    const std::span<const Bounds> bounds = inputs.by_state(*gate->inputs[position]);
    const Bounds off = bounds[0];
    const Bounds on = bounds[1];
    if (off.low != off.high || on.low != on.high || off.low == on.low) return false;
    counters.push_back({factor, off.low, on.low});
  }
  return true;
}

Window possible_counts(int members, std::span<const Counter> counters,
                       std::span<const Slack> slack) {
  std::int64_t most_on = members;
  std::int64_t most_off = members;
  for (const auto& [factor, off, on] : counters) {
    const int step = std::abs(on - off);
    most_on = std::min(most_on, (on > off ? slack[factor].up : slack[factor].down) / step);
    most_off = std::min(most_off, (on > off ? slack[factor].down : slack[factor].up) / step);
  }
  return {static_cast<int>(members - most_off), static_cast<int>(most_on + most_off - members + 1)};
}

}  // namespace

Twins find_twins(const Structure& structure, const Request& request, const LiveFactors& live,
                 const Domains& domains, std::span<const Slack> slack) {
  const auto variables = structure.variable_count();
  Twins twins;
  twins.group_of.assign(variables, -1);
  InputBounds inputs;
  std::vector<Counter> counters;
  counters.reserve(variables);
  std::vector<std::size_t> first_counter;
  const auto counters_of = [&](int group) {
    return std::span(counters).subspan(first_counter[group], twins.groups[group].gates);
  };
  std::vector<int> table(std::bit_ceil(2 * request.roles.size()), -1);

  for (int v = 0; v < variables; ++v) {
    const std::span<const double> prior = structure.factors[v].values;
    if (live.relevant[v] == 0 || request.roles[v] != Role::Free || prior.size() != 2 ||
        structure.factors[v].scope.size() != 1 || domains.count(v) != 2) {
      continue;
    }
    const std::size_t start = counters.size();
    if (!list_counters(structure, live, v, inputs, counters) || counters.size() == start) {
      counters.resize(start);
      continue;
    }
    const auto own = std::span(counters).subspan(start);
    auto hash = std::bit_cast<std::uint64_t>(prior[1]);
    for (const Counter& counter : own) {
      hash = scramble(hash + counter.factor + (static_cast<std::uint64_t>(counter.on) << 32U));
    }
    const auto matches = [&](int group) {
      return std::ranges::equal(own, counters_of(group)) &&
             std::ranges::equal(prior, structure.factors[twins.groups[group].leader].values,
                                std::equal_to());
    };
    std::size_t slot = hash & (table.size() - 1);
    while (table[slot] >= 0 && !matches(table[slot])) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] < 0) {
      table[slot] = static_cast<int>(twins.groups.size());
      twins.groups.push_back({.leader = v, .gates = static_cast<int>(own.size())});
      first_counter.push_back(start);
    } else {
      ++twins.groups[table[slot]].members;
      counters.resize(start);
    }
    twins.group_of[v] = table[slot];
  }

  for (int g = 0; g < std::ssize(twins.groups); ++g) {
    TwinGroup& group = twins.groups[g];
    if (group.members == 1) {
      twins.group_of[group.leader] = -1;
      continue;
    }
    group.counts = possible_counts(group.members, counters_of(g), slack);
    if (group.counts.size < 1) structure.contradiction(counters_of(g).front().factor);
  }
  return twins;
}

}  // namespace tallynet::engine
