// A gate as one query sees it: the inputs still in doubt, and the totals that matter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "network/model/parameter_layout.hpp"
#include "network/reduce/gate_parts.hpp"
#include "network/reduce/leaf_writer.hpp"
#include "network/reduce/twins.hpp"

namespace tallynet::engine {

/// One input of a gate, as a query sees it: a parent, a group of twins or the leak.
struct Term {
  int part = kLeakPart;
  int variable = -1;
  const Contribution* input = nullptr;
  TwinGroup* twins = nullptr;
  int rows = 1;       ///< The live states, or the possible numbers of twins.
  int low = 0;        ///< The amount that counts as nothing.
  int reach = 0;      ///< In steps above `low`.
  bool exact = true;  ///< Each row brings one amount.
};

class GateShape {
 public:
  explicit GateShape(LeafWriter& leaves) : writer(leaves) {}

  /// Describes another gate, reusing the storage.
  void assign(int gate_factor, const Gate& gate, Twins& twins);

  LeafWriter& writer;
  int factor = -1;  ///< Also the gate's node.
  Output output;
  std::vector<Term> terms;  ///< Only those that can change the output.
  Tally tally;

  /// The output's row for a total of the terms.
  [[nodiscard]] int row(int total) const { return output.row(base_ + std::int64_t{step_} * total); }
  [[nodiscard]] int combine(int a, int b) const {
    return tally.combine == Combine::Sum ? a + b : std::max(a, b);
  }
  [[nodiscard]] bool has_axis(const Term& term) const {
    return term.rows > 1 && !writer.is_observed(term.variable);
  }
  /// Derivatives by an output table need each of its rows kept apart, equal or not.
  [[nodiscard]] bool needs_each_row() const {
    return writer.request.flags.answer == Answer::Derivatives && !output.is_function();
  }
  /// Adds the term's rows as the next dimension of the writer's open leaf.
  void add_rows(const Term& term) const;

  /// Calls visit(steps, probability, position in the contribution) for each amount of a row.
  template <class Visit>
  void for_each_amount(const Term& term, int row, Visit visit) const {
    for_each_raw_amount(term, row, [&](int amount, double probability, std::size_t position) {
      const int above = std::max(amount - term.low, 0);
      visit(step_ == 1 ? above : above / step_, probability, position);
    });
  }

 private:
  template <class Visit>
  void for_each_raw_amount(const Term& term, int row, Visit visit) const {
    if (term.twins != nullptr) {
      const std::int64_t on = term.twins->counts.first + row;
      const std::int64_t total = on * amount_bounds(*term.input, 1).low +
                                 (term.twins->members - on) * amount_bounds(*term.input, 0).low;
      visit(output.row(total), 1.0, 0);
      return;
    }
    if (term.input->is_mapping()) {
      const int state = term.variable < 0 ? 0 : writer.states(term.variable)[row];
      visit(output.row(term.input->amount_of_state[state]), 1.0, 0);
      return;
    }
    const std::vector<int>& amounts = term.input->amounts;
    std::size_t position =
        term.variable < 0 ? 0 : writer.states(term.variable)[row] * amounts.size();
    for (const int amount : amounts) {
      const double probability = term.input->probabilities[position];
      if (probability != 0 || keeps_zeros_) visit(output.row(amount), probability, position);
      ++position;
    }
  }

  void add_term(Term term);
  void find_window(int most);

  InputBounds inputs_;
  bool keeps_zeros_ = false;
  std::int64_t base_ = 0;
  int step_ = 1;
};

}  // namespace tallynet::engine
