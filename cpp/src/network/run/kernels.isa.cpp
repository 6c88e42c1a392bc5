#include "network/run/kernels.hpp"

#include "network/run/packing.hpp"
#include "network/run/run_kernel.hpp"

namespace tallynet::engine::TALLYNET_ISA {
namespace {

/// The vectors in a row of a tile. With four rows, half the registers accumulate.
constexpr std::size_t kVectors = kWidth == 8 ? 4 : 2;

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
      Vector total = load(out);
      for (std::size_t v = 0; v < Vectors; ++v) accumulate<Maximises>(total, totals[c][v]);
      store(out, total);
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

template <Form Shape, bool Maximises>
double run_tile(const Tile& tile, Operands at, std::size_t first, std::size_t end, bool adds,
                double* scratch) {
  double* const x_buffer = scratch;
  double* const y_buffer = x_buffer + tile.x.count * kChunk;
  double* const out_buffer = y_buffer + tile.y.count * kChunk;
  if constexpr (Shape == Form::Dotted) {
    for (std::size_t r = 0; r < tile.out.count; ++r) store(out_buffer + r * kWidth, Vector{});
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
    double total = across_lanes<Maximises>(load(out_buffer + r * kWidth));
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

/// Flattened, so that no function of Wide is compiled here under a name that others share.
template <class Number>
[[gnu::flatten]] void any_runs(TermView terms, const Run* runs, std::size_t count, const Number* x,
                               const Number* y, Number* out, bool maximises) {
  maximises ? add_runs<true>(terms, runs, count, x, y, out)
            : add_runs<false>(terms, runs, count, x, y, out);
}

constexpr Kernels kKernels{kWidth, kChunk, any_tile, any_runs<double>, any_runs<Wide>};

}  // namespace

const Kernels& kernels() { return kKernels; }

}  // namespace tallynet::engine::TALLYNET_ISA
