// What the anytime queries share: the clock, the exact attempt, and the parts that need sampling.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "network/anytime/deadline.hpp"
#include "network/anytime/graph/lowering.hpp"
#include "tallynet/anytime.hpp"

namespace tallynet::anytime {

/// The arguments must outlive it.
class Call {
 public:
  Call(const Model& queried, const Evidence& given, const Options& settings);

  const Model& model;
  const Evidence& evidence;
  const Options& options;
  Deadline deadline;

 private:
  QueryOptions untimed_;

 public:
  engine::Query query;  ///< It has no time limit, and reports the time spent as its progress.

  /// Runs an exact query with options that stop it once it cannot end in `seconds`. Returns whether
  /// it ended.
  bool attempt(double seconds, const std::function<void(const QueryOptions&)>& exact) const;
  /// The same for the whole query, unless the options turn that off.
  bool attempt_whole(const std::function<void(const QueryOptions&)>& exact) const;

  /// The independent parts that are too costly to solve exactly, with `summable` as for `lower`.
  /// Keeps back the time for the others.
  Lowered hard_parts(std::span<const int> targets, std::span<const char> summable, bool maximise);
  /// What the hard parts may take.
  [[nodiscard]] double seconds_for_hard_parts() const { return deadline.left() - kept_back_; }

  struct Pinned {
    Evidence evidence;
    double log_likelihood = 0;  ///< Of the soft findings that the new ones replace.
  };
  /// The evidence with these variables observed too. A variable of -1 is skipped.
  [[nodiscard]] Pinned pin(std::span<const int> variables, std::span<const int> states) const;

  /// Options for an exact query that is known to be cheap.
  [[nodiscard]] QueryOptions with_targets(std::vector<int> targets) const;

  /// Throws TooLarge: no possible assignment was found.
  [[noreturn]] void give_up() const;

 private:
  double kept_back_ = 0;
};

}  // namespace tallynet::anytime
