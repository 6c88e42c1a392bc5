// Decisions are solved from the last to the first. Each needs only the expected utility for each
// joint state of the choice and of what it knows, which is one joint query.
#include "tallynet/decisions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "network/modelling/separation.hpp"
#include "network/query/query.hpp"
#include "network/query/scratch_network.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

using engine::Role;
using engine::ScratchNetwork;
using engine::Structure;

/// An expected utility, with its positive and its negative part kept apart. Their sum, and not
/// their difference, tells how large its rounding error is.
struct Payoff {
  double gain;
  double loss;
  [[nodiscard]] double net() const { return gain - loss; }
  /// A difference that is only rounding is a tie, or else the plan would decide the choice.
  [[nodiscard]] bool beats(const Payoff& other) const {
    constexpr double kRounding = 1e-13;
    return net() > other.net() + kRounding * (gain + loss + other.gain + other.loss);
  }
};

/// The expected sum of the utilities, for each joint state of `given`.
///
/// A query knows only probabilities. So one utility is picked at random, and gives a gain or a loss
/// with a probability in proportion to its value. A chain of nodes makes that pick, one node for
/// each utility, so that no table has the parents of them all.
std::vector<Payoff> expected_sums(ScratchNetwork network, std::span<const UtilityTable> utilities,
                                  std::vector<int> given, const Evidence& evidence,
                                  const QueryOptions& options) {
  enum Outcome : std::uint8_t { kNothing, kGain, kLoss, kOutcomes };
  double scale = std::numeric_limits<double>::min();
  for (const UtilityTable& utility : utilities) {
    for (const double value : utility.values) scale = std::max(scale, std::abs(value));
  }
  int last = network.add(kOutcomes, {}, {1, 0, 0});
  double count = 0;
  for (const UtilityTable& utility : utilities) {
    const double picked = 1 / ++count;
    std::vector<double> table;
    for (const double value : utility.values) {
      for (int before = 0; before < kOutcomes; ++before) {
        std::array<double, kOutcomes> row{picked * (1 - std::abs(value) / scale)};
        row[value < 0 ? kLoss : kGain] = picked * std::abs(value) / scale;
        row[before] += 1 - picked;
        table.insert(table.end(), row.begin(), row.end());
      }
    }
    std::vector<int> parents = utility.parents;
    parents.push_back(last);
    last = network.add(kOutcomes, std::move(parents), std::move(table));
  }
  given.push_back(last);
  const std::vector<double> chances =
      joint(network.build(), given, evidence, options).probabilities;
  std::vector<Payoff> sums;
  for (const double* row = chances.data(); row != chances.data() + chances.size();
       row += kOutcomes) {
    const double total = row[kNothing] + row[kGain] + row[kLoss];
    sums.push_back({row[kGain] / total * count * scale, row[kLoss] / total * count * scale});
  }
  return sums;
}

std::vector<char> at_or_below(const Structure& structure, int variable) {
  std::vector<char> below(structure.variable_count());
  below[variable] = 1;
  for (std::vector<int> pending{variable}; !pending.empty();) {
    const int parent = pending.back();
    pending.pop_back();
    for (const engine::Mention& child : structure.mentions(parent)) {
      if (std::exchange(below[child.factor], 1) == 0) pending.push_back(child.factor);
    }
  }
  return below;
}

/// The decisions still to be made, in order.
std::vector<int> open_decisions(const Network& network, const Structure& structure,
                                std::span<const Role> roles) {
  const auto name = [&](int variable) { return in_quotes(structure.name(variable)); };
  std::vector<int> open;
  std::vector<char> below_last;
  for (const int variable : topological_order(network)) {
    if (!is_decision(network.factors()[variable]) || roles[variable] == Role::Fixed) continue;
    if (!open.empty() && below_last[variable] == 0) {
      throw ModelError("the decisions " + name(open.back()) + " and " + name(variable) +
                       " have no order; add an arc from the earlier to the later");
    }
    below_last = at_or_below(structure, variable);
    for (int v = 0; open.empty() && v < std::ssize(roles); ++v) {
      const bool is_made = is_decision(network.factors()[v]) && roles[v] == Role::Fixed;
      if (below_last[v] == 0 || roles[v] == Role::Free || is_made) continue;
      throw EvidenceError("the finding on " + name(v) + " comes after the decision " +
                          name(variable) + "; give the choice that was made as evidence too");
    }
    open.push_back(variable);
  }
  return open;
}

/// Marks as Fixed all that is known when a decision is made, and the decision itself.
std::vector<Role> known_at(const Network& network, const Structure& structure, int decision,
                           std::vector<Role> roles) {
  const std::vector<char> before =
      structure.relevant_factors(std::vector(roles.size(), Role::Free), {&decision, 1});
  for (int v = 0; v < std::ssize(roles); ++v) {
    if (before[v] == 0 || !is_decision(network.factors()[v])) continue;
    for (const int known : network.factors()[v].scope) roles[known] = Role::Fixed;
  }
  return roles;
}

/// In `later`, the later decisions are tables of their policies, and all other decisions are roots.
Policy best_policy(const Network& network, const ScratchNetwork& later, int decision,
                   std::span<const Role> known, const Evidence& evidence,
                   const QueryOptions& options) {
  const Network current = later.build();
  const Structure structure(current);
  const std::vector<char> below = at_or_below(structure, decision);
  std::vector<UtilityTable> affected;
  std::vector<int> sources;
  for (const UtilityTable& utility : network.utilities()) {
    if (std::ranges::none_of(utility.parents, [&](int parent) { return below[parent] != 0; }))
      continue;
    affected.push_back(utility);
    sources.insert(sources.end(), utility.parents.begin(), utility.parents.end());
  }
  std::vector<char> matters = engine::connected_to(structure, sources, known);
  for (const Finding& finding : evidence) {
    if (finding.likelihood.empty()) matters[finding.variable] = 0;
  }
  Policy policy{decision};
  for (int v = 0; v < std::ssize(known); ++v) {
    if (known[v] == Role::Fixed && matters[v] != 0 && v != decision) policy.given.push_back(v);
  }

  std::vector<int> asked = policy.given;
  asked.push_back(decision);
  const std::vector<Payoff> sums = expected_sums(later, affected, asked, evidence, options);
  const int choices = structure.states(decision);
  for (const Payoff* row = sums.data(); row != sums.data() + sums.size(); row += choices) {
    int best = 0;
    for (int choice = 1; choice < choices; ++choice) {
      if (row[choice].beats(row[best])) best = choice;
    }
    policy.choices.push_back(best);
  }
  return policy;
}

}  // namespace

std::vector<double> expected_utilities(const Network& network, const std::vector<int>& given,
                                       const Evidence& evidence, const QueryOptions& options) {
  // The scratch network has more variables, which must not be named by mistake.
  std::ignore = engine::Query(network, options).request(engine::Goal::Joint, evidence, given);
  const std::vector<Payoff> sums =
      expected_sums(ScratchNetwork(network), network.utilities(), given, evidence, options);
  std::vector<double> values(sums.size());
  std::ranges::transform(sums, values.begin(), &Payoff::net);
  return values;
}

Strategy decide(const Network& network, const Evidence& evidence, const QueryOptions& options) {
  if (network.utilities().empty()) throw ModelError("the network has no Utility node to decide by");
  const engine::Query query(network, options);
  const std::vector<Role> roles = query.request(engine::Goal::Joint, evidence, {}).roles;
  const std::vector<int> open = open_decisions(network, query.structure, roles);
  ScratchNetwork working(network);
  for (int v = 0; v < working.size(); ++v) {
    const int choices = query.structure.states(v);
    if (is_decision(network.factors()[v]))
      working.make_root(v, std::vector(choices, 1.0 / choices));
  }

  Strategy strategy{0, std::vector<Policy>(open.size()), network};
  for (std::size_t i = open.size(); i-- > 0;) {
    const int decision = open[i];
    const Policy& policy = strategy.policies[i] =
        best_policy(network, working, decision, known_at(network, query.structure, decision, roles),
                    evidence, options);
    Node& node = working.nodes[decision];
    node.parents = policy.given;
    node.table.assign(policy.choices.size() * node.states.size(), 0);
    for (std::size_t row = 0; row < policy.choices.size(); ++row)
      node.table[row * node.states.size() + policy.choices[row]] = 1;
    strategy.network.replace(node.name, Table{node.table, query.names(policy.given)});
  }
  strategy.expected_utility =
      expected_sums(working, network.utilities(), {}, evidence, options)[0].net();
  return strategy;
}

}  // namespace tallynet
