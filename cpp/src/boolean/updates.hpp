// The Boolean update: the best side for a block, given its other sides and what is covered.

#pragma once

#include <span>

#include "boolean/cover.hpp"

namespace tallynet::boolean {

/// Makes block[mode] the rows whose open cells are denser than `density`, and returns their open
/// ones. A new row may be missed if it gains little, or gains only because other blocks cover its
/// zeros.
std::int64_t update_side(Cover& cover, Block& block, int mode, double density);

/// Updates the sides in turn, from `mode`, until none changes, and returns the block's open cells.
/// A side may end up empty.
CellCount alternate(Cover& cover, Block& block, int mode);

/// The update of a side that several blocks share. Cells in two of them count twice.
IndexSet best_shared_side(Cover& cover, std::span<Block> group, int mode, double density);

}  // namespace tallynet::boolean
