// Making the inputs of a gate from other inputs.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "network/reduce/gate_parts.hpp"

namespace tallynet::engine {

using Input = std::shared_ptr<const Contribution>;

/// Whether each state is certain to bring one amount.
inline bool is_exact(const Contribution& input) {
  for (int state = 0; !input.is_mapping() && state < input.states(); ++state) {
    const Bounds bounds = amount_bounds(input, state);
    if (bounds.low != bounds.high) return false;
  }
  return true;
}

/// The amount that a state brings to an exact input.
inline int amount_of(const Contribution& input, int state = 0) {
  return amount_bounds(input, state).low;
}

inline std::vector<int> distinct(std::vector<int> amounts) {
  std::ranges::sort(amounts);
  amounts.erase(std::unique(amounts.begin(), amounts.end()), amounts.end());
  return amounts;
}

inline Input exact_input(std::vector<int> amount_of_state) {
  Contribution input{distinct(amount_of_state)};
  input.amount_of_state = std::move(amount_of_state);
  return std::make_shared<const Contribution>(std::move(input));
}

/// An input with `states` states, each of which acts as state_of(state) does in `input`, and whose
/// amounts have gone through `change`.
template <class StateOf, class Change>
Contribution remapped(const Contribution& input, int states, StateOf state_of, Change change) {
  Contribution result{input.amounts};
  for (int& amount : result.amounts) amount = change(amount);
  result.amounts = distinct(std::move(result.amounts));
  if (!input.is_mapping()) result.probabilities.resize(states * result.amounts.size());
  for (int state = 0; state < states; ++state) {
    input.for_each_amount(state_of(state), [&](int amount, double probability) {
      if (input.is_mapping()) return result.amount_of_state.push_back(change(amount));
      const auto column =
          std::ranges::lower_bound(result.amounts, change(amount)) - result.amounts.begin();
      result.probabilities[state * result.amounts.size() + column] += probability;
    });
  }
  return result;
}

template <class Change>
Contribution with_amounts(const Contribution& input, Change change) {
  return remapped(input, input.states(), [](int state) { return state; }, change);
}

}  // namespace tallynet::engine
