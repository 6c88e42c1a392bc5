// Greedy elimination orders. Axes are vertices, and each root of a tree is a clique.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "network/plan/join_tree.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

enum class Heuristic : std::uint8_t { MinWeight, MinFill, WeightedMinFill };

struct Triangulation {
  std::vector<int> order;     ///< Summed axes come before maximised ones.
  std::vector<int> too_wide;  ///< The clique that broke the limit; the order is then unfinished.
};

/// Every step of an elimination, for callers who want to draw it.
struct EliminationLog {
  std::vector<std::pair<int, int>> edges;
  std::vector<std::pair<int, int>> fill_edges;
  std::vector<std::vector<int>> neighbours;  ///< Of each axis in the order, when it goes.
};

/// Gives up once the cliques' total size passes `limit`.
Triangulation triangulate(const JoinTree& pieces, Heuristic heuristic, double limit,
                          Context& context, EliminationLog* log = nullptr);

}  // namespace tallynet::engine
