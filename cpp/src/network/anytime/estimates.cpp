// Marginals and draws. The hard parts are sampled. One exact query, with those parts pinned to a
// possible assignment, then answers for everything else and supplies the graph's missing constant.
#include <iterator>
#include <utility>

#include "network/anytime/call.hpp"
#include "network/anytime/sampling/sampler.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

/// The log of the weight that the graph gives the model's variables in these states. The exact
/// query sums the gates' hidden noise, so this must too.
double log_weight_of(const FactorGraph& graph, const Particle& particle, engine::Query& query) {
  if (!graph.has_hidden_noise()) return particle.log_weight({});
  Held held;
  for (const Site& site : graph.sites) held.push_back(static_cast<char>(site.original >= 0));
  return BlockSolver(graph, {}, query.options.memory, query.context).log_total({held}, particle);
}

/// The hard parts of a call, sampled. Independent ones are sampled apart: together, their modes
/// would multiply.
struct HardParts {
  HardParts(Call& call, std::size_t draws)
      : targets(call.query.targets()), places(call.model.variables().size()) {
    constexpr int kMostGroups = 16;
    Lowered whole = call.hard_parts(targets, std::vector<char>(places.size(), 1), false);
    int left = size_of(whole);
    if (left > 0) groups = split(std::move(whole), call.query.structure, kMostGroups);
    for (int group = 0; group < std::ssize(groups); ++group) place_variables(group);
    std::vector<std::vector<int>> drawn(groups.size());
    for (const int target : targets) {
      Place& place = places[target];
      std::vector<int>& list = place.group < 0 ? exact_targets : drawn[place.group];
      place.column = list.size();
      list.push_back(target);
    }

    std::vector<int> variables;
    std::vector<int> states;
    Random random(call.options.seed);
    for (const Lowered& group : groups) {
      const double seconds = call.seconds_for_hard_parts() * size_of(group) / left;
      left -= size_of(group);
      const std::vector<int>& own = drawn[sampled.size()];
      widths.push_back(own.size());
      const Sampled& found = sampled.emplace_back(
          run_sampler(group, seconds, random.bits(), {draws, own}, call.query));
      if (!found.possible) call.give_up();
      std::ranges::copy(group.graph.originals(), std::back_inserter(variables));
      std::ranges::copy(found.possible->states(), std::back_inserter(states));
      log_gain += found.log_total - log_weight_of(group.graph, *found.possible, call.query);
      if (group.graph.size() > 0) log_error = std::hypot(log_error, found.log_total_error);
    }
    pinned = call.pin(variables, states);
  }

  void place_variables(int group) {
    for (const Site& site : groups[group].graph.sites) {
      if (site.original >= 0) places[site.original] = {group, site.first_state};
    }
    int next = groups[group].graph.states;
    for (const Follower& follower : groups[group].followers) {
      places[follower.variable] = {group, next};
      next += static_cast<int>(follower.likelihood.size());
    }
  }

  [[nodiscard]] bool converged() const { return std::ranges::all_of(sampled, &Sampled::converged); }

  /// Where a variable's numbers are.
  struct Place {
    int group = -1;          ///< -1 if the exact query has them.
    int first_state = 0;     ///< In the group's marginals.
    std::size_t column = 0;  ///< Among the group's targets, or among the exact ones.
  };

  std::vector<int> targets;
  std::vector<int> exact_targets;
  std::vector<Place> places;  ///< By variable.
  std::vector<Lowered> groups;
  std::vector<Sampled> sampled;     ///< By group.
  std::vector<std::size_t> widths;  ///< By group: how many targets it has.
  Call::Pinned pinned;
  double log_gain = 0;  ///< The log of the parts' total weight, over that of the pinned assignment.
  double log_error = 0;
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
  for (const int target : hard.targets) {
    const auto [group, first, column] = hard.places[target];
    for (int s = 0; s < model.variables()[target].states.size(); ++s) {
      estimate.probabilities.push_back(group < 0 ? exact.probabilities[exact.offsets[column] + s]
                                                 : hard.sampled[group].marginals[first + s]);
      estimate.errors.push_back(group < 0 ? 0 : hard.sampled[group].errors[first + s]);
    }
    estimate.offsets.push_back(estimate.probabilities.size());
  }
  estimate.log_evidence = exact.log_evidence + hard.pinned.log_likelihood + hard.log_gain;
  estimate.log_evidence_error = hard.log_error;
  estimate.stats = exact.stats;
  estimate.approximate = !hard.groups.empty();
  estimate.converged = hard.converged();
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
  // So few runs can agree by chance, so their spread only ever raises what their own errors give.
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
  const std::size_t width = call.query.targets().size();
  const Budget machine(0);
  if (const double need =
          3.0 * sizeof(int) * static_cast<double>(width) * static_cast<double>(count);
      !machine.allows(need))
    machine.refuse("drawing " + std::to_string(count) + " samples", need, {});
  const HardParts hard(call, count);
  const std::vector<std::int32_t> exact = tallynet::sample(
      model, count, options.seed, hard.pinned.evidence, call.with_targets(hard.exact_targets));
  // The rows are shuffled, so that the first few are as good as any, and the groups independent.
  // A failed chain's share is made up by repeats.
  Random random(options.seed, 1);
  std::vector<std::vector<std::size_t>> rows;
  for (std::size_t group = 0; group < hard.groups.size(); ++group) {
    const std::size_t columns = std::max<std::size_t>(hard.widths[group], 1);
    shuffle(
        rows.emplace_back(indices_below<std::size_t>(hard.sampled[group].draws.size() / columns)),
        random);
  }
  constexpr std::size_t kRowsInCache = 256;
  draws.states.resize(width * count);
  for (std::size_t first = 0; first < count; first += kRowsInCache) {
    call.query.context.poll();
    for (std::size_t nth = 0; nth < width; ++nth) {
      const auto [group, first_state, column] = hard.places[hard.targets[nth]];
      for (std::size_t d = first; d < std::min(first + kRowsInCache, count); ++d) {
        draws.states[nth * count + d] =
            group < 0
                ? exact[column * count + d]
                : hard.sampled[group]
                      .draws[rows[group][d % rows[group].size()] * hard.widths[group] + column];
      }
    }
  }
  draws.approximate = !hard.groups.empty();
  draws.converged = hard.converged();
  return draws;
}

}  // namespace tallynet::anytime
