// Chooses the loops of a large step that become the lanes of vectors.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "network/run/kernels.hpp"
#include "network/run/loops.hpp"

namespace tallynet::engine {

struct LaneChoice {
  std::vector<int> loops;  ///< Innermost first. Empty if plain runs are faster.
  Form form = Form::Scaled;
  bool swaps = false;  ///< Whether x and y change places.
  std::size_t lanes = 1;
  std::array<bool, 3> contiguous{};  ///< In x, y and the output, after the swap.
};

/// Weighs a few natural choices by the cycles they would take.
LaneChoice choose_lanes(std::span<const Loop> loops, std::size_t vector_width);

}  // namespace tallynet::engine
