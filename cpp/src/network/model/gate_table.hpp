// A gate written out as a dense table.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "tallynet/gate.hpp"

namespace tallynet {

/// The most entries of a table that is made outside a query's memory budget: 1 GiB.
inline constexpr double kMostTableEntries = 1 << 27;

/// The greatest total that the inputs and the leak can reach together.
double greatest_total(const Gate& gate);

/// P(node | parents), with the parents' axes in order and then the node's. The gate must have
/// passed check_gate. Throws TooLarge, with the size, past `most_entries`.
std::vector<double> expand_gate(const Gate& gate, std::span<const int> parent_states, int states,
                                double most_entries = kMostTableEntries);

/// How far an entry may be from another: by a share of the larger, plus a fixed amount.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  [[nodiscard]] bool allows(double a, double b) const {
    return std::abs(a - b) <= relative * std::max(a, b) + absolute;
  }
};

/// Whether a gate gives this table, and rules out nothing that the table allows. Stops at the first
/// entry that differs.
bool gate_matches(const Gate& gate, std::span<const double> table,
                  std::span<const int> parent_states, int states, Tolerance tolerance);

}  // namespace tallynet
