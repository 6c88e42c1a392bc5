// A Bayesian network that takes another's place in one query: a part of it, or a simpler form.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "network/reduce/problem.hpp"
#include "network/reduce/structure.hpp"

namespace tallynet::engine {

/// Add the nodes with `add`, and then call `finish`. The whole network must outlive this.
class StandIn {
 public:
  StandIn(const Structure& whole, const Request& asked);

  /// Returns the new node's number. It stands for `original`, whose name it goes by.
  int add(int original, int states, const FactorView& factor, Role role, int state);
  /// `place` gives the new number of each variable in the factors' scopes.
  void finish(std::span<const int> place);

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  /// Turns a problem that was reduced from this network into one about the whole network.
  void restore_numbering(Problem& problem) const;

  Request request;
  /// If set, only so many targets were asked for, and the others only guide the planner.
  std::optional<std::size_t> asked_targets;
  std::vector<int> pinned;  ///< The factors of the whole network that were rewritten.
  std::vector<std::shared_ptr<const Gate>> own_gates;

 private:
  const Structure& whole_;
  std::vector<int> originals_;
  std::vector<int> states_;
  std::vector<FactorView> factors_;
  std::vector<int> scopes_;
  std::unique_ptr<Structure> structure_;
};

}  // namespace tallynet::engine
