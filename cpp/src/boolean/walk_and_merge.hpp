// The stages of Walk'n'Merge.
#pragma once

#include <vector>

#include "boolean/ones.hpp"

namespace tallynet::boolean {

struct Findings {
  std::vector<DenseBlock> blocks;
  std::vector<bool> explained;  ///< The ones that lie in those blocks.
};

/// The dense hulls of the ones that random walks with restarts visit often, and those hulls grown
/// by their dense rows. One that grows past `least_grown` ones replaces its hull and explains its
/// ones, which spares a large block thousands of walks.
Findings walk(const Ones& ones, const WalkOptions& options, std::int64_t least_grown,
              Context& context);

/// Each adds all-ones blocks, which a walk may not notice, around unexplained ones.
void add_small_blocks(Scanner& scanner, const WalkOptions& options, Findings& found);
void add_long_fibres(Scanner& scanner, const WalkOptions& options, Findings& found);

/// Replaces overlapping blocks by their hull wherever the area this adds is dense.
std::vector<DenseBlock> merge_blocks(Scanner& scanner, double density,
                                     std::vector<DenseBlock> blocks);

/// All the stages in turn. The blocks with most ones come first.
std::vector<DenseBlock> find_blocks(const Ones& ones, const WalkOptions& options, Context& context);

void check_density(double density);

}  // namespace tallynet::boolean
