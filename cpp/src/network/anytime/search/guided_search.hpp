// Guided local search. At each local optimum it penalises the entries in use that cost most, until
// some change of one variable pays again. That finds the way through chains of near-constraints,
// where annealing freezes too early.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "network/anytime/deadline.hpp"
#include "network/anytime/graph/particle.hpp"
#include "support/context.hpp"

namespace tallynet::anytime {

class GuidedSearch {
 public:
  /// Whether the graph has only tables, and not too many entries to keep a penalty for each.
  static bool suits(const FactorGraph& graph);

  GuidedSearch(const FactorGraph& graph, const Particle& start);

  /// Goes on from where it last stopped, and returns the best assignment that it passes.
  Particle run(const Deadline& deadline, Random& random, Context& context);

 private:
  struct Axis {
    int variable;
    int stride;
    int states;
    int first_state;
  };
  /// A term or a prior.
  struct Table {
    int first_axis;
    int end_axis;
    int entry;  ///< The one in use, among those of all tables.
  };

  void add_table(const std::vector<int>& variables, const std::vector<Weight>& weights);
  /// Adds a table's part, times `sign`, to the scores of its variables other than `except`.
  void count(int table, double sign, int except);
  void set_utility(int table, double utility);
  void rescore();
  void move(int variable, int state);
  void climb(Random& random);
  void penalise();

  const FactorGraph& graph_;
  std::vector<int> states_;
  std::vector<Axis> axes_;
  std::vector<Table> tables_;
  std::vector<std::vector<std::pair<int, int>>> tables_of_;  ///< By variable: table and stride.
  std::vector<double> costs_;                                ///< By entry: minus the log.
  std::vector<double> penalties_;                            ///< By entry.
  /// A table's utility is its entry's cost, over 1 plus its penalty. They fill the second half, and
  /// each place i before that has the greater of those at 2i and 2i + 1.
  std::vector<double> utilities_;
  std::vector<double> scores_;  ///< By state: its cost and penalties, given the others.
  std::vector<int> unsettled_;  ///< The variables whose scores have changed.
  std::vector<char> is_unsettled_;
  double cost_ = 0;  ///< Of the assignment.
  std::int64_t optima_ = 0;
};

}  // namespace tallynet::anytime
