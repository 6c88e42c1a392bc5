// The orders in which files list a table's entries. In the standard order the last variable varies
// fastest. pyAgrum and pgmpy have orders of their own, and GeNIe reverses some states.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tallynet/formats.hpp"

namespace tallynet::formats {

/// The axes of a node's table from the fastest to the slowest. The node's own is the last axis.
std::vector<int> fastest_first(EntryOrder order, std::size_t axes);

/// The entries of a table whose axes have these sizes, put into the standard order.
std::vector<double> in_standard_order(std::span<const double> listed, std::span<const int> sizes,
                                      std::span<const int> fastest_first);

/// Throws ModelError for a table that a file from pyAgrum could mean in two ways.
[[noreturn]] void refuse_pyagrum_order(const std::string& table);

/// One axis of an XDSL table. GeNIe's noisy-MAX lists its states from the strongest down, so a gate
/// whose states rise is written in reverse, and so is its axis in its children's tables.
struct Axis {
  int size;
  bool reversed;
};

/// Turns the declared order into the file's order, and back.
template <class Entry>
void reverse_axes(std::vector<Entry>& table, std::span<const Axis> axes) {
  std::size_t block = table.size();
  for (const auto& [size, reversed] : axes) {
    const std::size_t stride = block / size;
    for (std::size_t start = 0; reversed && start < table.size(); start += block) {
      for (int low = 0, high = size - 1; low < high; ++low, --high) {
        Entry* const first = table.data() + start + low * stride;
        std::swap_ranges(first, first + stride, table.data() + start + high * stride);
      }
    }
    block = stride;
  }
}

}  // namespace tallynet::formats
