// The three kinds of number that a plan can run on, and how each keeps within range.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "network/run/listed.hpp"
#include "support/wide.hpp"

namespace tallynet::engine {

inline Pack operator*(const Pack& a, const Pack& b) {
  Pack product;
  for (int i = 0; i < Pack::kRows; ++i) product.rows[i] = a.rows[i] * b.rows[i];
  return product;
}
inline Pack& operator+=(Pack& a, const Pack& b) {
  for (int i = 0; i < Pack::kRows; ++i) a.rows[i] += b.rows[i];
  return a;
}

constexpr double kLeastModerate = 0x1p-64;
constexpr double kMostModerate = 0x1p256;

/// The power of two that brings a table back near 1, or 0 while its largest entry is moderate.
inline int excess_exponent(double largest) {
  if ((largest >= kLeastModerate && largest <= kMostModerate) || largest == 0) return 0;
  const auto exponent =
      static_cast<int>((std::bit_cast<std::uint64_t>(largest) >> 52U) & 2047U) - 1023;
  return std::clamp(exponent - 64, -1000, 1000);
}

/// A table's numbers are its entries times 2^exponent, with one exponent for each case.
template <class Number>
struct Traits;

/// The listed kernels of a number that is one case.
template <class Number>
struct ScalarKernels {
  static void multiply(const ListedStep<Number>& step, bool maximises) {
    maximises ? multiply_listed<true>(step) : multiply_listed<false>(step);
  }
  static void differentiate(const ListedStep<Number>& step) { differentiate_listed(step); }
};

template <>
struct Traits<double> : ScalarKernels<double> {
  static constexpr int kRows = 1;
  using Exponent = double;

  static void set_all(double& entry, double value) { entry = value; }
  static void set(double& entry, int /*row*/, double value) { entry = value; }
  static double& exponent(Exponent& exponents, int /*row*/) { return exponents; }
  static Wide widen(double entry, Exponent exponent, int /*row*/) {
    return Wide(entry, static_cast<std::int64_t>(exponent));
  }
  static double share(double part, double whole, int /*row*/) { return part / whole; }
  /// Sets an entry to value * 2^exponent. Past a double's range, that raises the processor's flag.
  static void set_scaled(double& entry, int /*row*/, Wide value, Exponent exponent) {
    value.exponent += static_cast<std::int64_t>(exponent);
    const bool moderate = std::abs(value.exponent) < 1000;
    entry = moderate ? value.mantissa * power_of_two(value.exponent) : static_cast<double>(value);
  }
  static double sum_of_rows(double entry) { return entry; }
  static double product_in_row(double a, double b, int /*row*/) { return a * b; }

  /// `largest` is the table's largest entry, or 0 if that is not known. False if all are zero.
  static bool rescale(std::span<double> table, Exponent& exponent, double largest) {
    if (largest == 0) {
      for (const double entry : table) largest = std::max(largest, std::abs(entry));
    }
    const int excess = excess_exponent(largest);
    if (excess == 0) return largest != 0;
    const double factor = power_of_two(-excess);
    for (double& entry : table) entry *= factor;
    exponent += excess;
    return true;
  }
};

template <>
struct Traits<Pack> {
  static constexpr int kRows = Pack::kRows;
  using Exponent = Pack;

  static const PackKernels& kernels() { return TALLYNET_FOR_ACTIVE_ISA(pack_kernels()); }
  static void multiply(const ListedStep<Pack>& step, bool /*maximises*/) {
    kernels().multiply(step);
  }
  static void differentiate(const ListedStep<Pack>& step) { kernels().differentiate(step); }

  static void set_all(Pack& entry, double value) { std::ranges::fill(entry.rows, value); }
  static void set(Pack& entry, int row, double value) { entry.rows[row] = value; }
  static double& exponent(Exponent& exponents, int row) { return exponents.rows[row]; }
  static Wide widen(const Pack& entry, const Exponent& exponent, int row) {
    return Traits<double>::widen(entry.rows[row], exponent.rows[row], 0);
  }
  static double share(const Pack& part, const Pack& whole, int row) {
    return part.rows[row] / whole.rows[row];
  }
  static void set_scaled(Pack& entry, int row, const Wide& value, const Exponent& exponent) {
    Traits<double>::set_scaled(entry.rows[row], 0, value, exponent.rows[row]);
  }
  static double sum_of_rows(const Pack& entry) {
    const double* r = entry.rows;
    return ((r[0] + r[4]) + (r[2] + r[6])) + ((r[1] + r[5]) + (r[3] + r[7]));
  }
  static double product_in_row(const Pack& a, const Pack& b, int row) {
    return a.rows[row] * b.rows[row];
  }

  /// Entries are never negative here, so their sum can stand for the largest.
  static bool rescale(std::span<Pack> table, Exponent& exponent, double /*largest*/) {
    Pack sum;
    if (kernels().sums_within(table.data(), table.size(), kLeastModerate, kMostModerate, sum))
      return true;
    Pack factor;
    for (int row = 0; row < kRows; ++row) {
      const int excess = excess_exponent(sum.rows[row]);
      factor.rows[row] = power_of_two(-excess);
      exponent.rows[row] += excess;
    }
    for (Pack& entry : table) entry = entry * factor;
    return true;
  }
};

template <>
struct Traits<Wide> : ScalarKernels<Wide> {
  static constexpr int kRows = 1;
  using Exponent = double;  ///< Always 0: each entry has its own.

  static void set_all(Wide& entry, double value) { entry = Wide(value); }
  static void set(Wide& entry, int /*row*/, double value) { entry = Wide(value); }
  static Wide widen(const Wide& entry, Exponent /*exponent*/, int /*row*/) { return entry.tidy(); }
  static double share(const Wide& part, const Wide& whole, int /*row*/) {
    return static_cast<double>(part / whole);
  }
  static void set_scaled(Wide& entry, int /*row*/, const Wide& value, Exponent /*exponent*/) {
    entry = value.tidy();
  }
  static double sum_of_rows(const Wide& entry) { return static_cast<double>(entry); }
  static double product_in_row(const Wide& a, const Wide& b, int /*row*/) {
    return static_cast<double>(a * b);
  }
  static bool rescale(std::span<Wide> table, Exponent& /*exponent*/, double /*largest*/) {
    for (Wide& entry : table) entry = entry.tidy();
    return std::ranges::any_of(table, [](const Wide& entry) { return entry.mantissa != 0; });
  }
};

}  // namespace tallynet::engine
