// Marginals and draws. The hard parts are sampled. One exact query, with those parts pinned to a
// possible assignment, then answers for everything else and supplies the graph's missing constant.
#include <numeric>
#include <utility>

#include "network/anytime/call.hpp"
#include "network/anytime/sampling/sampler.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

/// The hard parts of a call, sampled.
struct HardParts {
  HardParts(Call& call, std::size_t draws)
      : targets(call.query.targets()),
        lowered(
            call.hard_parts(targets, std::vector<char>(call.model.variables().size(), 1), false)),
        first_state(call.model.variables().size(), -1) {
    int next = lowered.graph.states;
    for (const Site& site : lowered.graph.sites) {
      if (site.original >= 0) first_state[site.original] = site.first_state;
    }
    for (const Follower& follower : lowered.followers)
      first_state[follower.variable] =
          std::exchange(next, next + static_cast<int>(follower.likelihood.size()));
    for (const int target : targets) {
      if (first_state[target] < 0) exact_targets.push_back(target);
    }
    sampled = run_sampler(lowered, next == 0 ? 0 : call.seconds_for_hard_parts(), call.options.seed,
                          draws, call.query);
    if (!sampled.possible) call.give_up();
    pinned = call.pin(lowered.graph, sampled.possible->states());
    Held held;
    for (const Site& site : lowered.graph.sites)
      held.push_back(static_cast<char>(site.original >= 0));
    // The exact query sums the gates' noise, so the graph's weight must too.
    log_pinned_weight =
        lowered.graph.has_hidden_noise()
            ? BlockSolver(lowered.graph, {}, call.options.memory, call.query.context)
                  .log_total({held}, *sampled.possible)
            : sampled.possible->log_weight({});
  }

  std::vector<int> targets;
  Lowered lowered;
  std::vector<int> first_state;  ///< By variable: its place in the sampled marginals, or -1.
  std::vector<int> exact_targets;
  Sampled sampled;
  Call::Pinned pinned;
  double log_pinned_weight = 0;
};

}  // namespace

Estimate infer(const Model& model, const Evidence& evidence, const Options& options) {
  Call call(model, evidence, options);
  Estimate estimate;
  if (call.attempt_whole([&](const QueryOptions& timed) {
        estimate = {tallynet::infer(model, evidence, timed)};
      })) {
    estimate.errors.resize(estimate.probabilities.size());
    return estimate;
  }
  call.query.check_variables(call.query.targets());
  const HardParts hard(call, 0);
  const Posterior exact =
      tallynet::infer(model, hard.pinned.evidence, call.with_targets(hard.exact_targets));
  estimate.variables = hard.targets;
  estimate.offsets = {0};
  std::size_t next_exact = 0;
  for (const int target : hard.targets) {
    const int first = hard.first_state[target];
    for (int s = 0; s < model.variables()[target].states.size(); ++s) {
      estimate.probabilities.push_back(first < 0 ? exact.probabilities[next_exact++]
                                                 : hard.sampled.marginals[first + s]);
      estimate.errors.push_back(first < 0 ? 0 : hard.sampled.errors[first + s]);
    }
    estimate.offsets.push_back(estimate.probabilities.size());
  }
  estimate.log_evidence = exact.log_evidence + hard.pinned.log_likelihood - hard.log_pinned_weight +
                          hard.sampled.log_total;
  estimate.stats = exact.stats;
  estimate.approximate = !hard.sampled.marginals.empty();
  if (hard.lowered.graph.size() > 0) estimate.log_evidence_error = hard.sampled.log_total_error;
  estimate.converged = !estimate.approximate || hard.sampled.converged;
  return estimate;
}

Estimate pool(const std::vector<Estimate>& runs) {
  if (runs.empty()) throw ModelError("there are no estimates to pool");
  for (const Estimate& run : runs) {
    if (run.variables != runs.front().variables || run.offsets != runs.front().offsets)
      throw ModelError("estimates can be pooled only if they have the same targets");
    if (!run.approximate || runs.size() == 1) return run;
  }
  std::vector<Run> views;
  views.reserve(runs.size());
  for (const Estimate& run : runs) views.push_back({run.log_evidence, run.probabilities});
  const Agreement together = compare(views, 0);
  const auto count = static_cast<double>(runs.size());
  // The runs' own errors are known better than the spread of so few, unless that is far greater.
  const auto error = [&](const auto& value, const auto& own_error) {
    double mean = 0;
    for (const Estimate& run : runs) mean += value(run) / count;
    double own = 0;
    double spread = 0;
    for (const Estimate& run : runs) {
      own += std::pow(own_error(run) / count, 2);
      spread += std::pow(value(run) - mean, 2) / (count * (count - 1));
    }
    return std::sqrt(std::max(own, spread));
  };
  Estimate pooled = runs.front();
  pooled.probabilities = together.marginals;
  for (std::size_t at = 0; at < pooled.errors.size(); ++at) {
    const bool exact =
        std::ranges::all_of(runs, [&](const Estimate& run) { return run.errors[at] == 0; });
    pooled.errors[at] = exact ? 0
                              : error([&](const Estimate& run) { return run.probabilities[at]; },
                                      [&](const Estimate& run) { return run.errors[at]; });
  }
  pooled.log_evidence = together.log_total;
  // A large error of ln Z is mostly a shortfall, which all runs share and pooling does not shrink.
  const double least = std::ranges::min(runs, {}, &Estimate::log_evidence_error).log_evidence_error;
  pooled.log_evidence_error = std::max(
      least > 1 ? least : 0, error([](const Estimate& run) { return run.log_evidence; },
                                   [](const Estimate& run) { return run.log_evidence_error; }));
  pooled.converged = together.holds() && std::ranges::all_of(runs, &Estimate::converged);
  return pooled;
}

Draws sample(const Model& model, std::size_t count, const Evidence& evidence,
             const Options& options) {
  Call call(model, evidence, options);
  Draws draws;
  if (call.attempt_whole([&](const QueryOptions& timed) {
        draws.states = tallynet::sample(model, count, options.seed, evidence, timed);
      }))
    return draws;
  call.query.check_variables(call.query.targets());
  const std::size_t width = model.variables().size();
  const Budget machine(0);
  if (const double need =
          3.0 * sizeof(int) * static_cast<double>(width) * static_cast<double>(count);
      !machine.allows(need))
    machine.refuse("drawing " + std::to_string(count) + " samples", need, {});
  const HardParts hard(call, count);
  const std::vector<std::int32_t> exact = tallynet::sample(
      model, count, options.seed, hard.pinned.evidence, call.with_targets(hard.exact_targets));
  // Shuffled, the first few rows are as good as any. A failed chain's share is made up by repeats.
  std::vector<std::size_t> rows(hard.sampled.draws.size() / width);
  std::iota(rows.begin(), rows.end(), 0);
  Random random(options.seed, 1);
  shuffle(rows, random);
  std::size_t next_exact = 0;
  for (const int target : hard.targets) {
    for (std::size_t d = 0; d < count; ++d) {
      draws.states.push_back(hard.first_state[target] < 0
                                 ? exact[next_exact++]
                                 : hard.sampled.draws[rows[d % rows.size()] * width + target]);
    }
  }
  draws.approximate = !hard.sampled.marginals.empty();
  draws.converged = !draws.approximate || hard.sampled.converged;
  return draws;
}

}  // namespace tallynet::anytime
