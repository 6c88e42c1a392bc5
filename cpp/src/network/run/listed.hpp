// The kernels for small joins, which go through a list of their products.
#pragma once

#include <cstddef>
#include <cstdint>

#include "network/run/accumulate.hpp"
#include "support/isa.hpp"

namespace tallynet::engine {

/// One product, by its entries in the left, right and result tables. One list of them serves a join
/// and both of its backward steps.
using Product = std::uint64_t;
constexpr double kMostListedEntries = 0x1p21;

static constexpr std::size_t entry_of(Product product, int table) {
  return (product >> (21U * table)) & ((1U << 21U) - 1);
}

/// Going forward, the third table is computed from the other two. Going back, the third is the
/// result's derivative, and the children's derivatives that are not null are computed.
template <class Number>
struct ListedStep {
  const Product* first;
  const Product* end;
  Number* tables[3];
  Number* derivatives[2];
  std::size_t entries[3];
};

template <class Number>
static inline void clear(Number* table, std::size_t entries) {
  for (std::size_t i = 0; i < entries; ++i) table[i] = Number{};
}

template <bool Maximises, class Number>
static inline void multiply_listed(const ListedStep<Number>& step) {
  const Number* __restrict left = step.tables[0];
  const Number* __restrict right = step.tables[1];
  Number* __restrict result = step.tables[2];
  clear(result, step.entries[2]);
  for (const Product *p = step.first, *end = step.end; p != end; ++p) {
    accumulate<Maximises>(result[entry_of(*p, 2)], left[entry_of(*p, 0)] * right[entry_of(*p, 1)]);
  }
}

template <bool IntoLeft, bool IntoRight, class Number>
static inline void differentiate_into(const ListedStep<Number>& step) {
  const Number* __restrict left = step.tables[0];
  const Number* __restrict right = step.tables[1];
  const Number* __restrict d_result = step.tables[2];
  Number* __restrict d_left = step.derivatives[0];
  Number* __restrict d_right = step.derivatives[1];
  if constexpr (IntoLeft) clear(d_left, step.entries[0]);
  if constexpr (IntoRight) clear(d_right, step.entries[1]);
  for (const Product *p = step.first, *end = step.end; p != end; ++p) {
    const Number weight = d_result[entry_of(*p, 2)];
    if constexpr (IntoLeft) d_left[entry_of(*p, 0)] += weight * right[entry_of(*p, 1)];
    if constexpr (IntoRight) d_right[entry_of(*p, 1)] += weight * left[entry_of(*p, 0)];
  }
}

template <class Number>
static inline void differentiate_listed(const ListedStep<Number>& step) {
  if (step.derivatives[0] == nullptr) return differentiate_into<false, true>(step);
  if (step.derivatives[1] == nullptr) return differentiate_into<true, false>(step);
  differentiate_into<true, true>(step);
}

/// One double for each of eight rows of a table of cases, so that they all take each step together.
struct alignas(64) Pack {
  static constexpr int kRows = 8;
  double rows[kRows];
};

struct PackKernels {
  void (*multiply)(const ListedStep<Pack>& step);
  void (*differentiate)(const ListedStep<Pack>& step);
  /// Writes each row's sum; true if all of them lie in [low, high].
  bool (*sums_within)(const Pack* table, std::size_t entries, double low, double high, Pack& sums);
};

TALLYNET_DECLARE_PER_ISA(const PackKernels& pack_kernels())

}  // namespace tallynet::engine
