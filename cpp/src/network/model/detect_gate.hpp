// Finds the gate behind a dense table.
#pragma once

#include "network/model/gate_table.hpp"
#include "tallynet/gate.hpp"

namespace tallynet {

/// P(node | parents), with the parents' axes in order and then the node's.
struct DenseTable {
  std::span<const double> entries;
  std::span<const int> parent_states;
  int states;
};

/// A gate that gives this table within the tolerance, and has no zero where the table has none; or
/// null. Finds noisy-MAX (so also OR, AND and MIN, noisy or not) and functions of a count, over two
/// parents or more. Takes linear time, and rejects most other tables after reading a few rows.
std::shared_ptr<const Gate> detect_gate(const DenseTable& table, Tolerance tolerance);

// Its two searches, each in a file of its own.
std::shared_ptr<const Gate> detect_max(const DenseTable& table, Tolerance tolerance);
std::shared_ptr<const Gate> detect_count(const DenseTable& table, Tolerance tolerance);

}  // namespace tallynet
