#include "network/model/gate_table.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "network/model/scope.hpp"
#include "network/model/strided.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

struct Mass {
  int total;
  double probability;
};

/// The totals that can occur. Sparse, because weights may be large and inputs certain.
using Totals = std::vector<Mass>;

class Combiner {
 public:
  Combiner(Combine combine, std::size_t outputs) : combine_(combine), position_(outputs, -1) {}

  /// Brings in an input whose parent is in `state`.
  void operator()(const Totals& before, const Contribution& input, int state, Totals& after) {
    const int last = static_cast<int>(position_.size()) - 1;
    after.clear();
    input.for_each_amount(state, [&](int amount, double chance) {
      for (const auto& [so_far, probability] : before) {
        const int total =
            std::min(combine_ == Combine::Sum ? so_far + amount : std::max(so_far, amount), last);
        if (position_[total] < 0) {
          position_[total] = static_cast<int>(after.size());
          after.push_back({total, 0});
        }
        after[position_[total]].probability += probability * chance;
      }
    });
    for (const Mass& mass : after) position_[mass.total] = -1;
  }

 private:
  Combine combine_;
  std::vector<int> position_;
};

std::size_t entries_within(double most_entries, std::span<const int> parent_states, int states) {
  double entries = states;
  for (const int size : parent_states) entries *= size;
  if (entries <= most_entries) return static_cast<std::size_t>(entries);
  double digits = std::log10(states);
  for (const int size : parent_states) digits += std::log10(size);
  const std::string size =
      std::isinf(entries) ? "1e+" + number_text(std::floor(digits)) : number_text(entries);
  throw TooLarge("a gate with " + std::to_string(parent_states.size()) + " parents needs " + size +
                     " entries as a table; the limit is " + number_text(most_entries),
                 entries, most_entries);
}

/// Calls take(row) for each row of the gate's table in order, while it returns true.
template <class Take>
bool each_row(const Gate& gate, std::span<const int> parent_states, int states, const Take& take) {
  const std::size_t parents = parent_states.size();
  const bool certain = gate.output_table.empty();
  Combiner combine(gate.combine,
                   certain ? gate.state_of_total.size() : gate.output_table.size() / states);

  // totals[i] holds the leak and the first i parents; a row recomputes only what changed.
  std::vector<Totals> totals(parents + 1);
  std::vector<int> digits(parents);
  std::vector<double> row(states);
  combine({{0, 1.0}}, gate.leak, 0, totals[0]);
  for (std::size_t changed = 0;;) {
    for (std::size_t i = changed; i < parents; ++i) {
      combine(totals[i], *gate.inputs[i], digits[i], totals[i + 1]);
    }
    std::ranges::fill(row, 0);
    for (const auto& [total, probability] : totals[parents]) {
      if (certain) {
        row[gate.state_of_total[total]] += probability;
        continue;
      }
      const double* const output = &gate.output_table[static_cast<std::size_t>(total) * states];
      for (int state = 0; state < states; ++state) row[state] += probability * output[state];
    }
    if (!take(row)) return false;
    const std::size_t wrapped = next_joint_state(digits, parent_states);
    if (wrapped == parents) return true;
    changed = parents - 1 - wrapped;
  }
}

}  // namespace

double greatest_total(const Gate& gate) {
  double greatest = gate.leak.amounts.back();
  for (const auto& input : gate.inputs) {
    const double most = input->amounts.back();
    greatest = gate.combine == Combine::Sum ? greatest + most : std::max(greatest, most);
  }
  return greatest;
}

std::vector<double> expand_gate(const Gate& gate, std::span<const int> parent_states, int states,
                                double most_entries) {
  std::vector<double> table = table_with_room(entries_within(most_entries, parent_states, states));
  each_row(gate, parent_states, states, [&](const std::vector<double>& row) {
    for (const double entry : row) table.push_back(entry);
    return true;
  });
  return table;
}

bool gate_matches(const Gate& gate, std::span<const double> table,
                  std::span<const int> parent_states, int states, Tolerance tolerance) {
  const double* given = table.data();
  return each_row(gate, parent_states, states, [&](const std::vector<double>& row) {
    return std::ranges::all_of(row, [&](double entry) {
      const double wanted = *given++;
      return tolerance.allows(entry, wanted) && (entry > 0 || wanted == 0);
    });
  });
}

}  // namespace tallynet
