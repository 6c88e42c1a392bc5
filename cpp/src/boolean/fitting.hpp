// What the CP and Tucker fits share.
#pragma once

#include <functional>
#include <vector>

#include "boolean/components.hpp"

namespace tallynet::boolean {

void check(const BooleanSearch& search);

/// The steps that one start's local search may take. It grows no faster than the tensor.
double search_steps(const Ones& ones, const BooleanSearch& search);

/// The default options, with walks long enough to cross a block of this tensor.
WalkOptions walk_options(const Ones& ones, double density, std::uint64_t seed);

/// The blocks that `fit_refined` starts from, for a model of at most `rank`. Walk'n'Merge's
/// last two stages are left out, since `fit_refined` tries the fibres and grows the blocks itself.
std::vector<DenseBlock> candidate_blocks(const Ones& ones, const BooleanSearch& search,
                                         std::optional<int> rank, Context& context);

/// A greedy choice among the blocks, then local search.
void fit_refined(Components& model, const std::vector<DenseBlock>& blocks, double steps, int start,
                 Random& random, Context& context);

/// Runs fit(cover, start, random) for each start, and returns the best in the tensor's own indices.
BooleanFit best_of_starts(const Ones& ones, const BooleanSearch& search, Context& context,
                          const std::function<BooleanFit(Cover&, int, Random&)>& fit);

}  // namespace tallynet::boolean
