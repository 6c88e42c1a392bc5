// Interchangeable parents: two-state roots with one prior, counted alike by the same Sum gates.
#pragma once

#include <span>
#include <vector>

#include "network/reduce/domains.hpp"
#include "network/reduce/tally.hpp"
#include "support/wide.hpp"

namespace tallynet::engine {

/// Twins act through one number: how many of them are in their second state.
struct TwinGroup {
  int leader = 0;  ///< The twin that stands for all; they share its posterior.
  int members = 1;
  int gates = 0;  ///< How many count them.
  Window counts;  ///< The numbers that the gates leave possible.
  int axis = -1;  ///< Over those numbers, once it is made.
};

struct Twins {
  std::vector<TwinGroup> groups;
  std::vector<int> group_of;  ///< By variable; -1 for one without twins. Empty if none has any.

  [[nodiscard]] TwinGroup* find(int variable) {
    return group_of.empty() || group_of[variable] < 0 ? nullptr : &groups[group_of[variable]];
  }
};

Twins find_twins(const Structure& structure, const Request& request, const LiveFactors& live,
                 const Domains& domains, std::span<const Slack> slack);

/// Calls add(state, count, P(the leader is in `state`, and `count` twins are in the second state)).
template <class Add>
void for_each_twin_count(const TwinGroup& group, std::span<const double> prior, Add add) {
  const Wide off(prior[0]);
  const Wide on(prior[1]);
  const Wide odds = on / off;
  const int others = group.members - 1;
  Wide binomial(1.0);
  Wide square = off;
  for (int bits = others; bits > 0; bits /= 2, square = (square * square).tidy()) {
    if (bits % 2 == 1) binomial = binomial * square;
  }
  for (int n = 0; n <= std::min(others, group.counts.last()); ++n) {
    if (n >= group.counts.first) add(0, n, binomial * off);
    if (n + 1 >= group.counts.first && n < group.counts.last()) add(1, n + 1, binomial * on);
    binomial = Wide(binomial.mantissa * odds.mantissa * (others - n) / (n + 1),
                    binomial.exponent + odds.exponent);
  }
}

}  // namespace tallynet::engine
