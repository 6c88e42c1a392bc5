// Learning arcs from rows with gaps, by a stochastic form of Friedman's structural EM: draw the
// missing cells from the network so far, search on the filled rows, and repeat.
#pragma once

#include <vector>

#include "learning/columns.hpp"
#include "learning/graph_search.hpp"

namespace tallynet::learning {

/// `rows` are the cases with a first guess in each gap, and `graph` is where the search starts.
LearnedStructure learn_with_gaps(const GraphSearch& search, const Cases& cases,
                                 const std::vector<Column>& columns, CompleteRows rows,
                                 Graph graph);

}  // namespace tallynet::learning
