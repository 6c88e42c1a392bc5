// The fourth stage: carries out a plan's steps in one arena, on any kind of number.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "network/run/buffer.hpp"
#include "network/run/compiled_plan.hpp"
#include "network/run/numbers.hpp"
#include "network/run/range_watch.hpp"

namespace tallynet::engine {

/// The evidence that a run adds to its plan, by variable and then by row.
struct Case {
  const int* states = nullptr;                 ///< -1 leaves a Soft variable unobserved.
  const double* const* likelihoods = nullptr;  ///< Shared by all rows.

  /// For a case of one row.
  [[nodiscard]] bool has_finding(int variable) const {
    return states[variable] >= 0 || (likelihoods != nullptr && likelihoods[variable] != nullptr);
  }
};

template <class Number>
class Runner {
 public:
  using Exponent = typename Traits<Number>::Exponent;

  /// Given the runner that reached the step. In a plan with branches, several threads call it.
  using Visit = std::function<void(Runner&, const Step&)>;

  /// Without a compiled plan, each step is prepared as it is reached.
  Runner(const Plan& plan, const CompiledPlan* compiled, Context& context);

  /// Runs the first pass in one slice. False if a number left the range of its type.
  [[nodiscard]] bool collect(const Case& evidence, std::span<const int> slice);
  /// Runs the second pass, handing each Read and Trace step to `visit`. False as above.
  [[nodiscard]] bool distribute(const Visit& visit);

  /// Between the passes: the sum, or the maximum, that the first found.
  [[nodiscard]] Wide total(int row = 0) const;
  /// Writes the marginal of a Read step: state s of row l goes to out[s * rows + l].
  void read_marginal(const Step& step, double* out);
  /// Adds the derivative by a Read step's leaf, times each row's weight, to `out`, which is laid
  /// out like all the blocks of the unsliced leaf.
  void add_derivative(const Step& step, const Wide* weights, double* out);

  /// After the first pass: runs one join again on other tables that lie on the same scales.
  void rejoin(int join, const Number* left, const Number* right, std::span<Number> result);

  [[nodiscard]] const Number* table(int node) const { return values_[node]; }

  [[nodiscard]] const CompiledPlan* compiled() const { return compiled_; }
  [[nodiscard]] Context& context() const { return context_; }

  /// The first join whose result was all zeros, or -1.
  int first_zero = -1;

  /// Whether every number so far has stayed within the range of its type.
  [[nodiscard]] bool in_range() const;

 private:
  /// For branches: works in the trunk's arena, in the workspace with this number.
  Runner(Runner& trunk, std::size_t workspace);

  [[nodiscard]] Number* at(std::size_t offset) const {
    return (offset < kInWorkspace ? shared_ : workspace_) + offset % kInWorkspace;
  }
  [[nodiscard]] std::size_t entries(int node) const {
    return static_cast<std::size_t>(entries_[node]);
  }
  bool run(std::size_t first_step, std::size_t end_step, const Visit* visit);
  void report_progress();
  bool run_branches(std::span<const std::size_t> bounds, const Visit* visit);
  std::span<const std::uint32_t> kept_entries(int leaf);
  /// Where the block for a row's observed states starts in a leaf.
  [[nodiscard]] std::size_t block_of(const Leaf& leaf, int row) const;
  void load(const Step& step);
  /// The join's products, or false if it is too large to list.
  bool list(int join, std::span<const Product>& products);
  double run_large(int join, int table, const std::array<Number*, 3>& tables);
  /// Returns the result's largest entry, or 0 if that is not known.
  double multiply(int join, const std::array<Number*, 3>& tables);
  void join(const Step& step);
  void back(const Step& step);

  const Plan& plan_;
  const CompiledPlan* compiled_;
  const Schedule& schedule_;
  const std::vector<double>& entries_;
  Context& context_;
  int threads_ = 1;  ///< How many run its branches.
  std::optional<Arena> arena_;
  Exponent* value_exponents_;
  Exponent* derivative_exponents_;
  Number** values_;  ///< By node, once it has been computed.
  Number* shared_;
  Number* workspace_;
  RangeWatch watch_;
  bool out_of_range_ = false;
  double unreported_work_ = 0;
  std::atomic<std::uint64_t> reported_work_ = 0;  ///< The trunk's counts for its branches too.
  Runner& trunk_ = *this;
  Case case_;
  std::span<const int> slice_;
  std::vector<Loop> loops_;
  std::vector<Product> products_;
  std::vector<std::uint32_t> kept_;
  std::vector<Number> sums_;
};

}  // namespace tallynet::engine
