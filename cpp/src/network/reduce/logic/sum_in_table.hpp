// Finds the running totals and counters that files write as tables of ones and zeros.
#pragma once

#include <memory>

#include "network/model/detect_gate.hpp"

namespace tallynet::engine {

/// The gate for a table in which the position of the node's state is a sum of one amount for each
/// parent, which may stop at the last state; or null. Every function of one parent is such a sum.
std::shared_ptr<const Gate> sum_in_table(const DenseTable& table);

}  // namespace tallynet::engine
