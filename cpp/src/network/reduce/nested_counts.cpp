#include "network/reduce/nested_counts.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "network/reduce/gate_parts.hpp"

namespace tallynet::engine {
namespace {

constexpr std::size_t kFewestParents = 12;

class Nester {
 public:
  Nester(const Structure& structure, const Domains& domains, LiveFactors& live)
      : structure_(structure),
        domains_(domains),
        live_(live),
        position_(structure.variable_count(), -1) {
    const std::span<const int> scope = structure.factors[live.nested.factor].scope;
    for (int i = 0; i + 1 < std::ssize(scope); ++i) position_[scope[i]] = i;
    live.nested.covered.resize(scope.size() - 1);
  }

  /// Takes this gate's undecided parents out of the widest gate, provided that they are all still
  /// in it and bring the same amounts to both.
  void try_to_cover(int factor, std::int64_t total) {
    const Gate& gate = *live_.gates[factor];
    const std::span<const int> scope = structure_.factors[factor].scope;
    const Bounds leak = amount_bounds(gate.leak, 0);
    if (leak.low != leak.high) return;
    total -= leak.low;
    for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
      const int position = position_[scope[i]];
      const bool decided = domains_.count(scope[i]) == 1;
      if (!decided && (position < 0 || live_.nested.covered[position] != 0)) return;
      for (int s = 0; s < structure_.states(scope[i]); ++s) {
        if (domains_.alive(scope[i])[s] == 0) continue;
        const Bounds own = amount_bounds(*gate.inputs[i], s);
        const Bounds there =
            decided ? own : amount_bounds(*live_.gates[live_.nested.factor]->inputs[position], s);
        if (own.low != own.high || there.low != own.low || there.high != own.low) return;
        if (decided) total -= own.low;
      }
    }
    if (total < 0) structure_.contradiction(factor);
    for (std::size_t i = 0; i < gate.inputs.size(); ++i) {
      if (domains_.count(scope[i]) > 1) live_.nested.covered[position_[scope[i]]] = 1;
    }
    live_.nested.amount += total;
  }

 private:
  const Structure& structure_;
  const Domains& domains_;
  LiveFactors& live_;
  std::vector<int> position_;  ///< By variable, among the widest gate's parents.
};

}  // namespace

void find_nested_counts(const Structure& structure, const Domains& domains,
                        std::span<const Slack> slack, LiveFactors& live) {
  const auto sums = [&](int f) {
    return live.relevant[f] != 0 && live.gates[f] != nullptr &&
           live.gates[f]->combine == Combine::Sum;
  };
  std::size_t widest = kFewestParents - 1;
  for (int f = 0; f < std::ssize(live.gates); ++f) {
    if (!sums(f) || live.gates[f]->inputs.size() <= widest) continue;
    widest = live.gates[f]->inputs.size();
    live.nested.factor = f;
  }
  if (live.nested.factor < 0) return;

  std::vector<std::pair<std::ptrdiff_t, int>> candidates;
  for (int f = 0; f < std::ssize(live.gates); ++f) {
    if (f == live.nested.factor || !sums(f) || slack[f].only_total < 0) continue;
    const auto undecided = std::ranges::count_if(structure.factors[f].scope,
                                                 [&](int v) { return domains.count(v) > 1; });
    if (undecided > 0) candidates.emplace_back(undecided, f);
  }
  std::ranges::sort(candidates, std::greater());
  Nester nester(structure, domains, live);
  for (const auto& [undecided, factor] : candidates)
    nester.try_to_cover(factor, slack[factor].only_total);
}

}  // namespace tallynet::engine
