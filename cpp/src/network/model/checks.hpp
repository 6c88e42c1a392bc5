// The rules that variables, tables and gates must keep. Each check throws ModelError.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallynet/network.hpp"

namespace tallynet {

/// A row that misses 1 by no more than this was rounded.
inline constexpr double kMostRowError = 0.02 + 1e-12;

/// In a Bayesian network, the parents of the variable whose factor this is.
inline std::span<const int> parents_of(const Factor& factor) {
  return std::span(factor.scope).first(factor.scope.size() - 1);
}

/// The variable of this name; otherwise ModelError, as befits an edit.
int variable_to_edit(const Model& model, std::string_view name);

void check_variable(const Variable& variable);

/// Gives `variable` the names of `other`'s states if it has none; refuses states that differ.
void reconcile(Variable& variable, const Variable& other);

/// Why these are not distinct variables of a model, or "" if they are.
std::string scope_fault(std::span<const int> scope, const std::vector<Variable>& variables);

/// Why these are not `expected` finite numbers of 0 or more, or "" if they are.
std::string entries_fault(std::span<const double> values, double expected);

/// The number of joint states, as a double because it may be astronomical.
double joint_states(std::span<const int> scope, const std::vector<Variable>& variables);

struct RowSums {
  bool normalised = true;
  std::ptrdiff_t bad_row = -1;  ///< The first row that the rule refuses, if any.
  double bad_sum = 0;
};

/// Applies a rule to rows of `width` sound entries.
RowSums normalise_rows(std::span<double> values, std::size_t width, Rows rows);

/// Makes 0 of each entry that single-precision arithmetic has left just below it.
void clear_negative_rounding(std::span<double> values);

/// Checks a node's table, applies the rule to its rows, and says whether they sum to 1.
bool check_table(std::span<double> table, const Variable& node, std::span<const int> parents,
                 const std::vector<Variable>& variables, Rows rows);

void check_gate(const Gate& gate, const Variable& node, std::span<const int> parents,
                const std::vector<Variable>& variables);

/// Checks a node and takes its numbers for the factor of variable `index`.
Factor make_factor(Node& node, const Variable& variable, int index, Rows rows,
                   const std::vector<Variable>& variables, bool gate_is_checked = false);

}  // namespace tallynet
