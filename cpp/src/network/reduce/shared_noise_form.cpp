#include <algorithm>
#include <utility>
#include <vector>

#include "network/reduce/gate_forms.hpp"

namespace tallynet::engine {
namespace {

using Draw = std::vector<std::pair<int, double>>;  ///< Amounts with their probabilities.
using Totals = std::vector<Wide>;                  ///< The last also holds all greater totals.

Draw draw_of(const GateShape& gate, const Term& term, int row) {
  Draw draw;
  gate.for_each_amount(term, row, [&](int amount, double probability, std::size_t /*at*/) {
    draw.emplace_back(amount, probability);
  });
  return draw;
}

Totals with_draws(const GateShape& gate, Totals totals, const Draw& draw, int times) {
  const int last = static_cast<int>(totals.size()) - 1;
  for (Totals next; times > 0; --times, totals.swap(next)) {
    gate.writer.context.poll();
    next.assign(totals.size(), Wide());
    for (const auto& [amount, probability] : draw) {
      const Wide weight(probability);
      for (int t = 0; t <= last; ++t)
        next[std::min(gate.combine(t, amount), last)] += totals[t] * weight;
    }
    for (Wide& total : next) total = total.tidy();
  }
  return totals;
}

/// Calls close(j, totals after j draws of the second kind and the rest of the first) for each j in
/// [first, last]. Halving the range shares the draws: k log k of them instead of k^2.
template <class Close>
void for_each_mixture(const GateShape& gate, const std::vector<Draw>& kinds, int first, int last,
                      const Totals& totals, const Close& close) {
  if (first == last) return close(first, totals);
  const int middle = (first + last) / 2;
  for_each_mixture(gate, kinds, first, middle, with_draws(gate, totals, kinds[0], last - middle),
                   close);
  for_each_mixture(gate, kinds, middle + 1, last,
                   with_draws(gate, totals, kinds[1], middle + 1 - first), close);
}

}  // namespace

bool write_with_noise_in_output(const GateShape& gate) {
  LeafWriter& writer = gate.writer;
  std::vector<Term> parents;
  Totals known(gate.tally.high + 2);
  known[0] = Wide(1.0);
  for (const Term& term : gate.terms) {
    if (term.rows > 1) {
      parents.push_back(term);
    } else {
      known = with_draws(gate, std::move(known), draw_of(gate, term, 0), 1);
    }
  }
  // Parents without noise tally their amounts. Noisy parents must all draw their amounts from one
  // of two distributions, and the tally counts those that use the second.
  const bool exact = std::ranges::all_of(parents, &Term::exact);
  std::vector<Draw> kinds;
  std::vector<int> amounts;
  int reach = 0;
  for (Term& parent : parents) {
    for (int row = 0; row < parent.rows; ++row) {
      const Draw draw = draw_of(gate, parent, row);
      const auto kind = static_cast<int>(std::ranges::find(kinds, draw) - kinds.begin());
      if (!exact && kind == std::ssize(kinds)) kinds.push_back(draw);
      if (kinds.size() > 2) return false;
      amounts.push_back(exact ? draw.front().first : kind);
    }
    if (!exact) parent.reach = 1;
    reach += parent.reach;
  }
  if (!exact && kinds.size() < 2) return false;
  writer.problem.pinned.push_back(gate.factor);

  const Tally tally{.combine = exact ? gate.tally.combine : Combine::Sum,
                    .reach = reach,
                    .high = exact ? std::min(reach, gate.tally.high + 1) : reach,
                    .merges_low = true,
                    .merges_high = true};
  const int axis = parents.empty() ? -1
                                   : writer.add_axis({.variable = gate.factor,
                                                      .size = tally.width(),
                                                      .maximised = true,
                                                      .is_tally = true,
                                                      .tally = tally});
  auto amount = amounts.begin();
  for (const Term& parent : parents) {
    const Window window = tally.window(parent.reach);
    gate.add_rows(parent);
    writer.add_dimension({axis, window.size, parent.reach});
    const std::span<double> entries = writer.allocate(gate.factor);
    for (int row = 0; row < parent.rows; ++row) {
      entries[row * window.size + tally.index(window, *amount++)] = 1;
    }
  }

  const int width = tally.width();
  writer.add_variable(gate.factor);
  if (axis >= 0) writer.add_dimension({axis, width, tally.output_reach()});
  const std::span<Wide> entries = writer.allocate_wide(gate.factor);
  const auto states = writer.states(gate.factor);
  const auto close = [&](int index, const Totals& totals) {
    for (int t = 0; t < std::ssize(totals); ++t) {
      const int row = gate.row(t);
      gate.output.for_each_state(row, writer.domains.alive(gate.factor), [&](int state) {
        const auto place = std::ranges::lower_bound(states, state) - states.begin();
        entries[place * width + index] += totals[t] * Wide(gate.output.probability(row, state));
      });
    }
  };
  if (exact) {
    for (int t = 0; t < width; ++t) close(t, with_draws(gate, known, {{t, 1.0}}, 1));
  } else {
    for_each_mixture(gate, kinds, 0, reach, known, close);
  }
  writer.finish();
  return true;
}

}  // namespace tallynet::engine
