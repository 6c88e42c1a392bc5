// Builds the binary decision diagram of one module.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "network/diagram/node_table.hpp"
#include "network/diagram/order.hpp"

namespace tallynet::diagram {

/// Works through a circuit's gates under one variable order, and can be stopped and resumed.
/// A low edge is never negated, so a plain edge is a function that is false when no event occurs.
class Builder {
 public:
  Builder(const Circuit& circuit, Order order, Effort& effort);

  /// Builds the remaining gates. If the effort runs out it throws, and can be called again.
  void resume();
  [[nodiscard]] double operands_left() const { return static_cast<double>(operands_.size()); }

  NodeTable table;
  std::vector<std::uint32_t> events;  ///< From the top level down to level 1.
  std::vector<Literal> outputs;       ///< Filled at the end, when the table holds only their nodes.
  std::uint64_t steps = 0;            ///< The steps that it has taken; the caller counts them.
  std::vector<std::uint64_t> steps_by_gate;  ///< The steps up to the end of each finished gate.

 private:
  Literal decide(std::uint32_t level, Literal low, Literal high);
  Literal both(Literal f, Literal g);
  void collect_garbage();

  const Circuit& circuit_;
  Effort& effort_;
  std::vector<std::uint32_t> uses_left_;
  std::vector<Literal> edges_;    ///< By node, while it has uses left.
  std::deque<Literal> operands_;  ///< Of the gate in hand.
  std::uint32_t next_collection_ = 1U << 21U;
};

/// Lets a builder for each variable order work in turns, and returns the first to finish.
std::unique_ptr<Builder> build_module(const Circuit& circuit, Effort& effort);

}  // namespace tallynet::diagram
