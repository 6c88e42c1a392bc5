#include "learning/complete_rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace tallynet::learning {

VariableSet with(VariableSet set, int variable) {
  const auto place = std::ranges::lower_bound(set, variable);
  if (place == set.end() || *place != variable) set.insert(place, variable);
  return set;
}

VariableSet without(VariableSet set, int variable) {
  std::erase(set, variable);
  return set;
}

double CompleteRows::cells(std::span<const int> set) const {
  double product = 1;
  for (const int variable : set) product *= sizes[variable];
  return product;
}

void CompleteRows::find_cells(std::span<const int> set,
                              std::vector<std::uint32_t>& cell_of_row) const {
  cell_of_row.assign(count, 0);
  for (const int variable : set) {
    const std::uint32_t size = sizes[variable];
    std::ranges::transform(cell_of_row, columns[variable], cell_of_row.begin(),
                           [size](std::uint32_t cell, auto state) { return cell * size + state; });
  }
}

double CompleteRows::penalty() const { return std::log(static_cast<double>(count)) / 2; }

}  // namespace tallynet::learning
