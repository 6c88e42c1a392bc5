// Orders for the variables of a diagram.
#pragma once

#include <cstdint>
#include <vector>

#include "network/diagram/circuit.hpp"

namespace tallynet::diagram {

/// None is best on all trees, and a poor one can cost a hundred times more. The first three list
/// the events as a depth-first walk meets them, and differ in which argument they take next.
enum class Order : std::uint8_t {
  SharedGatesFirst,  ///< Gates before events, and the most used first.
  FewestNewEvents,   ///< The argument with the fewest events that are not yet listed.
  EventsFirst,       ///< Events, and then the gate with the largest share already listed.
  /// Nodes move towards the gates that they belong to: FORCE, by Aloul, Markov and Sakallah (2003).
  /// It suits a plant whose redundant trains share common causes.
  NeighboursTogether
};

/// The events' nodes, from the top of the diagram down. The outputs must use every node.
std::vector<std::uint32_t> order_events(const Circuit& circuit, Order order);

}  // namespace tallynet::diagram
