#include "network/run/evaluate.hpp"

#include <algorithm>
#include <numeric>

#include "network/run/traceback.hpp"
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
bool find_marginals(Runner<Number>& runner, const Plan& plan, const Case& evidence,
                    Outcome& outcome) {
  std::vector<int> slice(plan.slicing.sizes.size());
  std::vector<double> in_slice(slice.empty() ? 0 : plan.results);
  double* const marginals = slice.empty() ? outcome.results.data() : in_slice.data();
  do {
    if (!runner.collect(evidence, slice)) return false;
    const Wide total = runner.total();
    if (total.mantissa == 0) continue;
    const bool in_range = runner.distribute([&](Runner<Number>& reader, const Step& step) {
      reader.read_marginal(step, marginals + plan.readouts[step.index].offset);
    });
    if (!in_range) return false;
    const Wide before = outcome.total;
    outcome.total = (outcome.total += total).tidy();
    if (in_slice.empty()) continue;
    const RangeWatch forgiving;  // A slice that weighs under 1e-308 changes no probability.
    const auto old_weight = static_cast<double>(before / outcome.total);
    const auto new_weight = static_cast<double>(total / outcome.total);
    for (std::size_t i = 0; i < in_slice.size(); ++i) {
      outcome.results[i] = outcome.results[i] * old_weight + in_slice[i] * new_weight;
    }
  } while (advance(slice, plan.slicing));
  return true;
}

/// The total must be known first, so a sliced plan goes through its slices twice.
template <class Number>
bool find_derivatives(Runner<Number>& runner, const Plan& plan, const Case& evidence,
                      const std::optional<Wide>& divisor, Outcome& outcome) {
  std::vector<int> slice(plan.slicing.sizes.size());
  do {
    if (!runner.collect(evidence, slice)) return false;
    outcome.total = (outcome.total += runner.total()).tidy();
  } while (advance(slice, plan.slicing));
  if (!divisor && outcome.total.mantissa == 0) return true;
  const Wide weight = Wide(1.0) / divisor.value_or(outcome.total);
  do {
    if (!slice.empty() && !runner.collect(evidence, slice)) return false;
    const bool in_range = runner.distribute([&](Runner<Number>& reader, const Step& step) {
      reader.add_derivative(step, &weight, &outcome.results[plan.readouts[step.index].offset]);
    });
    if (!in_range) return false;
  } while (advance(slice, plan.slicing));
  return true;
}

/// Each draw first picks its slice, by the slices' totals; the slices picked then run again.
template <class Number>
bool choose(Runner<Number>& runner, const Plan& plan, const Case& evidence,
            const RunOptions& options, Outcome& outcome) {
  const bool maximises = plan.problem->flags.maximises;
  std::vector<int> slice(plan.slicing.sizes.size());
  std::vector<Wide> totals;
  do {
    if (!runner.collect(evidence, slice)) return false;
    totals.push_back(runner.total());
    outcome.total = maximises ? std::max(outcome.total, totals.back())
                              : (outcome.total += totals.back()).tidy();
  } while (advance(slice, plan.slicing));
  if (outcome.total.mantissa == 0) return true;

  Random random(options.seed);
  std::vector<std::vector<std::uint32_t>> draws_in(totals.size());
  {
    const RangeWatch forgiving;
    std::vector<double> shares;
    shares.reserve(totals.size());
    for (const Wide& total : totals) shares.push_back(static_cast<double>(total / outcome.total));
    const auto best = std::ranges::max_element(shares) - shares.begin();
    std::partial_sum(shares.begin(), shares.end(), shares.begin());
    for (std::uint32_t draw = 0; draw < options.draws; ++draw) {
      const auto drawn =
          std::ranges::upper_bound(shares, random.uniform() * shares.back()) - shares.begin();
      draws_in[maximises ? best : drawn].push_back(draw);
    }
  }
  outcome.choices.resize(plan.problem->axes.size() * options.draws);
  for (const std::vector<std::uint32_t>& own : draws_in) {
    if (!own.empty()) {
      if (!slice.empty() && !runner.collect(evidence, slice)) return false;
      Traceback<Number> traceback(plan, runner.compiled(), slice, own, options.draws, random,
                                  outcome.choices, runner.context());
      const bool in_range = runner.distribute([&](Runner<Number>& /*itself*/, const Step& step) {
        const TreeNode& node = plan.tree.nodes[step.index];
        traceback.step(step, runner.table(node.left), runner.table(node.right));
        if (own.size() > 1) runner.context().poll();  // The runner's own polls suffice for one.
      });
      if (!in_range) return false;
    }
    advance(slice, plan.slicing);
  }
  return true;
}

}  // namespace

template <class Number>
std::optional<Outcome> evaluate(const Plan& plan, const CompiledPlan* compiled,
                                const Case& evidence, const RunOptions& options, Context& context) {
  Runner<Number> runner(plan, compiled, context);
  Outcome outcome{.results = std::vector<double>(plan.results)};
  const Answer answer = plan.problem->flags.answer;
  const bool in_range = answer == Answer::States ? choose(runner, plan, evidence, options, outcome)
                        : answer == Answer::Marginals
                            ? find_marginals(runner, plan, evidence, outcome)
                            : find_derivatives(runner, plan, evidence, options.divisor, outcome);
  outcome.first_zero = runner.first_zero;
  return in_range ? std::optional(std::move(outcome)) : std::nullopt;
}

template std::optional<Outcome> evaluate<double>(const Plan&, const CompiledPlan*, const Case&,
                                                 const RunOptions&, Context&);
template std::optional<Outcome> evaluate<Wide>(const Plan&, const CompiledPlan*, const Case&,
                                               const RunOptions&, Context&);

}  // namespace tallynet::engine
