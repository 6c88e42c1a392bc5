// Reading a finished model.
#include <string>
#include <utility>

#include "boolean/block_set.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

using namespace boolean;

namespace {

void check(const BooleanModel& model) {
  for (int mode = 0; mode < 3; ++mode) {
    for (const IndexSet& column : model.factors[mode]) {
      if (!column.empty() && (column[0] < 0 || std::ranges::adjacent_find(
                                                   column, std::greater_equal{}) != column.end())) {
        throw ModelError("a factor's indices must ascend from 0 or more");
      }
    }
    for (const Cell& cell : model.core) {
      if (cell[mode] < 0 || cell[mode] >= std::ssize(model.factors[mode])) {
        throw ModelError("the core names column " + std::to_string(cell[mode]) + " of factor " +
                         std::to_string(mode) + ", which does not exist");
      }
    }
  }
}

/// A model and some cells, over the indices that the model uses.
class Reader {
 public:
  Reader(const BooleanModel& model, std::span<const Index> cells, Context& context)
      : core_(model.core), cells_(cells), context_(context) {
    check_count(cells.size() / 3);
    for (int mode = 0; mode < 3; ++mode) {
      IndexSet used;
      for (const IndexSet& column : model.factors[mode]) {
        used.insert(used.end(), column.begin(), column.end());
      }
      space_.numbering[mode] = Numbering(std::move(used), cells.size() / 3);
      for (const IndexSet& column : model.factors[mode]) {
        factors_[mode].push_back(space_.numbering[mode].numbers(column));
      }
    }
  }

  /// The model's value at each of the cells.
  std::vector<std::uint8_t> values() {
    constexpr std::size_t kFewBlocks = 256;
    std::vector<std::uint8_t> found(cells_.size() / 3);
    core_.size() <= kFewBlocks ? test_each_cell(found) : scan_each_block(found);
    return found;
  }

  /// The number of cells, anywhere, at which it is 1.
  [[nodiscard]] std::int64_t covered() const {
    constexpr double kMostCells = 0x1p62;
    Scanner scanner(space_, context_);
    BlockSet earlier(scanner);
    double bound = 0;
    std::int64_t count = 0;
    for (const Cell& columns : core_) {
      Block block = block_at(factors_, columns);
      if (volume(block) == 0) continue;
      if (bound += volume(block); bound > kMostCells) {
        throw TooLarge("the model's blocks hold over 2^62 cells", bound, kMostCells);
      }
      scanner.spend(side_lengths(block));
      count += earlier.cells_outside(block);
      earlier.put(earlier.slots(), std::move(block));
    }
    return count;
  }

 private:
  /// Calls visit(at, i, j, k) for those of a range of the cells whose indices the model uses.
  template <class Visit>
  void for_cells(std::size_t first, std::size_t last, Visit visit) const {
    for (std::size_t at = first; at < last; ++at) {
      const Index i = space_.numbering[0].number(cells_[3 * at]);
      const Index j = space_.numbering[1].number(cells_[3 * at + 1]);
      const Index k = space_.numbering[2].number(cells_[3 * at + 2]);
      if (std::min(i, std::min(j, k)) != Numbering::kUnused) visit(static_cast<Index>(at), i, j, k);
    }
  }

  /// Gives each index a bit for each block that holds it.
  void test_each_cell(std::vector<std::uint8_t>& values) const {
    constexpr std::size_t kCellsPerTask = 4096;
    const std::size_t words = (core_.size() + 63) / 64;
    std::array<std::vector<std::uint64_t>, 3> bits;
    for (int mode = 0; mode < 3; ++mode) {
      bits[mode].resize(words * space_.extent(mode));
      for (std::size_t block = 0; block < core_.size(); ++block) {
        for (const Index index : factors_[mode][core_[block][mode]]) {
          bits[mode][words * index + block / 64] |= 1ULL << (block % 64);
        }
      }
    }
    const std::size_t tasks = (values.size() + kCellsPerTask - 1) / kCellsPerTask;
    context_.parallel_for(tasks, [&](std::size_t task, int /*worker*/) {
      const std::size_t end = std::min(values.size(), (task + 1) * kCellsPerTask);
      for_cells(task * kCellsPerTask, end, [&](Index at, Index i, Index j, Index k) {
        std::uint64_t shared = 0;
        for (std::size_t word = 0; word < words; ++word) {
          shared |=
              bits[0][words * i + word] & bits[1][words * j + word] & bits[2][words * k + word];
        }
        values[at] = shared != 0;
      });
    });
  }

  /// Arranges the cells in fibres, so that each block can find its own.
  void scan_each_block(std::vector<std::uint8_t>& values) {
    std::vector<Numbered> asked;
    asked.reserve(values.size());
    for_cells(0, values.size(),
              [&](Index at, Index i, Index j, Index k) { asked.push_back({{i, j, k}, at}); });
    const bool sorted = std::ranges::is_sorted(asked, {}, &Numbered::cell);
    for (int mode = 2; mode >= 0 && !sorted; --mode) {
      context_.poll();
      asked = sorted_by(asked, mode, space_.extent(mode));
    }
    space_.fibres[2] = Fibres(asked, 2, space_.extent(0));
    Scanner scanner(space_, context_);
    for (const Cell& columns : core_) {
      scanner.for_ones(block_at(factors_, columns), 2, [&](Index at) { values[at] = 1; });
    }
    // A search finds only the first of equal cells.
    for (std::size_t at = 1; at < asked.size(); ++at) {
      if (asked[at].cell == asked[at - 1].cell) values[asked[at].one] = values[asked[at - 1].one];
    }
  }

  const std::vector<Cell>& core_;
  std::span<const Index> cells_;
  Context& context_;
  std::array<std::vector<IndexSet>, 3> factors_;
  Ones space_;  ///< Has no ones, and only the fibres that a scan needs.
};

}  // namespace

BooleanErrors count_errors(const BooleanModel& model, const SparseTensor& tensor,
                           const Control& control) {
  check(model);
  check_order(tensor);
  for (int mode = 0; mode < 3; ++mode) {
    for (const IndexSet& column : model.factors[mode]) {
      if (!column.empty() && column.back() >= tensor.shape()[mode]) {
        throw ModelError("the model reaches past the tensor in mode " + std::to_string(mode));
      }
    }
  }
  Context context(control);
  Reader reader(model, tensor.indices(), context);
  const std::int64_t covered = reader.covered();
  const std::vector<std::uint8_t> values = reader.values();
  const std::int64_t hits = std::ranges::count(values, 1);
  return {std::ssize(values) - hits, covered - hits};
}

std::vector<std::uint8_t> predict(const BooleanModel& model, std::span<const std::int32_t> cells,
                                  const Control& control) {
  check(model);
  if (cells.size() % 3 != 0) throw ModelError("each cell needs three indices");
  Context context(control);
  return Reader(model, cells, context).values();
}

}  // namespace tallynet
