// Listing indices, and checking those that a caller gives.
#pragma once

#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tallynet/errors.hpp"

namespace tallynet {

/// 0, 1, ..., count - 1.
template <class Index = int>
std::vector<Index> indices_below(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Throws `Fault` unless the index is one of `count` items. `item` says what they are.
template <class Fault = ModelError>
void check_index(const char* item, int index, std::size_t count) {
  if (index >= 0 && std::cmp_less(index, count)) return;
  throw Fault("there is no " + std::string(item) + " number " + std::to_string(index));
}

/// Throws ModelError unless least <= value <= most.
inline void check_range(std::string_view name, int value, int least, int most) {
  if (value >= least && value <= most) return;
  throw ModelError(std::string(name) + " must be from " + std::to_string(least) + " to " +
                   std::to_string(most) + ", not " + std::to_string(value));
}

}  // namespace tallynet
