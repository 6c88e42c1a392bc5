// A knot is a group of variables that are tied so tightly that they only change together, such as a
// noiseless gate and its parents. Single changes can mix well everywhere else and never move a
// knot, and all chains then agree on a wrong answer. So the exact engine draws the knots.
#pragma once

#include <memory>
#include <vector>

#include "network/anytime/blocks/block_solver.hpp"

namespace tallynet::anytime {

/// All the knots of a graph, cut out so that a draw costs nothing for the rest.
struct Knots {
  FactorGraph graph;           ///< The knotted variables, and then their neighbours.
  std::vector<int> variables;  ///< Their places in the whole graph.
  std::vector<Block> blocks;   ///< Each holds the neighbours. One will do if it holds no others.
};

/// Null if there are none, or if they cannot be drawn often enough in that many seconds.
std::unique_ptr<const Knots> find_knots(const FactorGraph& graph, double seconds, Random& random,
                                        engine::Query& query);

}  // namespace tallynet::anytime
