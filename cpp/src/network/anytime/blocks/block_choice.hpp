// Which variables to hold fixed, so that all the others can be solved exactly as one block.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/graph/factor_graph.hpp"
#include "support/context.hpp"
#include "support/random.hpp"

namespace tallynet::anytime {

/// A flag for each variable of a graph: whether it is held fixed.
using Held = std::vector<char>;

/// A step of an exact plan. Its vertices are the graph's variables, and after them the terms'
/// totals.
struct Join {
  double seconds;
  std::vector<int> vertices;
};

/// Each choice avoids the variables that earlier ones held, so that all get their turn to move.
class BlockChooser {
 public:
  explicit BlockChooser(const FactorGraph& graph);

  /// Holds those of `held`, if it is given, and enough others that the rest can be eliminated with
  /// tables of about 2^bits entries. A variable is held less readily by its factor in `reluctance`.
  Held choose(double bits, Random& random, Context& context, Held held = {},
              std::span<const double> reluctance = {});

  /// Holds more variables than `held`, for which `joins` are the plan, until that plan would take
  /// `seconds`. This needs far fewer than `choose`, but only works where there is a plan.
  Held slice(std::vector<Join> joins, double seconds, Random& random, Held held);

 private:
  /// A variable, or the total of a term, which is a hub between the variables that it counts.
  struct Vertex {
    double bits;
    std::vector<int> neighbours = {};  ///< Sorted.
    std::vector<int> members = {};     ///< The variables that holding this vertex fixes.
  };
  class Elimination;

  /// By vertex, how much it hurts to hold it.
  std::vector<double> prices(Random& random, std::span<const double> reluctance = {}) const;
  void remember(const Held& before, const Held& after);

  std::vector<Vertex> vertices_;
  std::vector<double> recently_held_;  ///< By variable.
};

}  // namespace tallynet::anytime
