// Finds the gate behind a dense table.
#pragma once

#include <memory>
#include <span>

#include "network/model/gate_table.hpp"
#include "tallynet/gate.hpp"

namespace tallynet {

/// A gate whose table is this one, each entry to a relative `tolerance` and zeros exactly; or null.
/// Finds noisy-MAX (so also OR, AND and MIN, noisy or not) and functions of a count, over two
/// parents or more. Takes linear time, and leaves most other tables after reading a few rows.
std::shared_ptr<const Gate> detect_gate(std::span<const double> table,
                                        std::span<const int> parent_states, int states,
                                        double tolerance);

/// P(node | parents), with the parents' axes in order and then the node's.
struct DenseTable {
  std::span<const double> entries;
  std::span<const int> parent_states;
  int states;
};

std::shared_ptr<const Gate> detect_gate(const DenseTable& table, Tolerance tolerance);
std::shared_ptr<const Gate> detect_max(const DenseTable& table, Tolerance tolerance);
std::shared_ptr<const Gate> detect_count(const DenseTable& table, Tolerance tolerance);

}  // namespace tallynet
