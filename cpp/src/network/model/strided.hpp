// Reading a dense table in another order than its own.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tallynet {

struct Stride {
  std::size_t states;
  std::size_t step;  ///< How far the next state lies in the table; 0 if the table lacks the axis.
};

/// Where each joint state of some axes lies in a table, the last axis fastest. The offsets are the
/// sums outer[i] + inner[j], in that order, so two short lists and a loop without branches cover a
/// large table. Axes of the same sizes give lists of the same lengths.
struct Places {
  explicit Places(std::span<const Stride> axes);

  std::vector<std::size_t> outer, inner;
};

/// The entries at those places.
std::vector<double> gather(const double* table, std::span<const Stride> axes);

/// An empty table that can grow to this size. A large one asks for huge pages, since faulting in
/// small ones takes longer than any arithmetic on them.
std::vector<double> table_with_room(std::size_t entries);

/// Appends zeros and returns the first. Growing a block at a time keeps the zeros in the cache
/// until they are overwritten.
inline double* grow(std::vector<double>& table, std::size_t entries) {
  table.resize(table.size() + entries);
  return &table[table.size() - entries];
}

}  // namespace tallynet
