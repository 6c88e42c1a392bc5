// The part of a circuit that one diagram covers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "network/diagram/circuit.hpp"

namespace tallynet::diagram {

struct Module {
  /// The gates from `roots` down to the nearest independent nodes, which become the events of
  /// `circuit`. `own_gate` is the module's gate, or 0 for the part above all modules. An event
  /// stands for its node negated where `signs` has a 1. `images` is working space, with a zero for
  /// each node of `whole`.
  Module(const Circuit& whole, std::span<const Literal> roots, std::uint32_t own_gate,
         std::span<const char> independent, std::span<const Literal> signs,
         std::vector<Literal>& images);

  std::vector<std::uint32_t> variables;  ///< For each event of `circuit`, its node in the whole.
  Circuit circuit{0};
};

}  // namespace tallynet::diagram
