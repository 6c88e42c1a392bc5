// A vector of Wide numbers; compilers do not vectorise a struct of a double and an integer. Only
// for *.isa.cpp files.
#pragma once

#include <cstdint>
#include <cstring>

#include "network/run/accumulate.hpp"
#include "support/vectors.hpp"
#include "support/wide.hpp"

namespace tallynet::engine::TALLYNET_ISA {

using namespace tallynet::TALLYNET_ISA::vectors;
// The overloads below would otherwise hide those for doubles.
using engine::accumulate;
using tallynet::TALLYNET_ISA::vectors::broadcast;
using tallynet::TALLYNET_ISA::vectors::load;
using tallynet::TALLYNET_ISA::vectors::store;

using Integers = std::int64_t __attribute__((vector_size(sizeof(Vector))));

/// Its lanes are in an order of their own, which `store` undoes.
struct WideVector {
  Vector mantissa{};
  Integers exponent = Integers{} + Wide::kZeroExponent;

  [[nodiscard]] Vector on_scale(Integers scale) const {
    const Integers biased = exponent - scale + 1023;
    return mantissa * reinterpret_cast<Vector>((biased < 0 ? 0 : biased) << 52);
  }
  friend WideVector operator*(const WideVector& a, const WideVector& b) {
    return {a.mantissa * b.mantissa, a.exponent + b.exponent};
  }
};

template <bool Maximises>
void accumulate(WideVector& total, const WideVector& term) {
  const Integers scale = total.exponent < term.exponent ? term.exponent : total.exponent;
  const Vector a = total.on_scale(scale);
  const Vector b = term.on_scale(scale);
  if constexpr (Maximises) {
    total = {a < b ? term.mantissa : total.mantissa, a < b ? term.exponent : total.exponent};
  } else {
    total = {a + b, scale};
  }
}

inline WideVector broadcast(const Wide& value) {
  return {broadcast(value.mantissa), Integers{} + value.exponent};
}

inline WideVector load(const Wide* from) {
  Vector a;
  Vector b;
  std::memcpy(&a, from, sizeof a);
  std::memcpy(&b, from + kWidth / 2, sizeof b);
  interleave<1>(a, b);
  return {a, reinterpret_cast<Integers>(b)};
}

inline void store(Wide* to, const WideVector& value) {
  Vector a = value.mantissa;
  auto b = reinterpret_cast<Vector>(value.exponent);
  interleave<1>(a, b);
  std::memcpy(static_cast<void*>(to), &a, sizeof a);
  std::memcpy(static_cast<void*>(to + kWidth / 2), &b, sizeof b);
}

}  // namespace tallynet::engine::TALLYNET_ISA
