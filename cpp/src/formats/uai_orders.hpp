// The UAI format has a scope's last variable vary fastest. pyAgrum and pgmpy write other orders.
#pragma once

#include <span>
#include <vector>

#include "formats/scanner.hpp"
#include "tallynet/model.hpp"

namespace tallynet::formats {

/// Watches a file being read for signs of its writer, and then puts its tables in order.
class UaiWriterSigns {
 public:
  UaiWriterSigns(const Scanner& in, bool bayesian) : in_(in), bayesian_(bayesian) {}

  // Each is called straight after the last number of what it names.
  void after_variable_count();
  void after_scope();
  void after_entry_count(Factor& factor);
  void after_table();

  /// Throws ModelError if the order cannot be told.
  void restore_order(const std::vector<Variable>& variables, std::span<Factor> factors) const;

 private:
  const Scanner& in_;
  bool bayesian_;
  bool lists_axes_ = false;      ///< As pyAgrum does in a Markov network.
  bool pyagrum_spacing_ = true;  ///< A comment after each scope, and indented rows.
  bool pgmpy_spacing_ = true;    ///< No blank line between tables, and no last line break.
};

}  // namespace tallynet::formats
