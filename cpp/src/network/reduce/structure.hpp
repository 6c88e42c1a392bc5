// What every query on a model needs to know about it, worked out once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "network/reduce/request.hpp"
#include "support/fork_safe_mutex.hpp"
#include "tallynet/model.hpp"

namespace tallynet::engine {

/// A place in a factor's scope.
struct Mention {
  int factor = 0;
  int position = 0;
};

struct FactorView {
  std::span<const int> scope;
  std::span<const double> values;
  const Gate* gate = nullptr;
  bool normalised = false;
};

/// Borrows the model's variables and factors; the model's cache owns it.
class Structure {
 public:
  explicit Structure(const Model& model);
  /// A Bayesian network whose nodes stand for `originals` in `whole`, which must both outlive it.
  Structure(const Structure& whole, std::span<const int> originals, std::span<const int> states,
            std::vector<FactorView> own_factors);

  std::vector<FactorView> factors;
  bool bayesian;

  [[nodiscard]] int variable_count() const { return static_cast<int>(first_state_.size()) - 1; }
  [[nodiscard]] const std::string& name(int variable) const {
    return whole_ == nullptr ? (*variables_)[variable].name : whole_->name(originals_[variable]);
  }
  /// In a Bayesian network. A stand-in's observed node may have no factor, and so no parents.
  [[nodiscard]] std::span<const int> parents(int variable) const {
    const std::span<const int> scope = factors[variable].scope;
    return scope.first(scope.empty() ? 0 : scope.size() - 1);
  }
  /// The variables that are flagged, parents first. In a Markov network none may be.
  [[nodiscard]] std::vector<int> parents_first(std::span<const char> flagged) const;

  [[nodiscard]] int states(int variable) const {
    return static_cast<int>(first_state_[variable + 1] - first_state_[variable]);
  }
  /// Where a variable's states start in an array over all variables' states.
  [[nodiscard]] std::size_t first_state(int variable) const { return first_state_[variable]; }
  [[nodiscard]] std::size_t all_states() const { return first_state_.back(); }

  /// By increasing factor.
  [[nodiscard]] std::span<const Mention> mentions(int variable) const {
    return {mentions_.data() + first_mention_[variable],
            mentions_.data() + first_mention_[variable + 1]};
  }

  /// The gate that a table of a Bayesian network spells out, or null.
  [[nodiscard]] const Gate* gate_in_table(int factor) const;
  /// The same, but null for a table so small that it costs less than the gate's tally.
  [[nodiscard]] const Gate* gate_in_large_table(int factor) const;

  /// Marks the factors that are not barren: those of evidence, of targets, and of their ancestors.
  [[nodiscard]] std::vector<char> relevant_factors(std::span<const Role> roles,
                                                   std::span<const int> targets) const;

  /// Throws ImpossibleEvidence, pointing at a factor's last variable unless `factor` is -1.
  [[noreturn]] void contradiction(int factor) const;

  /// Follows the model through a change of one factor's numbers.
  void note_change(int factor, const Factor& before, const Factor& after);
  /// How many such changes there have been.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  [[nodiscard]] bool has_changed(int factor, std::uint64_t since) const {
    return revision_ > since && changed_at_[factor] > since;
  }
  /// Whether every zero is still a zero, and every gate's output still the same.
  [[nodiscard]] bool zeros_hold(std::uint64_t since) const { return zeros_changed_at_ <= since; }

 private:
  void list_mentions();

  const std::vector<Variable>* variables_ = nullptr;
  const Structure* whole_ = nullptr;  ///< Set in a stand-in, as is the next.
  std::span<const int> originals_;

  std::vector<std::size_t> first_state_{0};
  std::vector<std::size_t> first_mention_;
  std::vector<Mention> mentions_;
  std::uint64_t revision_ = 0;
  std::uint64_t zeros_changed_at_ = 0;
  std::vector<std::uint64_t> changed_at_;  ///< By factor; empty until the first change.
  mutable ForkSafeMutex mutex_;  ///< For the next two, which are worked out when first needed.
  mutable std::vector<int> order_;
  mutable std::unordered_map<int, std::shared_ptr<const Gate>> hidden_gates_;
};

}  // namespace tallynet::engine
