// The rows that a search for arcs scores: no gaps, and a byte for each cell.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tallynet::learning {

/// Variables in increasing order.
using VariableSet = std::vector<int>;

VariableSet with(VariableSet set, int variable);
VariableSet without(VariableSet set, int variable);

struct CompleteRows {
  std::vector<int> sizes;  ///< Each variable's number of states.
  std::size_t count = 0;
  std::vector<std::vector<std::uint8_t>> columns;

  [[nodiscard]] int variables() const { return static_cast<int>(sizes.size()); }
  /// The number of joint states.
  [[nodiscard]] double cells(std::span<const int> set) const;
  /// Each row's joint state, with the last variable varying fastest.
  void find_cells(std::span<const int> set, std::vector<std::uint32_t>& cell_of_row) const;
  /// What BIC charges for a parameter.
  [[nodiscard]] double penalty() const;
};

}  // namespace tallynet::learning
