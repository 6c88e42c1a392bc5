// The maximum likelihood of a noisy-OR on complete rows.
//
// With the rate t = -ln(1 - link) for each cause, a row that is off has log-likelihood -(the sum of
// the rates of its causes), and one that is on has ln(1 - exp(-sum)). That is concave, so Newton's
// method finds the maximum in a few steps, and of the rows that are off only totals are needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "learning/complete_rows.hpp"

namespace tallynet::learning {

/// A parent in one of its states.
struct Cause {
  int parent = 0;
  int state = 0;
  double rate = 0.1;
};

struct Causes {
  std::vector<Cause> list;
  double leak_rate = 0.1;
  double log_likelihood = 0;
};

class NoisyOrLikelihood {
 public:
  /// The causes of a row, and the leak, are the bits of one word.
  static constexpr std::size_t kMostCauses = 63;

  /// `parents` are all the variables that may be asked about.
  NoisyOrLikelihood(const CompleteRows& rows, int node, int on, const VariableSet& parents);

  /// Takes the rates from where they are to the maximum.
  void maximise(Causes& causes) const;

  struct Prospect {
    Cause cause;
    double gain;  ///< A rough guess from the first two derivatives; negative if it lowers the fit.
  };
  /// The most promising state of each of `parents` as a further cause.
  [[nodiscard]] std::vector<Prospect> prospects(const Causes& causes,
                                                const VariableSet& parents) const;

 private:
  /// The rows that are on, grouped by the causes that they have.
  struct Patterns {
    std::vector<std::uint64_t> causes;  ///< Bit 0 is the leak.
    std::vector<double> rows;
    std::vector<std::uint32_t> of_row;
  };
  [[nodiscard]] Patterns group(const Causes& causes) const;

  std::size_t on_rows_ = 0;
  double off_rows_ = 0;
  std::vector<std::vector<std::uint8_t>> states_when_on_;  ///< By variable and row.
  std::vector<std::vector<double>> counts_when_off_;       ///< By variable and state.
};

}  // namespace tallynet::learning
