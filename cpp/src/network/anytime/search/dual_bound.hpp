// An upper bound on the log weight of every assignment, by sequential reweighted message passing
// (Kolmogorov).
//
// Moving weight between a table and the priors of its variables changes no assignment's weight. The
// bound adds up the greatest entry of each table and prior, and weight is moved so that it falls.
// What a variable gathers is its belief: a state that this clearly favours is likely to be right.
#pragma once

#include <span>
#include <vector>

#include "network/anytime/deadline.hpp"
#include "network/anytime/graph/factor_graph.hpp"
#include "support/context.hpp"

namespace tallynet::anytime {

class DualBound {
 public:
  explicit DualBound(const FactorGraph& graph);

  /// Goes on from where it last stopped. Returns false, at once, if the bound has stopped falling.
  bool tighten(const Deadline& deadline, Context& context);

  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] int favourite(int variable) const;
  /// The belief in a state, less that in the best of the others.
  [[nodiscard]] double margin(int variable, int state) const;
  /// Whether every assignment in which the variable has another state weighs less than this log.
  [[nodiscard]] bool settles(int variable, int state, double log_weight) const {
    return margin(variable, state) > std::max(earlier_value_ - log_weight, 0.0);
  }

 private:
  /// A variable's place in a table. Gates are left out, which is safe as no term is above 0.
  struct Edge {
    const Term* term;
    int axis;
    std::size_t first_message;  ///< Of the table. They go by axis, and then by state.
    std::size_t own_message;
    bool is_lowest;  ///< Among the table's variables, by number.
    bool is_highest;
  };

  void pass();
  void gather(const Edge& edge);
  [[nodiscard]] std::span<const double> beliefs(int variable) const;

  const FactorGraph& graph_;
  double penalty_;                        ///< What a zero costs. Any cost leaves the bound true.
  std::vector<std::vector<Edge>> edges_;  ///< By variable.
  std::vector<double> messages_;          ///< The weight that has moved from a table to a state.
  std::vector<double> beliefs_;           ///< By state.
  std::vector<double> sums_;
  double value_ = 0;
  double earlier_value_ = 0;  ///< Before the last pass, during which the beliefs were gathered.
  bool ascends_ = true;
  bool stalled_ = false;
};

}  // namespace tallynet::anytime
