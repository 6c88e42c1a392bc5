#include "boolean/walk_and_merge.hpp"

#include <utility>

#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace boolean {

void check_density(double density) {
  if (!(density >= 0.05 && density < 1)) {
    throw ModelError("density must be at least 0.05 and less than 1");
  }
}

std::vector<DenseBlock> find_blocks(const Ones& ones, const WalkOptions& options,
                                    Context& context) {
  FoundBlocks found = walk(ones, options, 0, context);
  Scanner scanner(ones, context);
  context.report("finding small blocks", 0, 0);
  add_small_blocks(scanner, options, found);
  add_long_fibres(scanner, options, found);
  context.report("merging blocks", 0, 0);
  std::vector<DenseBlock> blocks = merge_blocks(scanner, options.density, std::move(found.blocks));
  std::ranges::stable_sort(blocks, std::greater{}, &DenseBlock::ones);
  return blocks;
}

}  // namespace boolean

std::vector<DenseBlock> walk_and_merge(const SparseTensor& tensor, const WalkOptions& options,
                                       const Control& control) {
  boolean::check_density(options.density);
  check_range("walks", options.walks, 1, 10'000);
  check_range("walk_length", options.walk_length, 1, 100);
  if (options.min_ones < 1) throw ModelError("min_ones must be at least 1");
  Context context(control);
  const boolean::Ones ones(tensor, context);
  std::vector<DenseBlock> blocks = boolean::find_blocks(ones, options, context);
  for (auto& [sides, inside] : blocks) {
    for (int mode = 0; mode < ones.order; ++mode) {
      sides[mode] = ones.numbering[mode].indices(std::move(sides[mode]));
    }
  }
  return blocks;
}

}  // namespace tallynet
