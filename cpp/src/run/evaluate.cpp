#include "run/evaluate.hpp"

#include <algorithm>
#include <numeric>

#include "run/traceback.hpp"
#include "support/random.hpp"

namespace tallynet::engine {
namespace {

/// Steps to the next slice; false after the last.
bool advance(std::vector<int>& slice, const Slicing& slicing) {
  for (std::size_t i = 0; i < slice.size(); ++i) {
    if (++slice[i] < slicing.sizes[i]) return true;
    slice[i] = 0;
  }
  return false;
}

template <class Number>
bool differentiate(Machine<Number>& machine, const Plan& plan, const Case& evidence,
                   Outcome& outcome) {
  const bool for_marginals = plan.problem->goal == Goal::Marginals;
  for_marginals ? outcome.marginals.resize(plan.results) : outcome.derivatives.resize(plan.results);
  std::vector<int> slice(plan.slicing.sizes.size());
  std::vector<double> in_slice(slice.empty() ? 0 : outcome.marginals.size());
  double* const marginals = slice.empty() ? outcome.marginals.data() : in_slice.data();
  do {
    if (!machine.collect(evidence, slice)) return false;
    const Wide total = machine.total();
    if (total.mantissa == 0 && for_marginals) continue;
    const bool in_range = machine.distribute([&](const Step& step) {
      const std::size_t offset = plan.readings[step.index].offset;
      for_marginals ? machine.read_marginal(step, marginals + offset)
                    : machine.add_derivative(step, outcome.derivatives.data() + offset);
    });
    if (!in_range) return false;
    const Wide before = outcome.total;
    outcome.total = (outcome.total += total).tidy();
    if (in_slice.empty()) continue;
    const RangeWatch forgiving;  // A slice that weighs under 1e-308 changes no probability.
    const auto old_weight = static_cast<double>(before / outcome.total);
    const auto new_weight = static_cast<double>(total / outcome.total);
    for (std::size_t i = 0; i < in_slice.size(); ++i) {
      outcome.marginals[i] = outcome.marginals[i] * old_weight + in_slice[i] * new_weight;
    }
  } while (advance(slice, plan.slicing));
  return true;
}

/// Each draw first picks its slice, by the slices' totals; the slices picked then run again.
template <class Number>
bool choose(Machine<Number>& machine, const Plan& plan, const Case& evidence, Draws draws,
            Outcome& outcome) {
  const bool maximises = plan.problem->goal == Goal::Maximum;
  std::vector<int> slice(plan.slicing.sizes.size());
  std::vector<Wide> totals;
  do {
    if (!machine.collect(evidence, slice)) return false;
    totals.push_back(machine.total());
    outcome.total = maximises ? std::max(outcome.total, totals.back())
                              : (outcome.total += totals.back()).tidy();
  } while (advance(slice, plan.slicing));
  if (outcome.total.mantissa == 0) return true;

  Random random(draws.seed);
  std::vector<std::vector<std::uint32_t>> draws_in(totals.size());
  {
    const RangeWatch forgiving;
    std::vector<double> shares;
    shares.reserve(totals.size());
    for (const Wide& total : totals) shares.push_back(static_cast<double>(total / outcome.total));
    const auto best = std::ranges::max_element(shares) - shares.begin();
    std::partial_sum(shares.begin(), shares.end(), shares.begin());
    for (std::uint32_t draw = 0; draw < draws.count; ++draw) {
      const auto drawn =
          std::ranges::upper_bound(shares, random.uniform() * shares.back()) - shares.begin();
      draws_in[maximises ? best : drawn].push_back(draw);
    }
  }
  outcome.choices.resize(plan.problem->axes.size());
  for (const std::vector<std::uint32_t>& own : draws_in) {
    if (!own.empty()) {
      if (!slice.empty() && !machine.collect(evidence, slice)) return false;
      Traceback<Number> traceback(plan, slice, own, draws.count, random, outcome.choices);
      const bool in_range = machine.distribute([&](const Step& step) {
        const TreeNode& node = plan.tree.nodes[step.index];
        traceback.step(step, machine.table(node.left), machine.table(node.right));
        machine.poll();
      });
      if (!in_range) return false;
    }
    advance(slice, plan.slicing);
  }
  return true;
}

}  // namespace

template <class Number>
std::optional<Outcome> evaluate(const Plan& plan, const Program* program, const Case& evidence,
                                Draws draws, Context& context) {
  Machine<Number> machine(plan, program, context);
  Outcome outcome;
  const Goal goal = plan.problem->goal;
  const bool in_range = goal == Goal::Maximum || goal == Goal::Sample
                            ? choose(machine, plan, evidence, draws, outcome)
                            : differentiate(machine, plan, evidence, outcome);
  outcome.first_zero = machine.first_zero;
  return in_range ? std::optional(std::move(outcome)) : std::nullopt;
}

template std::optional<Outcome> evaluate<double>(const Plan&, const Program*, const Case&, Draws,
                                                 Context&);
template std::optional<Outcome> evaluate<Wide>(const Plan&, const Program*, const Case&, Draws,
                                               Context&);

}  // namespace tallynet::engine
