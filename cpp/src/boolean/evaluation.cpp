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

/// A space that has the model's indices, and no ones.
Ones space_of(const BooleanModel& model, std::size_t lookups) {
  Ones space;
  for (int mode = 0; mode < 3; ++mode) {
    IndexSet used;
    for (const IndexSet& column : model.factors[mode]) {
      used.insert(used.end(), column.begin(), column.end());
    }
    space.numbering[mode] = Numbering(std::move(used), lookups);
  }
  return space;
}

/// Lays out the model's blocks, calling before_put(those so far, block) for each, and returns the
/// model's values at the cells.
template <class BeforePut>
std::vector<std::uint8_t> values_at(const BooleanModel& model, std::span<const Index> cells,
                                    Context& context, BeforePut before_put) {
  constexpr std::size_t kCellsPerTask = 4096;
  constexpr std::size_t kMostWords = 4;
  std::vector<std::uint8_t> values(cells.size() / 3);
  const Ones space = space_of(model, values.size());
  Scanner scanner(space, context);
  BlockSet blocks(scanner);
  for (const Cell& cell : model.core) {
    Block block = block_at(model.factors, cell);
    if (volume(block) == 0) continue;
    for (int mode = 0; mode < 3; ++mode) {
      block[mode] = space.numbering[mode].numbers(std::move(block[mode]));
    }
    scanner.spend(side_lengths(block));
    before_put(blocks, block);
    blocks.put(blocks.slots(), std::move(block));
  }
  // While the blocks are few, each index gets a bit for each block that holds it.
  const std::size_t words = (blocks.slots() + 63) / 64;
  std::array<std::vector<std::uint64_t>, 3> bits;
  for (int mode = 0; mode < 3 && words <= kMostWords; ++mode) {
    bits[mode].resize(words * space.extent(mode));
    for (Index slot = 0; slot < blocks.slots(); ++slot) {
      for (const Index index : blocks[slot][mode]) {
        bits[mode][words * index + slot / 64] |= 1ULL << (slot % 64);
      }
    }
  }
  const auto value_at = [&](const Cell& cell) {
    if (std::ranges::min(cell) == Numbering::kUnused) return false;
    if (words > kMostWords) return blocks.covers(cell);
    std::uint64_t shared = 0;
    for (std::size_t word = 0; word < words; ++word) {
      shared |= bits[0][words * cell[0] + word] & bits[1][words * cell[1] + word] &
                bits[2][words * cell[2] + word];
    }
    return shared != 0;
  };
  const std::size_t tasks = (values.size() + kCellsPerTask - 1) / kCellsPerTask;
  context.parallel_for(tasks, [&](std::size_t task, int /*worker*/) {
    const std::size_t end = std::min(values.size(), (task + 1) * kCellsPerTask);
    for (std::size_t at = task * kCellsPerTask; at < end; ++at) {
      Cell cell;
      for (int mode = 0; mode < 3; ++mode) {
        cell[mode] = space.numbering[mode].number(cells[3 * at + mode]);
      }
      values[at] = value_at(cell);
    }
  });
  return values;
}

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
  constexpr double kMostCells = 0x1p62;
  double cells = 0;
  std::int64_t covered = 0;
  const auto values =
      values_at(model, tensor.indices(), context, [&](BlockSet& earlier, const Block& block) {
        if (cells += volume(block); cells > kMostCells) {
          throw TooLarge("the model's blocks hold over 2^62 cells", cells, kMostCells);
        }
        covered += earlier.cells_outside(block);
      });
  const std::int64_t hits = std::ranges::count(values, 1);
  return {std::ssize(values) - hits, covered - hits};
}

std::vector<std::uint8_t> predict(const BooleanModel& model, std::span<const std::int32_t> cells,
                                  const Control& control) {
  check(model);
  if (cells.size() % 3 != 0) throw ModelError("each cell needs three indices");
  Context context(control);
  return values_at(model, cells, context, [](BlockSet& /*earlier*/, const Block& /*block*/) {});
}

}  // namespace tallynet
