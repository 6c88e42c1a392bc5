// Boolean factorisations of matrices and tensors, in which any nonzero counts as a one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tallynet/control.hpp"
#include "tallynet/tensor.hpp"

namespace tallynet {

/// Indices along one mode, ascending and distinct.
using IndexSet = std::vector<std::int32_t>;
/// A rank-one Boolean tensor: every combination of one index from each mode's set.
using Block = std::vector<IndexSet>;
/// One index for each mode.
using Cell = std::vector<std::int32_t>;

/// The OR, over the cells (p, q, ...) of the core, of the blocks
/// {factors[0][p], factors[1][q], ...}. The core of a CP model is its diagonal.
struct BooleanModel {
  std::vector<std::vector<IndexSet>> factors;
  std::vector<Cell> core;
};

struct BooleanErrors {
  std::int64_t missed_ones = 0;
  std::int64_t false_ones = 0;
};

struct BooleanFit {
  BooleanModel model;  ///< Core cells that hold more ones come first.
  BooleanErrors errors;
  double description_length = 0;  ///< The bits that the model and its errors take to write down.
  double objective = 0;           ///< What the starts were compared by; the first least one won.
};

struct DenseBlock {
  Block sides;
  std::int64_t ones = 0;
};

struct WalkOptions {
  double density = 0.5;  ///< A block, and the area a merge adds, must be denser than this.
  int walks = 24;        ///< Walks around each starting one.
  int walk_length = 3;   ///< One step for each mode joins any two cells of an all-ones block.
  int min_ones = 4;      ///< Smaller blocks are left out.
  std::uint64_t seed = 0;
};

/// What the two factorisations share.
struct BooleanSearch {
  /// A row joins a component if over this share of the cells it adds are ones. One half minimises
  /// the wrong cells; less suits data in which many true cells went unobserved.
  double density = 0.5;
  double effort = 1;  ///< Multiplies the length of the local search.
  std::uint64_t seed = 0;
  /// Runs the starts numbered from `first_start`. Each depends on the seed and its number alone,
  /// so a range of starts may be shared out among machines.
  int starts = 2;
  int first_start = 0;
};

enum class BooleanMethod : std::uint8_t {
  Refined,       ///< Walk'n'Merge, then alternating updates and local search.
  WalkAndMerge,  ///< The best of Walk'n'Merge's blocks, as they are.
  Alternating,   ///< Alternating updates from random fibres.
};

struct BooleanCpOptions {
  std::optional<int> rank;  ///< The most components; by default the shortest description decides.
  BooleanMethod method = BooleanMethod::Refined;
  BooleanSearch search;
};

struct BooleanTuckerOptions {
  /// The most columns in each factor; by default the shortest description decides.
  std::optional<std::vector<int>> core_shape;
  BooleanSearch search;
};

/// The dense blocks that Walk'n'Merge (Erdős and Miettinen) finds, those with most ones first.
/// This and the calls below throw ModelError for a bad option.
std::vector<DenseBlock> walk_and_merge(const SparseTensor& tensor, const WalkOptions& options = {},
                                       const Control& control = {});

BooleanFit boolean_cp(const SparseTensor& tensor, const BooleanCpOptions& options = {},
                      const Control& control = {});

BooleanFit boolean_tucker(const SparseTensor& tensor, const BooleanTuckerOptions& options = {},
                          const Control& control = {});

/// Compares a model with a tensor, without building either densely.
BooleanErrors count_errors(const BooleanModel& model, const SparseTensor& tensor,
                           const Control& control = {});

/// The model's value, 0 or 1, at each cell. `cells` holds a row of indices for each. A model has no
/// shape, so it is 0 at any index that it does not use.
std::vector<std::uint8_t> predict(const BooleanModel& model, std::span<const std::int32_t> cells,
                                  const Control& control = {});

/// A view of a dense matrix, row by row.
struct BooleanMatrix {
  std::span<const std::uint8_t> cells;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// The matrix product in which 1 + 1 = 1, row by row.
std::vector<std::uint8_t> boolean_product(const BooleanMatrix& a, const BooleanMatrix& b,
                                          const Control& control = {});

}  // namespace tallynet
