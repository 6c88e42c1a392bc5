// The vector kernels, compiled once per instruction set. They compute out += x * y.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/isa.hpp"
#include "support/wide.hpp"

namespace tallynet::engine {

struct Pair {
  std::uint32_t x;
  std::uint32_t y;
};

/// The products of one output entry end at `end` in the list of pairs.
struct Row {
  std::uint32_t out;
  std::uint32_t end;
};

struct TermView {
  const Row* rows;
  const Pair* pairs;
  std::size_t count;  ///< Of rows.
};

/// A further output entry that is computed from the same entries of x, so that they are loaded
/// once.
struct Copy {
  std::uint32_t y;
  std::uint32_t out;
};

/// How an operand's lanes get into, or out of, a contiguous buffer.
struct Packing {
  const std::uint32_t* rows;
  std::size_t count;           ///< Of rows; 0 if the operand is used where it lies.
  const std::uint32_t* lanes;  ///< Null if contiguous.
  /// How many consecutive rows start at neighbouring entries of the table. Packing two or more
  /// such rows is a transposition.
  std::size_t adjacent_rows;
};

enum class Form : std::uint8_t {
  Scaled,  ///< Lanes in x and the output; y is one number.
  Paired,  ///< Lanes in all three.
  Dotted   ///< Lanes in x and y, summed.
};

/// A tile is a short list of products, each of which is done for a whole row of vector lanes. Where
/// an operand is packed, the terms index its buffer, in which row r starts at r * Kernels::chunk.
struct Tile {
  Form form;
  bool maximises;
  TermView terms;
  const Copy* copies;
  std::size_t copy_count;
  Packing x;
  Packing y;
  Packing out;
};

struct Operands {
  const double* x;
  const double* y;
  double* out;
};

/// A stretch along one loop: offsets, their steps, and a length.
struct Run {
  std::uint32_t x, y, out;
  std::uint32_t x_step, y_step, out_step;
  std::uint32_t length;
};

/// out (m x n) = x (m x k) times y (k x n). The output's first step is 1, as is one of each
/// input's.
struct MatrixShape {
  std::size_t m, n, k;
  std::size_t x_step_m, x_step_k;
  std::size_t y_step_k, y_step_n;
  std::size_t out_step_n;
};

/// Eigen's product, which adds to the output.
TALLYNET_DECLARE_PER_ISA(void add_matrix_product(const MatrixShape& shape, Operands at))

template <class Number>
using AddRuns = void(TermView terms, const Run* runs, std::size_t count, const Number* x,
                     const Number* y, Number* out, bool maximises);

struct Kernels {
  std::size_t width;  ///< Lanes in a vector.
  std::size_t chunk;  ///< Lanes worked on at once.
  /// Covers lanes [first, end). Overwrites the output unless `adds`, and returns the largest
  /// number it stored, or 0. `scratch` holds a chunk for each packed row.
  double (*tile)(const Tile& tile, Operands at, std::size_t first, std::size_t end, bool adds,
                 double* scratch);
  /// Adds each term along each run.
  AddRuns<double>* runs;
  AddRuns<Wide>* wide_runs;
};

TALLYNET_DECLARE_PER_ISA(const Kernels& kernels())

}  // namespace tallynet::engine
