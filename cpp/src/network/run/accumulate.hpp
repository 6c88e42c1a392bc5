// The one operation in which a sum and a maximum differ.
#pragma once

namespace tallynet::engine {

/// Static, so that each instruction set keeps its own copy.
template <bool Maximises, class Number>
static inline void accumulate(Number& total, const Number& term) {
  if constexpr (Maximises) {
    total = total < term ? term : total;
  } else {
    total += term;
  }
}

}  // namespace tallynet::engine
