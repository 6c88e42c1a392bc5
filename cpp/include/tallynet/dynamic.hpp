// A network that repeats at each step of time.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tallynet/inference.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/network.hpp"

namespace tallynet {

/// One step's network, in which some roots stand for variables of the step before. Their tables
/// give the state before the first step.
class Dynamic {
 public:
  /// Each pair is such a root and the variable that it stands for. Faults throw ModelError.
  Dynamic(Network step, std::vector<std::pair<int, int>> previous);

  [[nodiscard]] const Network& step() const { return step_; }
  [[nodiscard]] const std::vector<std::pair<int, int>>& previous() const { return previous_; }

  struct Unrolled {
    Network network;             ///< "rain" at step 2 is "rain[2]", and so with utilities.
    std::vector<int> variables;  ///< Steps x the step's variables: where each is in `network`.
  };
  [[nodiscard]] Unrolled unroll(std::size_t steps) const;

  /// The rows are the steps. Each row's posterior is given the rows so far, and its log evidence is
  /// that of the row given those before. An impossible row throws ImpossibleEvidence.
  [[nodiscard]] BatchPosterior filter(const Cases& steps, const QueryOptions& options = {}) const;
  /// As `filter`, but each posterior is given all rows.
  [[nodiscard]] BatchPosterior smooth(const Cases& steps, const QueryOptions& options = {}) const;

  /// Fits the step's numbers, which all steps share, to independent sequences. The maximiser,
  /// which holds the prior, must be made from `step()`.
  [[nodiscard]] Fit fit(std::span<const Cases> sequences, const Maximiser& maximiser,
                        const FitOptions& options = {}) const;

 private:
  Network step_;
  std::vector<std::pair<int, int>> previous_;
};

/// Filters one step at a time, in constant memory. A copy goes on by itself.
class Tracker {
 public:
  explicit Tracker(const Dynamic& chain);
  Tracker(const Tracker& other);
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker();

  /// Moves on a step, and answers as a row of `filter` does. A fault changes nothing.
  Posterior update(const Evidence& evidence = {}, const QueryOptions& options = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tallynet
