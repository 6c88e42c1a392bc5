// Small views of a gate that several reductions share.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tallynet/gate.hpp"

namespace tallynet::engine {

/// The least and greatest of some amounts.
struct Bounds {
  int low = std::numeric_limits<int>::max();
  int high = 0;

  void widen(Bounds other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// The amounts that a parent in `state` can bring.
inline Bounds amount_bounds(const Contribution& input, int state) {
  if (input.is_mapping()) return {input.amount_of_state[state], input.amount_of_state[state]};
  std::size_t first = 0;
  std::size_t last = input.amounts.size() - 1;
  const double* row = input.probabilities.data() + state * input.amounts.size();
  while (first < last && row[first] == 0) ++first;
  while (last > first && row[last] == 0) --last;
  return {input.amounts[first], input.amounts[last]};
}

/// The chances that a parent in `state` brings nothing, and that it brings something.
inline std::array<double, 2> quiet_or_fires(const Contribution& input, int state) {
  std::array<double, 2> chances{};
  input.for_each_amount(state,
                        [&](int amount, double chance) { chances[amount > 0 ? 1 : 0] += chance; });
  return chances;
}

/// Remembers the last input's bounds by state, since neighbouring inputs are mostly one and the
/// same.
class InputBounds {
 public:
  std::span<const Bounds> by_state(const Contribution& input) {
    if (&input != input_) {
      input_ = &input;
      bounds_.resize(input.states());
      for (int s = 0; s < std::ssize(bounds_); ++s) bounds_[s] = amount_bounds(input, s);
    }
    return bounds_;
  }

  /// Over the states that are alive, without a branch on which those are.
  Bounds over(const Contribution& input, const char* alive) {
    Bounds all;
    for (const Bounds& own : by_state(input)) {
      const int mask = -static_cast<int>(*alive++);
      all.widen({own.low | (~mask & std::numeric_limits<int>::max()), own.high & mask});
    }
    return all;
  }

 private:
  const Contribution* input_ = nullptr;
  std::vector<Bounds> bounds_;
};

/// The step from a gate's total to its node's state.
class Output {
 public:
  Output() = default;
  Output(const Gate& gate, int states)
      : state_of_total_(gate.state_of_total.empty() ? nullptr : gate.state_of_total.data()),
        table_(gate.output_table.data()),
        states_(states),
        last_row_(static_cast<int>(is_function() ? gate.state_of_total.size()
                                                 : gate.output_table.size() / states) -
                  1) {}

  [[nodiscard]] bool is_function() const { return state_of_total_ != nullptr; }
  [[nodiscard]] int last_row() const { return last_row_; }
  [[nodiscard]] int row(std::int64_t total) const {
    return static_cast<int>(std::min<std::int64_t>(total, last_row_));
  }
  /// Only for a function.
  [[nodiscard]] int state(int row) const { return state_of_total_[row]; }
  [[nodiscard]] std::size_t position(int row, int state) const {
    return static_cast<std::size_t>(row) * states_ + state;
  }
  [[nodiscard]] double probability(int row, int state) const {
    return is_function() ? static_cast<double>(state_of_total_[row] == state)
                         : table_[position(row, state)];
  }

  /// Calls visit(state) for each state that is alive and that the row can give.
  template <class Visit>
  void for_each_state(int row, const char* alive, Visit visit) const {
    const int first = is_function() ? state(row) : 0;
    for (int s = first; s < (is_function() ? first + 1 : states_); ++s) {
      if (alive[s] != 0 && probability(row, s) != 0) visit(s);
    }
  }
  [[nodiscard]] bool is_possible(int row, const char* alive) const {
    bool possible = false;
    for_each_state(row, alive, [&](int /*state*/) { possible = true; });
    return possible;
  }
  /// Whether two rows agree on all states that are alive.
  [[nodiscard]] bool agree(int a, int b, const char* alive) const {
    if (is_function()) return state(a) == state(b) || (alive[state(a)] | alive[state(b)]) == 0;
    for (int s = 0; s < states_; ++s) {
      if (alive[s] != 0 && probability(a, s) != probability(b, s)) return false;
    }
    return true;
  }

 private:
  const int* state_of_total_ = nullptr;
  const double* table_ = nullptr;
  int states_ = 0;
  int last_row_ = 0;
};

}  // namespace tallynet::engine
