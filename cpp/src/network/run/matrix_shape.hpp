// Finds a large plain matrix product among a step's loops.
#pragma once

#include <optional>
#include <vector>

#include "network/run/kernels.hpp"
#include "network/run/loops.hpp"

namespace tallynet::engine {

/// If there is one, removes its loops, and says whether x and y have changed places in the rest.
std::optional<MatrixShape> take_matrix_product(std::vector<Loop>& loops, bool& swapped);

}  // namespace tallynet::engine
