// From the table or gate that a network keeps back to the kind of node that declares it.
#pragma once

#include "tallynet/network.hpp"

namespace tallynet {

/// The reverse of `lower`. A gate that no kind of node declares comes back as a table.
Declaration lift(const Model& model, int variable);

/// The variable's table, with a gate written out in full.
Table lift_table(const Model& model, int variable);

Utility lift(const Model& model, const UtilityTable& utility);

}  // namespace tallynet
