// Reduces a Bayesian network for some barren targets, in time that depends on what they need and
// not on the whole network.
#pragma once

#include <span>
#include <vector>

#include "reduce/problem.hpp"
#include "reduce/structure.hpp"
#include "support/budget.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

class Excerpts {
 public:
  /// Both must outlive this.
  Excerpts(const Structure& whole, const Request& request);

  /// Whether no evidence lies at or below the variable.
  [[nodiscard]] bool is_barren(int variable) const { return above_evidence_[variable] == 0; }

  /// A problem for the request's barren targets at and above `sinks`, in the whole network's
  /// numbering. It leaves out what is d-separated from them, so its total is not P(evidence).
  Problem reduce(std::span<const int> sinks, const Budget& budget, Context& context);

 private:
  /// The variables that the sinks depend on, in order. Sets their `has_table_`.
  std::vector<int> gather(std::span<const int> sinks);

  const Structure& whole_;
  const Request& request_;
  std::vector<char> above_evidence_;
  std::vector<char> is_target_;
  std::vector<std::vector<int>> children_;  ///< Those that are not barren.
  std::vector<char> gathered_;              ///< All zero between calls, as is the next.
  std::vector<char> has_table_;
  std::vector<int> place_;  ///< In the last excerpt.
};

}  // namespace tallynet::engine
