// The rules that variables, tables and gates must keep. Each check throws ModelError.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "network/model/scope.hpp"
#include "tallynet/network.hpp"

namespace tallynet {

/// A row that misses 1 by no more than this was rounded.
inline constexpr double kMostRowError = 0.02 + 1e-12;

/// A program that takes a row's last entry as 1 minus the rest can leave it this far below 0.
inline constexpr double kSinglePrecisionNoise = 1e-6;

/// As Model::index, but an unknown name throws ModelError, like any other refused edit.
int variable_to_edit(const Model& model, std::string_view name);

void check_variable(const Variable& variable);

/// Gives `variable` the names of `other`'s states if it has none; refuses states that differ.
void reconcile(Variable& variable, const Variable& other);

/// Why these are not distinct variables of a model, or "" if they are.
std::string scope_fault(std::span<const int> scope, const std::vector<Variable>& variables);

/// Why these are not `expected` finite numbers of 0 or more, or "" if they are.
std::string entries_fault(std::span<const double> values, double expected);

struct RowSums {
  bool normalised = true;
  std::ptrdiff_t bad_row = -1;  ///< The first row that the rule refuses, if any.
  double bad_sum = 0;
};

/// Normalises each row of `width` entries, or leaves it, as `rows` says. The entries must be finite
/// and not negative.
RowSums normalise_rows(std::span<double> values, std::size_t width, Rows rows);

/// Sets the entries between -kSinglePrecisionNoise and 0 to 0.
void clear_negative_rounding(std::span<double> values);

/// Checks a node's table, applies the rule to its rows, and says whether they sum to 1.
bool check_table(std::span<double> table, const Variable& node, std::span<const int> parents,
                 const std::vector<Variable>& variables, Rows rows);

void check_gate(const Gate& gate, const Variable& node, std::span<const int> parents,
                const std::vector<Variable>& variables);

/// Checks a node, and moves its parents and numbers into the factor of variable `index`.
Factor make_factor(Node& node, const Variable& variable, int index, Rows rows,
                   const std::vector<Variable>& variables, bool gate_is_checked = false);

}  // namespace tallynet
