// A finished model's values at given cells, and its errors on a tensor.
#include <string>
#include <utility>

#include "boolean/block_set.hpp"
#include "tallynet/errors.hpp"
#include "tensor/cells.hpp"

namespace tallynet {

using namespace boolean;

namespace {

void check(const BooleanModel& model) {
  const std::size_t order = model.factors.size();
  if (order < 2) throw ModelError("a Boolean model has two or more factors");
  for (const Cell& cell : model.core) {
    if (cell.size() != order) throw ModelError("each core cell needs a column of each factor");
  }
  for (std::size_t mode = 0; mode < order; ++mode) {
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
class Evaluator {
 public:
  Evaluator(const BooleanModel& model, std::span<const Index> cells, Context& context)
      : order_(static_cast<int>(model.factors.size())),
        count_(cells.size() / order_),
        core_(model.core),
        cells_(cells),
        context_(context),
        factors_(order_) {
    check_count(count_);
    space_.order = order_;
    for (int mode = 0; mode < order_; ++mode) {
      IndexSet used;
      for (const IndexSet& column : model.factors[mode]) {
        used.insert(used.end(), column.begin(), column.end());
      }
      space_.numbering.emplace_back(std::move(used), count_);
      for (const IndexSet& column : model.factors[mode]) {
        factors_[mode].push_back(space_.numbering[mode].numbers(column));
      }
    }
  }

  /// The model's value at each of the cells.
  std::vector<std::uint8_t> values() {
    constexpr std::size_t kFewBlocks = 256;
    std::vector<std::uint8_t> found(count_);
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
  /// Calls visit(at, numbers) for those of a range of the cells whose indices the model uses.
  template <class Visit>
  void for_cells(std::size_t first, std::size_t last, Visit visit) const {
    Cell numbers(order_);
    for (std::size_t at = first; at < last; ++at) {
      Index least = 0;
      for (int mode = 0; mode < order_; ++mode) {
        numbers[mode] = space_.numbering[mode].number(cells_[order_ * at + mode]);
        least = std::min(least, numbers[mode]);
      }
      if (least != Numbering::kUnused) visit(static_cast<Index>(at), numbers);
    }
  }

  /// Gives each index a bit for each block that holds it.
  void test_each_cell(std::vector<std::uint8_t>& values) const {
    constexpr std::size_t kCellsPerTask = 4096;
    const std::size_t words = (core_.size() + 63) / 64;
    std::vector<std::vector<std::uint64_t>> bits(order_);
    for (int mode = 0; mode < order_; ++mode) {
      bits[mode].resize(words * space_.extent(mode));
      for (std::size_t block = 0; block < core_.size(); ++block) {
        for (const Index index : factors_[mode][core_[block][mode]]) {
          bits[mode][words * index + block / 64] |= 1ULL << (block % 64);
        }
      }
    }
    parallel_runs(values.size(), kCellsPerTask, context_, [&](std::size_t begin, std::size_t end) {
      for_cells(begin, end, [&](Index at, const Cell& numbers) {
        std::uint64_t shared = 0;
        for (std::size_t word = 0; word < words; ++word) {
          std::uint64_t all = ~0ULL;
          for (int mode = 0; mode < order_; ++mode) all &= bits[mode][words * numbers[mode] + word];
          shared |= all;
        }
        values[at] = shared != 0;
      });
    });
  }

  /// Arranges the cells in fibres, so that each block can find its own.
  void scan_each_block(std::vector<std::uint8_t>& values) {
    CellRows asked{order_, IndexSet(count_ * (order_ + 1))};
    Index* row = asked.items.data();
    bool sorted = true;
    for_cells(0, count_, [&](Index at, const Cell& numbers) {
      for (const Index number : numbers) *row++ = number;
      *row++ = at;
      const Index* added = row - (order_ + 1);
      if (sorted && added != asked.items.data()) {
        sorted =
            std::lexicographical_compare(added - (order_ + 1), added, added, added + order_ + 1);
      }
    });
    asked.items.resize(row - asked.items.data());
    const int last = order_ - 1;
    for (int mode = last; mode >= 0 && !sorted; --mode) {
      context_.poll();
      asked.sort_by(mode, space_.extent(mode));
    }
    space_.fibres.resize(order_);
    const Fibres& fibres = space_.fibres[last] = Fibres(asked, last, space_.extent(0));
    Scanner scanner(space_, context_);
    for (const Cell& columns : core_) {
      scanner.for_ones(block_at(factors_, columns), last, [&](Index at) { values[at] = 1; });
    }
    // A search finds only the first of equal cells.
    for (Index fibre = 0; fibre < fibres.count(); ++fibre) {
      const auto entries = fibres[fibre];
      for (std::size_t at = 1; at < entries.size(); ++at) {
        const auto [index, one] = entries[at - 1];
        if (entries[at].index == index) values[entries[at].one] = values[one];
      }
    }
  }

  int order_;
  std::size_t count_;
  const std::vector<Cell>& core_;
  std::span<const Index> cells_;
  Context& context_;
  Factors factors_;
  Ones space_;  ///< Has no ones, and only the fibres that a scan needs.
};

}  // namespace

BooleanErrors count_errors(const BooleanModel& model, const SparseTensor& tensor,
                           const Control& control) {
  check(model);
  if (std::ssize(model.factors) != tensor.order()) {
    throw ModelError("the model has " + std::to_string(model.factors.size()) +
                     " modes, the tensor " + std::to_string(tensor.order()));
  }
  for (int mode = 0; mode < tensor.order(); ++mode) {
    for (const IndexSet& column : model.factors[mode]) {
      if (!column.empty() && column.back() >= tensor.shape()[mode]) {
        throw ModelError("the model reaches past the tensor in mode " + std::to_string(mode));
      }
    }
  }
  Context context(control);
  Evaluator evaluator(model, tensor.indices(), context);
  const std::int64_t covered = evaluator.covered();
  const std::vector<std::uint8_t> values = evaluator.values();
  const std::int64_t hits = std::ranges::count(values, 1);
  return {std::ssize(values) - hits, covered - hits};
}

std::vector<std::uint8_t> predict(const BooleanModel& model, std::span<const std::int32_t> cells,
                                  const Control& control) {
  check(model);
  if (cells.size() % model.factors.size() != 0) {
    throw ModelError("each cell needs an index for each mode");
  }
  Context context(control);
  return Evaluator(model, cells, context).values();
}

}  // namespace tallynet
