// A finished binary decision diagram: one for each module of a circuit, in flat arrays.
#pragma once

#include <cstdint>
#include <vector>

#include "network/diagram/circuit.hpp"
#include "network/diagram/node_table.hpp"

namespace tallynet::diagram {

/// Nodes are sorted by level, and a module has a stretch of levels above those of its submodules.
/// So whatever a node depends on comes before it.
struct Bdd {
  /// Throws GaveUp.
  Bdd(Circuit circuit, Effort& effort);

  struct Level {
    int event = -1;         ///< The event that it decides on, or -1.
    int module = -1;        ///< Without an event: the module whose root it decides on.
    std::uint32_t end = 1;  ///< Its nodes start at the end of the level below.
  };
  struct Stretch {
    std::uint32_t floor = 0;  ///< The level just below the module's lowest.
    std::uint32_t top = 0;    ///< Its highest level.
    Literal root = kFalse;    ///< Never negated, except in the last module.
  };

  std::uint32_t events = 0;
  std::uint32_t depth = 0;  ///< The most levels that a module has.
  bool monotone = false;
  Array<Node> nodes{Node{}};
  std::vector<Level> levels{Level{}};
  std::vector<Stretch> modules;  ///< The last has the outputs, and the first of them as its root.
  std::vector<Literal> outputs;
};

}  // namespace tallynet::diagram
