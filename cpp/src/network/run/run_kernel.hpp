// The kernel for any step and any kind of number: a list of terms, each repeated along runs. Only
// for *.isa.cpp files.
#pragma once

#include <cstddef>
#include <cstdint>

#include "network/run/kernels.hpp"
#include "network/run/wide_vector.hpp"

namespace tallynet::engine::TALLYNET_ISA {

/// The sum, or the greatest, of a vector's lanes.
template <bool Maximises, class Number = double, class Values>
Number across_lanes(const Values& values) {
  Number lanes[kWidth];
  store(lanes, values);
  for (std::size_t half = kWidth / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) accumulate<Maximises>(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

template <bool Maximises, class Number>
inline void add_run(const Run& run, const Number* __restrict x, const Number* __restrict y,
                    Number* __restrict out) {
  const std::size_t length = run.length;
  const std::size_t x_step = run.x_step;
  const std::size_t y_step = run.y_step;
  const std::size_t in_vectors = (x_step | y_step | run.out_step) <= 1 ? length : 0;
  const auto products = [&](std::size_t at) {
    return (x_step == 1 ? load(x + at) : broadcast(*x)) *
           (y_step == 1 ? load(y + at) : broadcast(*y));
  };
  std::size_t i = 0;
  if (run.out_step == 0) {
    Number total{};
    if (in_vectors >= 2 * kWidth) {
      decltype(load(x)) parts[2]{};  // So that one addition need not wait for the last.
      for (; i + 2 * kWidth <= length; i += 2 * kWidth) {
        for (std::size_t p = 0; p < 2; ++p)
          accumulate<Maximises>(parts[p], products(i + p * kWidth));
      }
      accumulate<Maximises>(parts[0], parts[1]);
      total = across_lanes<Maximises, Number>(parts[0]);
    }
    for (; i < length; ++i) accumulate<Maximises>(total, x[i * x_step] * y[i * y_step]);
    return accumulate<Maximises>(*out, total);
  }
  for (; i + kWidth <= in_vectors; i += kWidth) {
    auto total = load(out + i);
    accumulate<Maximises>(total, products(i));
    store(out + i, total);
  }
  for (; i < length; ++i)
    accumulate<Maximises>(out[i * run.out_step], x[i * x_step] * y[i * y_step]);
}

template <bool Maximises, class Number>
inline void add_part(Run run, std::uint32_t first, std::uint32_t end, const Number* x,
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
inline bool add_fused(const Run* runs, const Number* x, const Number* y, Number* __restrict out) {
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
  end -= (end - first) % kWidth;
  const Number* moving[kFusedRuns];
  Number still[kFusedRuns];
  for (std::size_t r = 0; r < kFusedRuns; ++r) {
    const Run& run = runs[r];
    moving[r] = (run.x_step == 1 ? x + run.x : y + run.y) + (first - run.out);
    still[r] = run.x_step == 1 ? y[run.y] : x[run.x];
    add_part<Maximises>(run, 0, first - run.out, x, y, out);
    add_part<Maximises>(run, end - run.out, run.length, x, y, out);
  }
  for (std::size_t i = 0; i < end - first; i += kWidth) {
    auto total = load(out + first + i);
    for (std::size_t r = 0; r < kFusedRuns; ++r)
      accumulate<Maximises>(total, load(moving[r] + i) * broadcast(still[r]));
    store(out + first + i, total);
  }
  return true;
}

template <bool Maximises, class Number>
void add_runs(TermView terms, const Run* runs, std::size_t count, const Number* x, const Number* y,
              Number* out) {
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

}  // namespace tallynet::engine::TALLYNET_ISA
