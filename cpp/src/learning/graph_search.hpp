// The best graph for rows without gaps.
#pragma once

#include <vector>

#include "learning/deadline.hpp"
#include "learning/families.hpp"
#include "support/random.hpp"

namespace tallynet::learning {

struct Graph {
  std::vector<int> order;        ///< Parents first.
  std::vector<Family> families;  ///< By node.
  double score = 0;
};

struct GraphSearch {
  const std::vector<Variable>& variables;
  const ArcRules& rules;
  const StructureOptions& options;
  const Deadline& deadline;
  Context& context;

  /// Of `start`, only the order and the parents are read.
  [[nodiscard]] Graph run(const CompleteRows& rows, const Graph& start, double effort,
                          Random random) const;
};

/// A network with the graph's arcs and gates. Its tables are uniform.
Network network_of(const std::vector<Variable>& variables, const Graph& graph);

/// Fits the tables of such a network by counting. Its gates keep the numbers that the search
/// fitted.
Fit count_tables(const Network& network, const CompleteRows& rows, double prior);

}  // namespace tallynet::learning
