// From a model and its evidence to a factor graph.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/graph/factor_graph.hpp"
#include "network/query/query.hpp"
#include "support/random.hpp"

namespace tallynet::anytime {

/// A node that was summed out, since nothing below it ties it to another variable. It is drawn
/// afterwards, given its parents. If an unobserved OR stayed in the graph, its last active parent
/// could not turn off unless the OR did so in the same move.
struct Follower {
  int variable;
  std::vector<double> likelihood;  ///< Of all the evidence at and below it.

  /// Draws its state given its parents' `states`, and leaves the distribution in `chances`.
  int draw(engine::Query& query, std::span<const int> states, Random& random,
           std::vector<double>& chances) const;
};

struct Lowered {
  FactorGraph graph;
  std::vector<Follower> followers;  ///< Parents first.
  std::vector<int> states;          ///< By the model's variables: a state that is not ruled out.
};

/// The parts that hold a variable flagged in `wanted`. Those flagged in `summable` may become
/// followers. Barren nodes that no target needs are left out. Throws ImpossibleEvidence.
Lowered lower(engine::Query& query, const Evidence& evidence, std::span<const int> targets,
              std::span<const char> wanted, std::span<const char> summable);

/// Splits the graph and its followers into independent groups. Small parts share a group, so that
/// there are at most `most` of them.
std::vector<Lowered> split(Lowered whole, const engine::Structure& structure, int most);

/// Variables of the graph and followers together.
inline int size_of(const Lowered& lowered) {
  return lowered.graph.size() + static_cast<int>(lowered.followers.size());
}

}  // namespace tallynet::anytime
