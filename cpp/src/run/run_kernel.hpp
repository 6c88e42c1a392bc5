// The kernel for any step and any kind of number: a list of terms, each repeated along runs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "run/kernels.hpp"

namespace tallynet::engine {

// These are static so that each instruction set keeps its own copy.

template <bool Maximises, class Number>
static inline void accumulate(Number& total, const Number& term) {
  if constexpr (Maximises) {
    total = total < term ? term : total;
  } else {
    total += term;
  }
}

template <bool Maximises, class Number>
static inline void add_run(const Run& run, const Number* __restrict x, const Number* __restrict y,
                           Number* __restrict out) {
  const std::size_t length = run.length;
  if (run.out_step == 0) {
    // Several partial sums, so that the compiler may use vectors without reordering any.
    constexpr std::size_t kParts = 16;
    Number total{};
    std::size_t i = 0;
    if (length >= 2 * kParts && run.x_step == 1 && run.y_step == 1) {
      Number parts[kParts]{};
      for (; i + kParts <= length; i += kParts) {
        for (std::size_t p = 0; p < kParts; ++p)
          accumulate<Maximises>(parts[p], x[i + p] * y[i + p]);
      }
      for (const Number& part : parts) accumulate<Maximises>(total, part);
    }
    for (; i < length; ++i) accumulate<Maximises>(total, x[i * run.x_step] * y[i * run.y_step]);
    accumulate<Maximises>(*out, total);
  } else if (run.out_step == 1 && run.x_step + run.y_step == 1) {
    const Number* __restrict moving = run.x_step == 1 ? x : y;
    const Number still = run.x_step == 1 ? *y : *x;
    for (std::size_t i = 0; i < length; ++i) accumulate<Maximises>(out[i], moving[i] * still);
  } else {
    for (std::size_t i = 0; i < length; ++i) {
      accumulate<Maximises>(out[i * run.out_step], x[i * run.x_step] * y[i * run.y_step]);
    }
  }
}

template <bool Maximises, class Number>
static inline void add_part(Run run, std::uint32_t first, std::uint32_t end, const Number* x,
                            const Number* y, Number* out) {
  if (first >= end) return;
  run.length = end - first;
  add_run<Maximises>(run, x + run.x + first * run.x_step, y + run.y + first * run.y_step,
                     out + run.out + first * run.out_step);
}

constexpr std::size_t kFusedRuns = 10;

/// Neighbouring runs of a long convolution add to nearly the same entries. Where they overlap, this
/// reads and writes the output once for all of them. False if they are not of that kind.
template <bool Maximises, class Number>
static inline bool add_fused(const Run* runs, const Number* x, const Number* y,
                             Number* __restrict out) {
  constexpr std::uint32_t kLeastOverlap = 64;
  std::uint32_t first = 0;
  std::uint32_t end = ~first;
  for (const Run* run = runs; run != runs + kFusedRuns; ++run) {
    if (run->length < kLeastOverlap || run->out_step != 1 || run->x_step + run->y_step != 1)
      return false;
    first = run->out > first ? run->out : first;
    end = run->out + run->length < end ? run->out + run->length : end;
  }
  if (first + kLeastOverlap > end) return false;
  const Number* moving[kFusedRuns];
  Number still[kFusedRuns];
  for (std::size_t r = 0; r < kFusedRuns; ++r) {
    const Run& run = runs[r];
    moving[r] = (run.x_step == 1 ? x + run.x : y + run.y) + (first - run.out);
    still[r] = run.x_step == 1 ? y[run.y] : x[run.x];
    add_part<Maximises>(run, 0, first - run.out, x, y, out);
    add_part<Maximises>(run, end - run.out, run.length, x, y, out);
  }
  for (std::size_t i = 0; i < end - first; ++i) {
    Number total = out[first + i];
    for (std::size_t r = 0; r < kFusedRuns; ++r)
      accumulate<Maximises>(total, moving[r][i] * still[r]);
    out[first + i] = total;
  }
  return true;
}

template <bool Maximises, class Number>
static void add_runs(TermView terms, const Run* runs, std::size_t count, const Number* x,
                     const Number* y, Number* out) {
  const Pair* pair = terms.pairs;
  for (const Row* row = terms.rows; row != terms.rows + terms.count; ++row) {
    Number* const to = out + row->out;
    for (; pair != terms.pairs + row->end; ++pair) {
      for (std::size_t r = 0; r < count;) {
        if (r + kFusedRuns <= count &&
            add_fused<Maximises>(runs + r, x + pair->x, y + pair->y, to)) {
          r += kFusedRuns;
          continue;
        }
        const Run& run = runs[r++];
        add_run<Maximises>(run, x + pair->x + run.x, y + pair->y + run.y, to + run.out);
      }
    }
  }
}

}  // namespace tallynet::engine
