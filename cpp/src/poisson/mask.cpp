#include "poisson/mask.hpp"

#include <algorithm>

#include "poisson/checks.hpp"
#include "tensor/cells.hpp"

namespace tallynet::poisson {
namespace {

std::span<const MissingCells::Block> checked_blocks(const MissingCells& missing,
                                                    std::span<const std::int32_t> shape) {
  check_missing(missing, shape);
  return missing.blocks;
}

SparseTensor cells_outside(const BlockDiagram& blocks, std::span<const std::int32_t> cells,
                           std::span<const std::int32_t> shape, Context& context) {
  Array<double> kept(cells.size() / shape.size());
  for_runs(kept.size(), context, [&](std::size_t begin, std::size_t end) {
    for (auto at = begin; at < end; ++at)
      kept[at] = blocks.contains(&cells[at * shape.size()]) ? 0 : 1;
  });
  return tensor_of(cells, kept, shape, context.control());
}

}  // namespace

Mask::Mask(const MissingCells& missing, std::span<const std::int32_t> shape, Context& context)
    : blocks(checked_blocks(missing, shape), shape, context),
      cells(cells_outside(blocks, missing.cells, shape, context)) {}

SparseTensor Mask::observed(const SparseTensor& tensor, Context& context) const {
  if (empty()) return tensor;
  const std::size_t order = tensor.order();
  Array<double> kept(tensor.values().begin(), tensor.values().end());
  auto left = cells.indices();  // Both tensors are sorted, so one walk finds the common cells.
  for_runs(kept.size(), context, [&](std::size_t begin, std::size_t end) {
    for (auto at = begin; at < end; ++at) {
      const auto cell = tensor.indices().subspan(at * order, order);
      while (!left.empty() && std::ranges::lexicographical_compare(left.first(order), cell)) {
        left = left.subspan(order);
      }
      const bool listed = !left.empty() && std::ranges::equal(left.first(order), cell);
      if (listed || blocks.contains(cell.data())) kept[at] = 0;
    }
  });
  return tensor_of(tensor.indices(), kept, tensor.shape(), context.control());
}

}  // namespace tallynet::poisson
