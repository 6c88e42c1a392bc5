// A gate as terms of a factor graph. Its noise is summed out wherever one running number, a count
// or a hazard, can stand for all the parents. Otherwise each noisy amount becomes a variable.
#include <utility>

#include "network/anytime/graph/graph_builder.hpp"
#include "network/anytime/graph/totals.hpp"
#include "network/reduce/gate_parts.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

constexpr int kMostEntries = 1 << 24;

using Amounts = std::vector<std::pair<int, double>>;

Amounts amounts_of(const Contribution& input, int state) {
  Amounts amounts;
  input.for_each_amount(state,
                        [&](int amount, double chance) { amounts.emplace_back(amount, chance); });
  return amounts;
}

void check_entries(double entries) {
  if (entries <= kMostEntries) return;
  throw TooLarge("a gate has too many totals to sample: it needs " + number_text(entries) +
                     " entries, and the limit is " + number_text(kMostEntries),
                 entries, kMostEntries);
}

class GateWriter {
 public:
  GateWriter(GraphBuilder& builder, const Gate& gate, std::span<const int> scope,
             std::span<const double> likelihood)
      : builder_(builder),
        gate_(gate),
        parents_(scope.first(scope.size() - 1)),
        node_(likelihood.empty() ? scope.back() : -1),
        states_(builder.site(scope.back()).states()),
        output_(gate, states_),
        last_(output_.last_row()) {
    if (node_ >= 0) return;
    for (int total = 0; total <= last_; ++total) {
      double& weight = summed_.emplace_back();
      if (output_.is_function()) weight = likelihood[output_.state(total)];
      for (int state = 0; !output_.is_function() && state < states_; ++state)
        weight += output_.probability(total, state) * likelihood[state];
    }
    while (last_ > 0 && summed_[last_ - 1] == summed_[last_]) --last_;
    summed_.resize(last_ + 1);
  }

  void write() {
    if (node_ < 0 && last_ == 0) return builder_.add_table({}, summed_);
    if (node_ < 0 && last_ == 1 && summed_[1] == 0) return write_silence();
    if (write_count()) return;
    if (node_ < 0 && last_ == 1) return builder_.add_or(reaching(1), summed_[0], summed_[1]);
    gate_.combine == Combine::Max ? write_levels() : write_sum();
  }

 private:
  [[nodiscard]] int rows() const { return node_ < 0 ? 1 : states_; }
  [[nodiscard]] double weight(int row, int total) const {
    return node_ < 0 ? summed_[total] : output_.probability(total, row);
  }
  [[nodiscard]] bool is_free(std::size_t input) const {
    return builder_.fixed_state(parents_[input]) < 0;
  }
  [[nodiscard]] double chance_within(const Contribution& input, int state, int low,
                                     int high) const {
    double sum = 0;
    input.for_each_amount(state, [&](int amount, double chance) {
      if (low <= std::min(amount, last_) && std::min(amount, last_) <= high) sum += chance;
    });
    return sum;
  }

  /// The total is known to be 0. So every amount is 0, and the gate falls apart into priors.
  void write_silence() {
    builder_.add_table({}, std::vector{chance_within(gate_.leak, 0, 0, 0)});
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      std::vector<double> silent(gate_.inputs[i]->states());
      for (int s = 0; s < std::ssize(silent); ++s)
        silent[s] = chance_within(*gate_.inputs[i], s, 0, 0);
      builder_.add_table(parents_.subspan(i, 1), silent);
    }
  }

  /// The distribution of what the leak and the fixed parents bring.
  [[nodiscard]] ByTotal fixed_total() const {
    RunningTotal total(gate_, last_);
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      if (!is_free(i)) total.add(*gate_.inputs[i], builder_.fixed_state(parents_[i]));
    }
    return total.chances();
  }

  /// If the free parents' states are of only two kinds, all that matters is how many are "on".
  /// Returns false if they are not, or if summing the noise for each such number is too much work.
  bool write_count() {
    Term term;
    std::vector<Amounts> kinds;
    std::vector<std::pair<const Contribution*, int>> examples;
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      if (!is_free(i)) continue;
      term.counted.push_back(parents_[i]);
      std::vector<int>& kind_of = term.amounts.emplace_back();
      for (int state = 0; state < gate_.inputs[i]->states(); ++state) {
        Amounts amounts = amounts_of(*gate_.inputs[i], state);
        kind_of.push_back(static_cast<int>(std::ranges::find(kinds, amounts) - kinds.begin()));
        if (kind_of.back() < std::ssize(kinds)) continue;
        if (kinds.size() == 2) return false;
        kinds.push_back(std::move(amounts));
        examples.emplace_back(gate_.inputs[i].get(), state);
      }
    }
    if (kinds.size() < 2)
      examples.resize(2, kinds.empty() ? std::pair(&gate_.leak, 0) : examples[0]);
    if (kinds.size() == 2 && kinds[0].back() > kinds[1].back()) {  // "On" should bring more.
      std::swap(examples[0], examples[1]);
      for (std::vector<int>& kind_of : term.amounts) {
        for (int& kind : kind_of) kind = 1 - kind;
      }
    }
    const auto count = static_cast<int>(term.counted.size());
    // Without noise there is nothing to sum, and `write_sum` gives the same term for less work.
    constexpr double kMostNoiselessWork = 1 << 16;
    const bool noisy =
        std::ranges::any_of(kinds, [](const Amounts& kind) { return kind.size() > 1; });
    if (rows() * (count + 1.0) * (last_ + 1) > (noisy ? kMostEntries : kMostNoiselessWork))
      return false;
    std::vector<ByTotal> with_on{fixed_total()};
    for (int on = 0; on < count; ++on)
      with_on.push_back(
          with_input(with_on.back(), gate_.combine, *examples[1].first, examples[1].second, last_));
    std::vector<std::vector<double>> logs(rows(), std::vector<double>(count + 1));
    for (int row = 0; row < rows(); ++row) {
      ByTotal expected = weights_of(row);
      for (int on = count; on >= 0; --on) {
        logs[row][on] = log_expectation(with_on[on], expected, 0);
        expected = before_input(expected, *examples[0].first, examples[0].second);
      }
    }
    finish(std::move(term), logs);
    return true;
  }

  [[nodiscard]] ByTotal weights_of(int row) const {
    ByTotal weights(last_ + 1);
    for (int total = 0; total <= last_; ++total) weights[total] = Wide(weight(row, total));
    return weights;
  }

  /// The expected weight of each total so far, when one more parent is still to come.
  [[nodiscard]] ByTotal before_input(const ByTotal& after, const Contribution& input,
                                     int state) const {
    ByTotal before(after.size());
    for (int total = 0; total <= last_; ++total) {
      input.for_each_amount(state, [&](int amount, double chance) {
        before[total] += after[combined(gate_.combine, total, amount, last_)] * Wide(chance);
      });
      before[total] = before[total].tidy();
    }
    return before;
  }

  [[nodiscard]] double log_expectation(const ByTotal& chances, const ByTotal& weights,
                                       int shift) const {
    Wide sum;
    for (int total = 0; total < std::ssize(chances); ++total)
      sum += chances[total] * weights[combined(Combine::Sum, total, shift, last_)];
    return sum.mantissa == 0 ? kNever : sum.log();
  }

  /// Totals that are too high need violations that grow, or a chain cannot tell the way back.
  [[nodiscard]] int with_slope(int cap) const {
    constexpr int kLeastSlope = 16;
    return node_ >= 0 ? cap : std::max(cap, std::min(2 * cap + kLeastSlope, kMostEntries - 1));
  }

  /// A noisy parent gets a hidden variable for the amount that it brings.
  void write_sum() {
    Term term;
    std::int64_t most = 0;
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      if (!is_free(i)) continue;
      const Contribution& input = *gate_.inputs[i];
      int variable = parents_[i];
      std::vector<int> amounts;
      for (int state = 0; state < input.states(); ++state) {
        const engine::Bounds bounds = engine::amount_bounds(input, state);
        if (bounds.low == bounds.high) amounts.push_back(bounds.low);
      }
      if (std::ssize(amounts) < input.states()) {
        amounts = input.amounts;
        variable = builder_.add_variable(-1, std::vector<double>(amounts.size()));
        builder_.add_table(std::vector{parents_[i], variable}, input.probabilities);
      }
      most += std::ranges::max(amounts);
      term.counted.push_back(variable);
      term.amounts.push_back(std::move(amounts));
    }
    const auto cap = static_cast<int>(std::min<std::int64_t>(most, with_slope(last_)));
    check_entries((cap + 1.0) * rows());
    const ByTotal fixed = fixed_total();
    // Most of a large fixed total is certain, so its leading zeros become a shift.
    const auto first =
        std::ranges::find_if(fixed, [](Wide chance) { return chance.mantissa != 0; });
    const ByTotal rest(first, fixed.end());
    const auto shift = static_cast<int>(first - fixed.begin());
    std::vector<std::vector<double>> logs(rows());
    for (int row = 0; row < rows(); ++row) {
      const ByTotal weights = weights_of(row);
      for (int total = 0; total <= cap; ++total)
        logs[row].push_back(log_expectation(rest, weights, shift + total));
    }
    finish(std::move(term), logs);
  }

  /// `logs` go by the node's state and by total.
  void finish(Term term, const std::vector<std::vector<double>>& logs) {
    term.cap = static_cast<int>(logs.front().size()) - 1;
    const auto ends_flat = [&](const std::vector<double>& row) {
      return row[term.cap - 1] == row[term.cap];
    };
    const int most = term.cap;
    while (term.cap > 0 && std::ranges::all_of(logs, ends_flat)) --term.cap;
    if (term.cap > 0 && logs.front().back() == kNever)
      term.cap = std::min(most, with_slope(term.cap));
    if (term.cap == 0) term = {};
    if (node_ >= 0) term.axes = {node_};
    std::vector<double> flat;
    for (const std::vector<double>& row : logs)
      flat.insert(flat.end(), row.begin(), row.begin() + term.cap + 1);
    builder_.add_term(std::move(term), std::move(flat));
  }

  /// The event that some input brings `level`, given that none brings more.
  [[nodiscard]] OrTerm reaching(int level) const {
    const auto hazard = [&](const Contribution& input, int state) {
      const double below = chance_within(input, state, 0, level - 1);
      const double at = chance_within(input, state, level, level);
      return at == 0 ? 0 : std::min(std::log1p(at / below), kCertain);
    };
    OrTerm term{.causes = {parents_.begin(), parents_.end()}, .leak = hazard(gate_.leak, 0)};
    for (const auto& input : gate_.inputs) {
      std::vector<double>& hazards = term.hazards.emplace_back();
      for (int state = 0; state < input->states(); ++state)
        hazards.push_back(hazard(*input, state));
    }
    return term;
  }

  /// A maximum is at a level when no input is above it and some input is at it.
  void write_levels() {
    std::vector<int> level_of(last_ + 1);
    const int variable = level_variable(level_of);
    const auto add_ceiling = [&](const Contribution& input, std::vector<int> scope) {
      std::vector<double> table;
      for (int state = 0; state < input.states(); ++state) {
        for (const int level : level_of) table.push_back(chance_within(input, state, 0, level));
      }
      scope.push_back(variable);
      builder_.add_table(scope, table);
    };
    add_ceiling(gate_.leak, {});
    for (std::size_t i = 0; i < parents_.size(); ++i) add_ceiling(*gate_.inputs[i], {parents_[i]});
    for (int state = 0; state <= last_; ++state) {
      if (level_of[state] == 0 || builder_.site(variable).priors[state] == kNever) continue;
      OrTerm term = reaching(level_of[state]);
      // At any other level the term is satisfied, as if by a cause that always fires.
      term.causes.push_back(variable);
      term.hazards.emplace_back(last_ + 1, kCertain)[state] = 0;
      builder_.add_or(std::move(term), 0, 1);
    }
  }

  /// The node itself if each level is one of its states, and otherwise a new variable.
  int level_variable(std::vector<int>& level_of) {
    for (int level = 0; level <= last_; ++level) level_of[level] = level;
    if (node_ >= 0 && std::ranges::is_permutation(gate_.state_of_total, level_of) &&
        states_ == last_ + 1) {
      for (int level = 0; level <= last_; ++level) level_of[output_.state(level)] = level;
      return node_;
    }
    std::vector<double> logs(last_ + 1);
    for (int level = 0; node_ < 0 && level <= last_; ++level)
      logs[level] = std::log(summed_[level]);
    const int variable = builder_.add_variable(-1, std::move(logs));
    if (node_ < 0) return variable;
    std::vector<double> table;
    for (int row = 0; row < rows(); ++row) {
      for (int level = 0; level <= last_; ++level) table.push_back(weight(row, level));
    }
    builder_.add_table(std::vector{node_, variable}, table);
    return variable;
  }

  GraphBuilder& builder_;
  const Gate& gate_;
  std::span<const int> parents_;
  int node_;  ///< -1 once it is summed out.
  int states_;
  engine::Output output_;
  int last_;                    ///< Greater totals weigh as this one does.
  std::vector<double> summed_;  ///< By total, if the node is summed out.
};

}  // namespace

void add_gate(GraphBuilder& builder, const Gate& gate, std::span<const int> scope,
              std::span<const double> likelihood) {
  GateWriter(builder, gate, scope, likelihood).write();
}

}  // namespace tallynet::anytime
