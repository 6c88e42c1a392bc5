#include "network/reduce/gate_shape.hpp"

#include <numeric>
#include <string>

#include "tallynet/errors.hpp"

namespace tallynet::engine {

void GateShape::add_term(Term term) {
  Bounds all;
  for (int row = 0; row < term.rows; ++row) {
    int amounts = 0;
    for_each_raw_amount(term, row, [&](int amount, double /*probability*/, std::size_t /*at*/) {
      if (step_ != 1 && all.low <= all.high) step_ = std::gcd(step_, amount - all.low);
      all.widen({amount, amount});
      ++amounts;
    });
    term.exact = term.exact && amounts == 1;
  }
  base_ = tally.combine == Combine::Sum ? base_ + all.low : std::max<std::int64_t>(base_, all.low);
  term.low = all.low;
  term.reach = all.high - all.low;
  if (term.reach > 0) terms.push_back(term);
}

void GateShape::assign(int gate_factor, const Gate& gate, Twins& twins) {
  constexpr std::int64_t kMostReach = 1 << 29;
  factor = gate_factor;
  output = Output(gate, writer.structure.states(factor));
  keeps_zeros_ = !writer.request.flags.prunes_zeros;
  tally = {.combine = gate.combine};
  const bool sums = gate.combine == Combine::Sum;
  const NestedCounts& nested = writer.live.nested;
  base_ = factor == nested.factor ? nested.amount : 0;
  step_ = sums ? 0 : 1;
  terms.clear();
  const std::span<const int> parents = writer.structure.factors[factor].scope;
  for (int i = 0; i < std::ssize(gate.inputs); ++i) {
    if (nested.covers(factor, i)) continue;
    TwinGroup* group = twins.find(parents[i]);
    if (group != nullptr && group->leader != parents[i]) continue;
    if (sums && !keeps_zeros_ &&
        writer.domains.count(parents[i]) == 1) {  // A decided parent adds a constant.
      const Bounds known = inputs_.over(*gate.inputs[i], writer.domains.alive(parents[i]));
      if (known.low == known.high) {
        base_ += known.low;
        continue;
      }
    }
    const int rows = group != nullptr ? group->counts.size : writer.domains.count(parents[i]);
    add_term({i, parents[i], gate.inputs[i].get(), group, rows});
  }
  add_term({.input = &gate.leak});
  step_ = std::max(step_, 1);

  std::int64_t reach = 0;
  int most = 0;
  if (!sums) {
    // Under Max, small amounts that all lead to the same output can count as nothing.
    const char* alive = writer.domains.alive(factor);
    while (!keeps_zeros_ && !needs_each_row() && base_ < output.last_row() &&
           output.agree(row(0), row(1), alive))
      ++base_;
  }
  for (Term& term : terms) {
    if (!sums) {
      term.reach = std::max(0, term.low + term.reach - static_cast<int>(base_));
      term.low = static_cast<int>(base_);
    }
    if (step_ != 1) term.reach /= step_;
    reach += term.reach;
    most = std::max(most, term.reach);
  }
  if (reach > kMostReach) {
    const std::string& name = writer.structure.name(factor);
    throw TooLarge("the amounts of '" + name + "' add up to over " + std::to_string(kMostReach),
                   static_cast<double>(reach), kMostReach, {name});
  }
  std::erase_if(terms, [](const Term& term) { return term.reach == 0; });
  tally.reach = static_cast<int>(reach);
  find_window(sums ? tally.reach : most);
}

void GateShape::find_window(int most) {
  const char* alive = writer.domains.alive(factor);
  const bool by_value = !needs_each_row();
  const auto agree = [&](int a, int b) {
    return row(a) == row(b) || (by_value && output.agree(row(a), row(b), alive));
  };
  const auto past_last_row =
      std::max<std::int64_t>(0, output.last_row() - base_ + step_ - 1) / step_;
  const int top = static_cast<int>(std::min<std::int64_t>(most, past_last_row));
  int high = top;
  while (high > 0 && agree(high - 1, top)) --high;
  if (high == 0) {  // The inputs no longer matter, and their noise sums to 1.
    terms.clear();
    tally = {.combine = tally.combine};
    return;
  }
  int low = 0;
  while (tally.combine == Combine::Sum && agree(0, low + 1)) ++low;
  tally.merges_low = !by_value || output.is_possible(row(low), alive);
  tally.merges_high = !by_value || output.is_possible(row(high), alive);
  tally.low = tally.merges_low ? low : low + 1;
  tally.high = tally.merges_high ? high : high - 1;
}

void GateShape::add_rows(const Term& term) const {
  if (term.twins == nullptr) {
    if (term.variable >= 0) writer.add_variable(term.variable);
    return;
  }
  if (term.twins->axis < 0) {
    term.twins->axis = writer.add_axis({.variable = term.variable, .size = term.rows});
  }
  writer.add_dimension({term.twins->axis, term.rows});
}

}  // namespace tallynet::engine
