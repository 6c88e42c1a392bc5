// One step of a dynamic network, between a table for the past and a table for the future.
//
// The step's total is linear in both tables. So its derivative by the future's table is the message
// forwards, its derivative by the past's is the message backwards, and one gradient gives both.
#pragma once

#include <cstddef>
#include <vector>

#include "support/wide.hpp"
#include "tallynet/dynamic.hpp"

namespace tallynet::engine {

/// A weight for each joint state of the variables that link two steps. The weights can drift apart
/// without bound over a long sequence, and a state that is all but ruled out can still come back.
using Message = std::vector<Wide>;

class TimeStep {
 public:
  explicit TimeStep(const Dynamic& chain);

  /// The messages and the shares are divided by the total.
  struct Answer {
    Wide total;
    Message forwards;
    Message backwards;
    /// Each parameter times the derivative by it. Those of the step's own parameters are their
    /// expected counts. Then come the marginals, read from an added table of ones on each variable.
    std::vector<double> shares;
    Stats stats;
  };
  /// Throws ImpossibleEvidence.
  void run(const Message& past, const Message& future, const Evidence& evidence,
           const QueryOptions& options, Answer& answer);

  /// Where a variable's marginal starts in `shares`.
  [[nodiscard]] std::size_t marginal_at(int variable) const {
    return table_at_[first_marginal_ + variable];
  }

  Message start;      ///< The past of the first step.
  Message no_future;  ///< Ones.

 private:
  /// Calls visit(scale) with the factor's table set to each of a few parts that add up to the
  /// message.
  template <class Visit>
  void for_each_band(const Message& message, int factor, Visit visit);

  void add(const Gradient& found, const Wide& past_scale, const Wide& future_scale,
           Answer& answer) const;

  Network network_;
  std::vector<double> values_;
  std::vector<std::size_t> table_at_;  ///< By factor, in `values_`.
  int first_marginal_ = 0;             ///< The factor of the first of those tables of ones.
  int past_ = 0;
  int future_ = 0;
};

}  // namespace tallynet::engine
