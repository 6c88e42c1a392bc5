// The k most probable explanations.
//
// The assignments are kept in disjoint sets, each of which holds one explanation already listed.
// The next best is the runner-up of one of those sets, and an OR gate that says "differs somewhere
// from the listed one" finds a runner-up in a single query.
#include <algorithm>
#include <optional>
#include <utility>

#include "network/query/scratch_network.hpp"
#include "network/reduce/logic/amounts.hpp"
#include "tallynet/diagnosis.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

struct Set {
  Evidence evidence;  ///< The caller's, with zeros for the states that are outside the set.
  std::vector<int> listed;
  std::optional<Explanation> runner_up = {};
};

void find_runner_up(Set& set, engine::ScratchNetwork network, const std::vector<int>& variables,
                    const QueryOptions& options) {
  Gate differs{GateKind::Custom, Combine::Max};
  differs.state_of_total = {0, 1};
  for (std::size_t i = 0; i < variables.size(); ++i) {
    std::vector<int> amounts(network.nodes[variables[i]].states.size(), 1);
    amounts[set.listed[i]] = 0;
    differs.inputs.push_back(engine::exact_input(std::move(amounts)));
  }
  Evidence evidence = set.evidence;
  evidence.push_back(
      {network.add(2, variables, {}, std::make_shared<const Gate>(std::move(differs))), 1});
  try {
    set.runner_up = marginal_map(network.build(), variables, evidence, options);
  } catch (const ImpossibleEvidence&) {
    set.runner_up.reset();
  }
}

std::vector<double>& weights_of(Evidence& evidence, int variable, int states) {
  const auto finding = std::ranges::find(evidence, variable, &Finding::variable);
  if (finding != evidence.end()) return finding->likelihood;
  return evidence.emplace_back(Finding{variable, -1, std::vector<double>(states, 1)}).likelihood;
}

}  // namespace

std::vector<Explanation> best_explanations(const Model& model, const std::vector<int>& variables,
                                           std::size_t count, const Evidence& evidence,
                                           const QueryOptions& options) {
  if (count == 0) return {};
  std::vector<Explanation> best{marginal_map(model, variables, evidence, options)};
  if (count == 1) return best;
  const engine::ScratchNetwork network(model);
  std::vector<Set> sets{{evidence, best[0].states}};
  for (std::size_t split = 0; best.size() < count;) {
    find_runner_up(sets[split], network, variables, options);
    if (sets.size() > 1) find_runner_up(sets.back(), network, variables, options);
    const auto score = [](const Set& set) {
      return set.runner_up ? std::optional(set.runner_up->log_probability) : std::nullopt;
    };
    split = std::ranges::max_element(sets, {}, score) - sets.begin();
    Set& old = sets[split];
    if (!old.runner_up) break;
    const Explanation& next = best.emplace_back(*old.runner_up);

    // Split the set at a variable in which the two differ, so that the runner-up has a set of its
    // own.
    const auto differing = std::ranges::mismatch(next.states, old.listed).in1 - next.states.begin();
    const int variable = variables[differing];
    const int states = model.variables()[variable].states.size();
    Set fresh{old.evidence, next.states};
    for (int state = 0; state < states; ++state)
      weights_of((state == next.states[differing] ? old : fresh).evidence, variable,
                 states)[state] = 0;
    sets.push_back(std::move(fresh));
  }
  return best;
}

}  // namespace tallynet
