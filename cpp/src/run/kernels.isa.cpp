#include "run/kernels.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <cstring>
#include <utility>

#include "run/run_kernel.hpp"

namespace tallynet::engine::TALLYNET_ISA {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kWidth = 8;
constexpr std::size_t kVectors = 4;  // With four copies, half the registers accumulate.
#elif defined(__AVX2__)
constexpr std::size_t kWidth = 4;
constexpr std::size_t kVectors = 2;
#else
constexpr std::size_t kWidth = 2;
constexpr std::size_t kVectors = 2;
#endif
constexpr std::size_t kChunk = 32;

using Vector = double __attribute__((vector_size(kWidth * sizeof(double))));

/// Whole vectors.
struct Full {
  static Vector load(const double* from) {
    Vector value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  static void store(double* to, Vector value) { std::memcpy(to, &value, sizeof value); }
};

/// The first lanes of a vector; the others read as zero and are not touched.
struct Partial {
#if defined(__AVX512F__)
  explicit Partial(std::size_t lanes) : mask((1U << lanes) - 1) {}
  Vector load(const double* from) const { return _mm512_maskz_loadu_pd(mask, from); }
  void store(double* to, Vector value) const { _mm512_mask_storeu_pd(to, mask, value); }
  __mmask8 mask;
#elif defined(__AVX2__)
  explicit Partial(std::size_t lanes)
      : mask(_mm256_cmpgt_epi64(_mm256_set1_epi64x(lanes), _mm256_setr_epi64x(0, 1, 2, 3))) {}
  Vector load(const double* from) const { return _mm256_maskload_pd(from, mask); }
  void store(double* to, Vector value) const { _mm256_maskstore_pd(to, mask, value); }
  __m256i mask;
#else
  explicit Partial(std::size_t /*lanes*/) {}
  static Vector load(const double* from) { return Vector{*from, 0}; }
  static void store(double* to, Vector value) { *to = value[0]; }
#endif
};

/// Asks for the entry that a later chunk of lanes will need. The processor follows neither many
/// rows at once nor a stream that pauses for arithmetic.
void fetch_ahead(const double* entry, std::size_t entries_ahead) {
  __builtin_prefetch(entry + entries_ahead);
}

Vector broadcast(double value) { return value - Vector{}; }

/// What a block of lanes works on: the tables themselves or their buffers.
struct Block {
  Operands at;
  bool adds;
  Vector largest;
};

/// Computes `Copies` output entries of one row over `Vectors` vectors of lanes, in registers.
template <Form Shape, bool Maximises, std::size_t Copies, std::size_t Vectors, class Lanes>
[[gnu::always_inline]] inline void compute(const Pair* pair, const Pair* end, const Copy* copies,
                                           Operands at, bool adds, Vector& largest, Lanes lanes) {
  Vector totals[Copies][Vectors] = {};
  const double* y[Copies];
  for (std::size_t c = 0; c < Copies; ++c) y[c] = at.y + copies[c].y;
  for (; pair != end; ++pair) {
    Vector x[Vectors];
    for (std::size_t v = 0; v < Vectors; ++v) x[v] = lanes.load(at.x + pair->x + v * kWidth);
    for (std::size_t c = 0; c < Copies; ++c) {
      for (std::size_t v = 0; v < Vectors; ++v) {
        const Vector factor = Shape == Form::Scaled ? broadcast(y[c][pair->y])
                                                    : lanes.load(y[c] + pair->y + v * kWidth);
        accumulate<Maximises>(totals[c][v], x[v] * factor);
      }
    }
  }
#pragma GCC unroll 4
  for (std::size_t c = 0; c < Copies; ++c) {
    double* out = at.out + copies[c].out;
    if constexpr (Shape == Form::Dotted) {
      Vector total = Full::load(out);
      for (std::size_t v = 0; v < Vectors; ++v) accumulate<Maximises>(total, totals[c][v]);
      Full::store(out, total);
    } else {
      Vector most{};
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        Vector total = totals[c][v];
        if (adds) accumulate<Maximises>(total, lanes.load(out + v * kWidth));
        lanes.store(out + v * kWidth, total);
        if (v * kWidth % 8 == 0) fetch_ahead(out + v * kWidth, 2 * kChunk);
        accumulate<true>(most, total);
      }
      accumulate<true>(largest, most);
    }
  }
}

template <Form Shape, bool Maximises, std::size_t Vectors, class Lanes>
void compute_rows(const Tile& tile, Block& block, std::size_t lane, Lanes lanes) {
  const Operands at{block.at.x + lane, block.at.y + (Shape == Form::Scaled ? 0 : lane),
                    block.at.out + (Shape == Form::Dotted ? 0 : lane)};
  const bool adds = block.adds;
  const TermView terms = tile.terms;
  const Copy* const last_copy = tile.copies + tile.copy_count;
  Vector largest = block.largest;
  const auto for_each_row = [&]<std::size_t Copies>(const Copy* copies) {
    const Pair* pair = terms.pairs;
    for (const Row* row = terms.rows; row != terms.rows + terms.count; ++row) {
      const Pair* end = terms.pairs + row->end;
      compute<Shape, Maximises, Copies, Vectors>(pair, end, copies, {at.x, at.y, at.out + row->out},
                                                 adds, largest, lanes);
      pair = end;
    }
  };
  const Copy* copy = tile.copies;
  if constexpr (!Maximises) {
    for (; last_copy - copy >= 4; copy += 4) for_each_row.template operator()<4>(copy);
    for (; last_copy - copy >= 2; copy += 2) for_each_row.template operator()<2>(copy);
  }
  for (; copy != last_copy; ++copy) for_each_row.template operator()<1>(copy);
  block.largest = largest;
}

/// Swaps rows with columns, in one round for each bit of an index.
template <std::size_t Half = 1>
[[gnu::always_inline]] inline void transpose(Vector (&square)[kWidth]) {
  if constexpr (Half < kWidth) {
    const auto interleave = [&]<std::size_t... I>(std::size_t row,
                                                  std::index_sequence<I...> /*lanes*/) {
      const Vector a = square[row];
      const Vector b = square[row + Half];
      square[row] = __builtin_shufflevector(a, b, ((I & Half) == 0 ? I : kWidth + I - Half)...);
      square[row + Half] =
          __builtin_shufflevector(a, b, ((I & Half) == 0 ? I + Half : kWidth + I)...);
    };
#pragma GCC unroll 8
    for (std::size_t row = 0; row < kWidth; ++row) {
      if ((row & Half) == 0) interleave(row, std::make_index_sequence<kWidth>());
    }
    transpose<2 * Half>(square);
  }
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

const double* pack(const Packing& packing, const double* table, std::size_t first,
                   std::size_t count, double* __restrict buffer) {
  if (packing.count == 0) return table + first;
  if (packing.lanes == nullptr) {
    for (std::size_t r = 0; r < packing.count; ++r, buffer += kChunk) {
      const double* row = table + packing.rows[r] + first;
      std::size_t i = 0;
      for (; i + kWidth <= count; i += kWidth) {
        Full::store(buffer + i, Full::load(row + i));
        fetch_ahead(row + i, 2 * kChunk);
      }
      if (i < count) Full::store(buffer + i, Partial(count - i).load(row + i));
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
          if (r < rows) Full::store(buffer + (row + r) * kChunk + lane, square[r]);
        }
      });
  for (std::size_t r = 0; r < packing.count && covered < count; ++r) {
    const double* row = table + packing.rows[r];
    double* to = buffer + r * kChunk;
    std::size_t i = covered;
    for (; i + kWidth <= count; i += kWidth) {
      Full::store(to + i, [&]<std::size_t... I>(std::index_sequence<I...> /*lanes*/) {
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
          square[r] = Full::load(buffer + (row + (r < rows ? r : 0)) * kChunk + lane);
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

template <bool Maximises>
double across_lanes(Vector values) {
  double lanes[kWidth];
  Full::store(lanes, values);
  for (std::size_t half = kWidth / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) accumulate<Maximises>(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

template <Form Shape, bool Maximises>
double run_tile(const Tile& tile, Operands at, std::size_t first, std::size_t end, bool adds,
                double* scratch) {
  double* const x_buffer = scratch;
  double* const y_buffer = x_buffer + tile.x.count * kChunk;
  double* const out_buffer = y_buffer + tile.y.count * kChunk;
  if constexpr (Shape == Form::Dotted) {
    for (std::size_t r = 0; r < tile.out.count; ++r) Full::store(out_buffer + r * kWidth, Vector{});
  }
  const bool buffered = tile.out.count > 0;
  Block block{at, adds && !buffered, Vector{}};
  for (; first < end; first += kChunk) {
    const std::size_t count = end - first < kChunk ? end - first : kChunk;
    block.at.x = pack(tile.x, at.x, first, count, x_buffer);
    if (Shape != Form::Scaled) block.at.y = pack(tile.y, at.y, first, count, y_buffer);
    block.at.out = buffered ? out_buffer : at.out + first;
    std::size_t lane = 0;
    for (; lane + kVectors * kWidth <= count; lane += kVectors * kWidth) {
      compute_rows<Shape, Maximises, kVectors>(tile, block, lane, Full{});
    }
    if (kVectors > 2 && lane + 2 * kWidth <= count) {
      compute_rows<Shape, Maximises, 2>(tile, block, lane, Full{});
      lane += 2 * kWidth;
    }
    for (; lane + kWidth <= count; lane += kWidth) {
      compute_rows<Shape, Maximises, 1>(tile, block, lane, Full{});
    }
    if (lane < count) compute_rows<Shape, Maximises, 1>(tile, block, lane, Partial(count - lane));
    if (Shape != Form::Dotted && buffered)
      scatter<Maximises>(tile.out, out_buffer, first, count, adds, at.out);
  }
  if constexpr (Shape != Form::Dotted) return across_lanes<true>(block.largest);
  double largest = 0;
  for (std::size_t r = 0; r < tile.out.count; ++r) {
    double total = across_lanes<Maximises>(Full::load(out_buffer + r * kWidth));
    double& out = at.out[tile.out.rows[r]];
    if (adds) accumulate<Maximises>(total, out);
    out = total;
    accumulate<true>(largest, total);
  }
  return largest;
}

template <bool Maximises>
auto tile_function(Form form) {
  return form == Form::Scaled   ? &run_tile<Form::Scaled, Maximises>
         : form == Form::Paired ? &run_tile<Form::Paired, Maximises>
                                : &run_tile<Form::Dotted, Maximises>;
}

double any_tile(const Tile& tile, Operands at, std::size_t first, std::size_t end, bool adds,
                double* scratch) {
  const auto run =
      tile.maximises ? tile_function<true>(tile.form) : tile_function<false>(tile.form);
  return run(tile, at, first, end, adds, scratch);
}

void any_runs(TermView terms, const Run* runs, std::size_t count, Operands at, bool maximises) {
  (maximises ? add_runs<true, double> : add_runs<false, double>)(terms, runs, count, at.x, at.y,
                                                                 at.out);
}

constexpr Kernels kKernels{kWidth, kChunk, any_tile, any_runs};

}  // namespace

const Kernels& kernels() { return kKernels; }

}  // namespace tallynet::engine::TALLYNET_ISA
