// Changes to a Tucker model. Whether a change was for the better is the caller's question.
#pragma once

#include <vector>

#include "boolean/tucker_model.hpp"

namespace tallynet::boolean {

struct Similar {
  Index column;
  double similarity;  ///< Jaccard's.
};

/// Up to `most` other live columns that resemble this one, the most similar first.
std::vector<Similar> similar_columns(TuckerModel& model, int mode, Index column, std::size_t most);

/// Replaces the columns by one, whose core slice is the OR of theirs and whose indices are refitted
/// to that slice. Returns false if a cell had to go because it no longer gained anything.
/// It also returns false, with the cells removed, if a single column comes out unchanged. The
/// caller then undoes the move.
bool merge_columns(TuckerModel& model, int mode, const IndexSet& columns);

/// Removes a column. Each of its cells moves to those of the substitutes under which it pays.
/// Returns false if some cell found no substitute.
bool dissolve_column(TuckerModel& model, int mode, Index column,
                     const std::vector<Similar>& substitutes);

/// Takes the indices of `part` out of `column`, and gives `part` a copy of its cells.
bool peel_column(TuckerModel& model, int mode, Index column, Index part);

/// Splits a column into the indices that have many ones in the other sides of `probe` and those
/// that have few; both keep its cells. Returns false unless they differ clearly.
bool split_column(TuckerModel& model, int mode, Index column, const Cell& probe);

/// Adds the cells over live columns that pay. In core_completion.cpp.
void complete_core(TuckerModel& model, Random& random);

}  // namespace tallynet::boolean
