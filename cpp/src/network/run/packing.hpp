// Moves a chunk of a tile's lanes between a table and a contiguous buffer. Only for *.isa.cpp
// files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "network/run/accumulate.hpp"
#include "network/run/kernels.hpp"
#include "support/vectors.hpp"

namespace tallynet::engine::TALLYNET_ISA {

using namespace tallynet::TALLYNET_ISA::vectors;

constexpr std::size_t kChunk = 32;

/// Asks for the entry that a later chunk of lanes will need. The processor follows neither many
/// rows at once nor a stream that pauses for arithmetic.
inline void fetch_ahead(const double* entry, std::size_t entries_ahead) {
  __builtin_prefetch(entry + entries_ahead);
}

/// Calls move(first row, rows, first lane, access) for squares of adjacent rows by whole vectors of
/// lanes, and returns how many lanes that covers.
template <class Move>
std::size_t for_each_square(const Packing& packing, std::size_t lanes, Move move) {
  const std::size_t adjacent = packing.adjacent_rows;
  if (2 * adjacent < kWidth || adjacent < 2) return 0;
  const std::size_t covered = lanes / kWidth * kWidth;
  for (std::size_t start = 0; start < packing.count; start += adjacent) {
    for (std::size_t lane = 0; lane < covered; lane += kWidth) {
      std::size_t r = 0;
      for (; r + kWidth <= adjacent; r += kWidth) move(start + r, kWidth, lane, Full{});
      if (r < adjacent) move(start + r, adjacent - r, lane, Partial(adjacent - r));
    }
  }
  return covered;
}

inline const double* pack(const Packing& packing, const double* table, std::size_t first,
                          std::size_t count, double* __restrict buffer) {
  if (packing.count == 0) return table + first;
  if (packing.lanes == nullptr) {
    for (std::size_t r = 0; r < packing.count; ++r, buffer += kChunk) {
      const double* row = table + packing.rows[r] + first;
      std::size_t i = 0;
      for (; i + kWidth <= count; i += kWidth) {
        store(buffer + i, load(row + i));
        fetch_ahead(row + i, 2 * kChunk);
      }
      if (i < count) store(buffer + i, Partial(count - i).load(row + i));
    }
    return buffer - packing.count * kChunk;
  }
  const std::uint32_t* lanes = packing.lanes + first;
  const std::size_t covered = for_each_square(
      packing, count, [&](std::size_t row, std::size_t rows, std::size_t lane, auto access) {
        const double* from = table + packing.rows[row];
        Vector square[kWidth];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kWidth; ++i) {
          square[i] = access.load(from + lanes[lane + i]);
          fetch_ahead(from + lanes[lane + i], 16 * kChunk);
        }
        transpose(square);
#pragma GCC unroll 8
        for (std::size_t r = 0; r < kWidth; ++r) {
          if (r < rows) store(buffer + (row + r) * kChunk + lane, square[r]);
        }
      });
  for (std::size_t r = 0; r < packing.count && covered < count; ++r) {
    const double* row = table + packing.rows[r];
    double* to = buffer + r * kChunk;
    std::size_t i = covered;
    for (; i + kWidth <= count; i += kWidth) {
      store(to + i, [&]<std::size_t... I>(std::index_sequence<I...> /*lanes*/) {
        return Vector{row[lanes[i + I]]...};
      }(std::make_index_sequence<kWidth>()));
    }
    for (; i < count; ++i) to[i] = row[lanes[i]];
  }
  return buffer;
}

template <bool Maximises>
void scatter(const Packing& packing, const double* __restrict buffer, std::size_t first,
             std::size_t count, bool adds, double* table) {
  const std::uint32_t* lanes = packing.lanes + first;
  const std::size_t covered = for_each_square(
      packing, count, [&](std::size_t row, std::size_t rows, std::size_t lane, auto access) {
        double* to = table + packing.rows[row];
        Vector square[kWidth];
#pragma GCC unroll 8
        for (std::size_t r = 0; r < kWidth; ++r)
          square[r] = load(buffer + (row + (r < rows ? r : 0)) * kChunk + lane);
        transpose(square);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kWidth; ++i) {
          if (adds) accumulate<Maximises>(square[i], access.load(to + lanes[lane + i]));
          access.store(to + lanes[lane + i], square[i]);
          fetch_ahead(to + lanes[lane + i], 16 * kChunk);
        }
      });
  for (std::size_t r = 0; r < packing.count && covered < count; ++r) {
    double* row = table + packing.rows[r];
    const double* from = buffer + r * kChunk;
    if (adds) {
      for (std::size_t i = covered; i < count; ++i) accumulate<Maximises>(row[lanes[i]], from[i]);
    } else {
#pragma GCC unroll 4
      for (std::size_t i = covered; i < count; ++i) row[lanes[i]] = from[i];
    }
  }
}

}  // namespace tallynet::engine::TALLYNET_ISA
