// The stages of Walk'n'Merge.
#pragma once

#include <vector>

#include "boolean/ones.hpp"

namespace tallynet::boolean {

struct FoundBlocks {
  std::vector<DenseBlock> blocks;
  std::vector<bool> explained;  ///< The ones that lie in those blocks.
};

/// Runs random walks with restarts from many ones. The hull of the ones that a walk visits often,
/// which is the smallest block that holds them, is kept if it is dense. Each hull is also grown by
/// its dense rows. A grown block of over `least_grown` ones replaces its hull, and no more walks
/// start inside it, which spares a large block thousands of walks.
FoundBlocks walk(const Ones& ones, const WalkOptions& options, std::int64_t least_grown,
                 Context& context);

/// These two add blocks of only ones, which a walk may miss, around the ones that no block holds
/// yet.
void add_small_blocks(Scanner& scanner, const WalkOptions& options, FoundBlocks& found);
void add_long_fibres(Scanner& scanner, const WalkOptions& options, FoundBlocks& found);

/// Replaces overlapping blocks by their hull wherever the area this adds is dense.
std::vector<DenseBlock> merge_blocks(Scanner& scanner, double density,
                                     std::vector<DenseBlock> blocks);

/// All the stages in turn. The blocks with most ones come first.
std::vector<DenseBlock> find_blocks(const Ones& ones, const WalkOptions& options, Context& context);

void check_density(double density);

}  // namespace tallynet::boolean
