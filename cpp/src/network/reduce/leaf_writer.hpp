// Appends leaves and axes to a problem.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "network/reduce/domains.hpp"
#include "network/reduce/problem.hpp"
#include "support/budget.hpp"
#include "support/context.hpp"

namespace tallynet::engine {

/// A leaf is made by adding its dimensions, outermost first and Observed variables before all
/// others, then calling `allocate`, filling the entries, and calling `finish`.
class LeafWriter {
 public:
  LeafWriter(const Structure& model, const Request& asked, const LiveFactors& factors,
             const Domains& live_states, const Budget& memory, Context& call, Problem& result);

  const Structure& structure;
  const Request& request;
  const LiveFactors& live;
  const Domains& domains;
  const Budget& budget;
  Context& context;
  Problem& problem;
  std::vector<VariableAxis> variable_axes;  ///< By variable.

  [[nodiscard]] bool is_observed(int variable) const {
    return request.roles[variable] == Role::Observed;
  }
  /// Whether the variable is still in doubt, and so is a dimension of the leaves that mention it.
  [[nodiscard]] bool has_axis(int variable) const {
    return variable >= 0 && domains.count(variable) > 1 && !is_observed(variable);
  }
  /// Whether the query takes the best of the variable's states instead of their sum.
  [[nodiscard]] bool is_maximised(int variable) const {
    return !maximised_.empty() && maximised_[variable] != 0;
  }
  /// The variable's state at each index of its dimension.
  [[nodiscard]] std::span<const int> states(int variable) const {
    return variable_axes[variable].states.in(problem.states);
  }

  int add_axis(const Axis& axis);
  /// Makes a gate's final total the axis of its node, with this state for each total.
  void place_on_tally(int variable, const Dimension& dimension, std::span<const int> states);

  void add_variable(int variable);
  void add_dimension(const Dimension& dimension);
  /// The entries, all zero, with the last dimension varying fastest.
  std::span<double> allocate(int factor, int group = -1);
  std::span<Wide> allocate_wide(int factor);
  /// Moves a leaf that is one known number into the problem's constant.
  void finish();

  /// A leaf of ones over the dimensions added; returns its index.
  int write_ones(int soft_variable = -1);
  /// A sparse leaf over the variable and the tally that were added.
  void write_sparse(int factor, std::span<const SparseEntry> ones);
  void write_table(int factor);

  /// Notes that one of a gate's numbers was added into an entry of the open leaf.
  void record(int part, std::size_t position, std::size_t entry) {
    Leaf& leaf = problem.leaves.back();
    leaf.has_sources = true;
    problem.gate_sources.push_back({leaf.factor, part, position, leaf.values + entry});
  }

 private:
  std::size_t open_leaf(int factor, std::size_t entry_bytes);

  std::vector<char> maximised_;
  int first_dimension_ = 0;
  int first_observed_ = 0;
  std::vector<std::size_t> offsets_;
};

}  // namespace tallynet::engine
