// Cuts out of a Bayesian network the part that some targets depend on, in time that follows the
// size of that part.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "network/reduce/stand_in.hpp"

namespace tallynet::engine {

class Excerpts {
 public:
  /// Both must outlive this.
  Excerpts(const Structure& whole, const Request& request);

  /// Whether no evidence lies at or below the variable.
  [[nodiscard]] bool is_barren(int variable) const { return above_evidence_[variable] == 0; }

  /// A network for `targets`, and for any nodes above them that are flagged in `also_wanted`. It
  /// leaves out what is d-separated from them, so its total is not P(evidence).
  std::unique_ptr<StandIn> cut(std::span<const int> targets,
                               std::span<const char> also_wanted = {});

 private:
  /// The variables that the targets depend on, in order. Sets their `has_table_`.
  std::vector<int> gather(std::span<const int> targets);

  const Structure& whole_;
  const Request& request_;
  std::vector<char> above_evidence_;
  std::vector<std::vector<int>> children_;  ///< Those that are not barren.
  std::vector<char> gathered_;              ///< All zero between calls, as is the next.
  std::vector<char> has_table_;
  std::vector<int> place_;  ///< In the last excerpt.
};

/// Cuts out the ancestors of one case's findings and of the targets, for case after case.
class Ancestors {
 public:
  /// Both must outlive this. The request's findings are not used.
  Ancestors(const Structure& whole, const Request& request);

  /// `states` go by variable, and are read for those that are `observed`. Null if the ancestors are
  /// so large a share of the network that cutting them out would gain nothing.
  std::unique_ptr<StandIn> cut(std::span<const int> observed, std::span<const int> states);

 private:
  const Structure& whole_;
  const Request& request_;
  std::vector<int> always_;     ///< What matters whatever is observed.
  std::vector<char> gathered_;  ///< Between calls, set for just those.
  std::vector<int> place_;
};

}  // namespace tallynet::engine
