// Collects the terms of a factor graph. A variable with one state left is folded into each term as
// it arrives, a term of one variable becomes part of its prior, and a flat term is dropped.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "network/anytime/graph/factor_graph.hpp"
#include "tallynet/gate.hpp"

namespace tallynet::anytime {

class GraphBuilder {
 public:
  /// The model's variables must come first, in order. `priors` are logs.
  int add_variable(int original, std::vector<double> priors);
  void add_table(std::span<const int> scope, std::span<const double> values);
  /// A term whose weights are still to be made from these logs. Its variables must be free.
  void add_term(Term term, std::vector<double> logs);
  /// Its weights are `quiet` and `fires`, which are not logs.
  void add_or(OrTerm term, double quiet, double fires);

  /// The variable's one possible state, or -1.
  [[nodiscard]] int fixed_state(int variable) const { return fixed_[variable]; }
  [[nodiscard]] const Site& site(int variable) const { return sites_[variable]; }
  /// Whether some term holds the variable together with another.
  [[nodiscard]] bool is_coupled(int variable) const { return coupled_[variable] != 0; }

  /// The graph of the free variables that are flagged, with the hidden noise that they touch.
  FactorGraph finish(std::span<const char> wanted) &&;

 private:
  void add_prior(int variable, std::span<const double> logs);

  std::vector<Site> sites_;
  std::vector<int> fixed_;
  std::vector<char> coupled_;
  std::vector<Term> terms_;
  std::vector<OrTerm> ors_;
  std::map<std::vector<Weight>, std::shared_ptr<const std::vector<Weight>>> shared_;
};

/// Adds a gate over `scope`, whose last variable is its node. If there is a `likelihood`, the node
/// is summed out with those weights.
void add_gate(GraphBuilder& builder, const Gate& gate, std::span<const int> scope,
              std::span<const double> likelihood);

}  // namespace tallynet::anytime
