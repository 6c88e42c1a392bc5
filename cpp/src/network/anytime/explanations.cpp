// The search maximises every variable of the hard parts. Where some should have been summed, its
// answer is only a start, which exact queries on a few variables at a time then improve.
#include <utility>

#include "network/anytime/call.hpp"
#include "network/anytime/search/search.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

bool is_noiseless(const Gate* gate) {
  const auto is_certain = [](const Contribution& input) {
    return std::ranges::all_of(input.probabilities,
                               [](double chance) { return chance == 0 || chance == 1; });
  };
  return gate != nullptr && gate->output_table.empty() && is_certain(gate->leak) &&
         std::ranges::all_of(gate->inputs, [&](const auto& input) { return is_certain(*input); });
}

/// The best states of the variables at the `free` positions, with the others as in `best`. Returns
/// false, having changed nothing, if that takes over `seconds`.
bool improve(Call& call, BestFound& best, std::span<const int> free, double seconds) {
  std::vector<int> held = best.variables;
  std::vector<int> variables;
  for (const int position : free) variables.push_back(std::exchange(held[position], -1));
  const Call::Pinned pinned = call.pin(held, best.states);
  return call.attempt(seconds, [&](const QueryOptions& timed) {
    QueryOptions no_targets = timed;
    no_targets.targets.emplace();
    const Explanation found =
        free.empty()
            ? Explanation{.log_probability =
                              tallynet::infer(call.model, pinned.evidence, no_targets).log_evidence}
            : tallynet::marginal_map(call.model, variables, pinned.evidence, timed);
    for (std::size_t i = 0; i < free.size(); ++i) best.states[free[i]] = found.states[i];
    best.log_probability = found.log_probability + pinned.log_likelihood;
    best.stats = found.stats;
  });
}

/// Frees random sets of variables, which grow while they are quick to solve and shrink otherwise.
void climb(Call& call, BestFound& best) {
  Random random(call.options.seed, 1);
  std::vector<int> positions = indices_below(best.variables.size());
  for (std::size_t size = 1; !best.optimal && !call.deadline.passed();) {
    call.query.context.poll();
    size = std::min(size, positions.size());
    for (std::size_t i = 0; i < size; ++i)
      std::swap(positions[i], positions[i + random.bits() % (positions.size() - i)]);
    const Deadline quick(call.deadline.seconds() / 100);
    const bool solved = improve(call, best, std::span(positions).first(size),
                                std::min(call.deadline.left(), call.deadline.seconds() / 5));
    best.optimal = solved && size == positions.size();
    size = solved && !quick.passed() ? size + 1 + size / 4 : (size + 1) / 2;
  }
}

/// For a sum that is itself past exact reach: the better of `best` and of each variable's likeliest
/// state, by estimates.
void choose_by_sampling(Call& call, BestFound& best) {
  Options options = call.options;
  static_cast<QueryOptions&>(options) = call.with_targets(best.variables);
  options.time_limit = call.deadline.left() / 3;
  std::vector<std::vector<int>> candidates{best.states};
  if (!call.deadline.passed()) {
    const Estimate marginals = anytime::infer(call.model, call.evidence, options);
    std::vector<int> likeliest;
    for (const int variable : best.variables) {
      const std::span<const double> chances = marginals[variable];
      likeliest.push_back(static_cast<int>(std::ranges::max_element(chances) - chances.begin()));
    }
    if (likeliest != best.states && !call.deadline.passed()) candidates.push_back(likeliest);
  }
  options.targets.emplace();
  best.log_probability = kNever;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    options.time_limit = call.deadline.left() / static_cast<double>(candidates.size() - i);
    const Call::Pinned pinned = call.pin(best.variables, candidates[i]);
    try {
      const Estimate found = anytime::infer(call.model, pinned.evidence, options);
      if (found.log_evidence + pinned.log_likelihood <= best.log_probability) continue;
      best.states = candidates[i];
      best.log_probability = found.log_evidence + pinned.log_likelihood;
      best.log_probability_error = found.log_evidence_error;
    } catch (const Error&) {  // The likeliest states need not be possible together.
      if (i == 0) throw;
    }
  }
}

}  // namespace

BestFound marginal_map(const Model& model, const std::vector<int>& variables,
                       const Evidence& evidence, const Options& options) {
  Call call(model, evidence, options);
  BestFound best;
  if (call.attempt_whole([&](const QueryOptions& timed) {
        best = {tallynet::marginal_map(model, variables, evidence, timed), true};
      }))
    return best;
  call.query.check_variables(variables);
  std::vector<char> summed(model.variables().size(), 1);
  for (const int variable : variables) summed[variable] = 0;
  // A node that its parents decide has only one term to sum, which is also the greatest.
  std::vector<char> summable = summed;
  for (std::size_t v = 0; call.query.structure.bayesian && v < summable.size(); ++v) {
    if (is_noiseless(call.query.structure.factors[v].gate)) summable[v] = 1;
  }
  const Lowered lowered = call.hard_parts(variables, summable, true);
  const FactorGraph& graph = lowered.graph;
  const bool sums = std::ranges::any_of(graph.sites, [&](const Site& site) {
    return site.original < 0 || summed[site.original] != 0;
  });
  const Searched found =
      search(graph, call.seconds_for_hard_parts() * (sums ? 0.25 : 1), options.seed, call.query);
  if (!found.best.is_possible()) call.give_up();

  const Call::Pinned pinned = call.pin(graph.originals(), found.best.states());
  if (!sums) {
    best = {tallynet::marginal_map(model, variables, pinned.evidence, call.with_targets({})),
            found.optimal};
    best.log_probability += pinned.log_likelihood;
    return best;
  }
  // The start needs states for the variables outside the hard parts too. Maximising some of those
  // and summing the others may be costly even so, and a draw is then the start.
  const auto complete = [&](const QueryOptions& timed) {
    best = {tallynet::marginal_map(model, variables, pinned.evidence, timed)};
  };
  if (!call.attempt(call.deadline.seconds() / 4, complete)) {
    const std::vector<std::int32_t> drawn =
        tallynet::sample(model, 1, options.seed, pinned.evidence, call.with_targets(variables));
    best = {{variables, {drawn.begin(), drawn.end()}}};
  }
  const bool sum_is_exact = improve(call, best, {}, call.deadline.seconds() / 3);
  sum_is_exact ? climb(call, best) : choose_by_sampling(call, best);
  return best;
}

BestFound mpe(const Model& model, const Evidence& evidence, const Options& options) {
  return anytime::marginal_map(model, indices_below(model.variables().size()), evidence, options);
}

}  // namespace tallynet::anytime
