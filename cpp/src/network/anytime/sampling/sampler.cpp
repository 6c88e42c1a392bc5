#include "network/anytime/sampling/sampler.hpp"

#include <utility>

#include "network/anytime/sampling/proposal_learning.hpp"
#include "network/anytime/search/search.hpp"

namespace tallynet::anytime {
namespace {

// Shares of the time limit.
constexpr double kScouting = 0.02;
constexpr double kTrial = 0.05;
constexpr double kSearch = 0.03;
constexpr double kBlockScouting = 0.04;
// Shares of a chain's time. Where one particle mixes alone, annealing serves only to estimate Z.
constexpr double kAnnealingInTrial = 0.5;
constexpr double kAnnealingIfMixing = 0.2;
constexpr double kAnnealingIfStuck = 0.8;
constexpr double kAnnealingByBlocks = 0.6;

bool affords_blocks(const Chains& chains, double seconds_of_draw) {
  return affords_draws(seconds_of_draw, chains.deadline.left() * chains.workers());
}

bool may_afford_blocks(const Chains& chains) {
  return affords_blocks(chains, least_seconds_of_block(chains.graph));
}

/// Sweeps that visit each variable in proportion to its standard deviation, roughly. A variable
/// that is nearly certain adds little error, and rarely changes anything for the others. The first
/// sweep has every variable.
std::vector<std::vector<int>> sweeps_by_doubt(const FactorGraph& graph,
                                              std::span<const double> marginals) {
  constexpr int kLongestPeriod = 32;
  constexpr double kDoubtOfEverySweep = 0.02;
  std::vector<std::vector<int>> sweeps(kLongestPeriod);
  for (int v = 0; v < graph.size(); ++v) {
    const Site& site = graph.sites[v];
    const double doubt =
        1 - *std::ranges::max_element(marginals.subspan(site.first_state, site.states()));
    int period = 1;
    while (period < kLongestPeriod && doubt * period * period < kDoubtOfEverySweep) period *= 2;
    for (int sweep = 0; sweep < kLongestPeriod; sweep += period) sweeps[sweep].push_back(v);
  }
  return sweeps;
}

/// The largest blocks that can still be drawn thousands of times. None if they would hold most
/// variables fixed, as in a dense graph: single updates then do as much for far less. Unless
/// blocks are `needed`, none too if the first holds too many variables for a proposal.
std::vector<Block> choose_blocks(Chains& chains, const Particle& example, bool needed) {
  if (!may_afford_blocks(chains)) return {};
  constexpr double kDraws = 10000;
  const double planning = chains.deadline.seconds() / 100;
  BlockChooser chooser(chains.graph);
  BlockSolver solver(chains.graph, {}, chains.query.options.memory, chains.query.context);
  Block whole{Held(chains.graph.size())};
  const std::vector<Join> whole_plan = solver.joins(whole, 2 * planning);
  std::vector<Block> blocks;
  const auto holds_too_many = [&](const Block& block) {
    return 3 * std::ranges::count(block.held, 1) > 2 * chains.graph.size() ||
           (!needed && blocks.empty() && !suits_a_proposal(chains.graph, block));
  };
  while (std::ssize(blocks) < kBlocksInTurn) {
    Block block = whole_plan.empty()
                      ? Block{chooser.choose(kPlannableBits, chains.random, chains.query.context)}
                      : whole;
    if (holds_too_many(block)) return {};
    std::vector<Join> joins = whole_plan.empty() ? solver.joins(block, planning) : whole_plan;
    const double least = kSecondsPerJoin * static_cast<double>(joins.size());
    if (joins.empty() || !affords_blocks(chains, least)) return {};
    block.held =
        chooser.slice(std::move(joins), std::max(chains.deadline.seconds() / kDraws, least),
                      chains.random, block.held);
    if (holds_too_many(block)) return {};
    if (blocks.empty() && !affords_blocks(chains, chains.seconds_of_draw(block, example)))
      return {};
    blocks.push_back(std::move(block));
  }
  return blocks;
}

/// All the chains can miss a narrow mode, and agree. A witness is one more chain, started from the
/// best assignment known. If it stays far from the others, its mode has an unknown share between 0
/// and 1, so each error is a third of its distance from them. Empty if it has joined them.
std::vector<double> errors_by_witness(const ChainResult& witness, const Sampled& found) {
  constexpr double kFar = 0.5;
  constexpr double kStandardErrors = 12;  // About four standard deviations of one chain.
  std::vector<double> errors;
  bool is_far = false;
  for (std::size_t at = 0; at < std::min(witness.marginals.size(), found.marginals.size()); ++at) {
    const double distance = std::abs(witness.marginals[at] - found.marginals[at]);
    is_far = is_far || distance > std::max(kFar, kStandardErrors * found.errors[at]);
    errors.push_back(distance / 3);
  }
  return is_far ? errors : std::vector<double>();
}

void admit_doubt(Sampled& found, std::span<const double> least_errors) {
  if (least_errors.empty()) return;
  for (std::size_t at = 0; at < found.errors.size(); ++at)
    found.errors[at] = std::max(found.errors[at], std::min(least_errors[at], 1.0 / 3));
  found.log_total_error = std::max(found.log_total_error, 1.0);
  found.converged = false;
}

/// Z is at least the weight of any one assignment. Annealing can fall far short of that with all
/// chains alike, if very rare causes only turn on some time after they should.
bool falls_short(const Sampled& found, const Particle& peak) {
  return found.log_total + 3 * found.log_total_error < peak.log_weight({});
}

/// Keeps ln Z and its error within what is certain: no term is above 1, and Z is at least the
/// peak's weight.
void bound_total(Sampled& found, const FactorGraph& graph, const Particle& peak) {
  if (!peak.is_possible()) return;
  const double least = peak.log_weight({});
  if (falls_short(found, peak)) {
    found.log_total_error = std::hypot(least - found.log_total, 1.0);
    found.converged = false;
  }
  found.log_total = std::max(found.log_total, least);
  found.log_total_error = std::min(found.log_total_error, log_total_of_priors(graph) - least);
}

/// How the chains fare when they change one variable at a time, and draw the knots.
struct Trial {
  Particle peak;              ///< The best assignment known.
  Sampled sampled = {};       ///< Empty if there was no time for it.
  bool misses_peak = true;    ///< A chain that starts from the peak may not join the others.
  bool most_mix = false;      ///< The chains agree on the whole.
  bool anneals_well = false;  ///< They agree on Z.
};

/// A thread has time for `steps` sweeps in all.
Trial run_trial(Chains& chains, ChainPlan plan, double steps) {
  constexpr double kFewestSweeps = 32;
  constexpr double kMostWorstDisagreement = 0.45;
  constexpr double kMostMeanDisagreement = 0.15;
  constexpr double kMostDeviation = 0.7;
  Trial trial{
      search(chains.graph, kSearch * chains.deadline.seconds(), chains.random.bits(), chains.query)
          .best};
  // After a few sweeps any chains disagree, and a graph so large has no other way to move.
  if (kTrial * steps * chains.workers() < kFewestSweeps * chains.count() &&
      !may_afford_blocks(chains))
    return trial;
  // Knots that are most of the graph would hide its need for blocks, which also help annealing.
  if (plan.knots &&
      2 * std::ranges::count(plan.knots->blocks.front().held, 0) > chains.graph.size())
    plan.knots = nullptr;
  chains.fit_annealing(plan, kAnnealingInTrial, kTrial * steps);
  plan.keeps_one = true;
  const Sampled& sampled = trial.sampled = chains.run(plan, kTrial);
  const ChainResult witness = chains.run_from(trial.peak, plan, kTrial / chains.count());
  trial.misses_peak = !errors_by_witness(witness, sampled).empty();
  if (sampled.possible && !trial.peak.is_possible()) trial.peak = *sampled.possible;
  if (sampled.failed > 0) return trial;
  trial.misses_peak = trial.misses_peak || falls_short(sampled, trial.peak);
  trial.most_mix = sampled.worst_disagreement < kMostWorstDisagreement ||
                   sampled.mean_disagreement < kMostMeanDisagreement;
  trial.anneals_well = sampled.log_total_deviation < kMostDeviation;
  return trial;
}

/// The last resort, if no chain got into the constraints: they all start from one assignment.
Sampled run_from_one(Chains& chains, ChainPlan plan, const Particle& start) {
  plan.start = &start;
  plan.blocks.clear();
  Sampled found = chains.run(plan, kScouting);
  std::ranges::fill(found.errors, 0.5);
  found.converged = false;
  found.log_total = start.log_weight({});
  found.log_total_error = log_total_of_priors(chains.graph) - found.log_total;
  return found;
}

}  // namespace

Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, WantedDraws draws,
                    engine::Query& query) {
  Chains chains(lowered, seconds, seed, query);
  ChainPlan plan{.flips = FlipFactors::of(chains.graph)};
  double steps = chains.scout(plan, 16, kScouting);
  plan.knots = find_knots(chains.graph, seconds * chains.workers(), chains.random, query);
  const Trial trial = run_trial(chains, plan, steps);
  const bool untried = !trial.sampled.possible && trial.sampled.failed == 0;

  // Chains that agree can all miss a mode that only a change of several variables would reach, so
  // blocks are always tried. But without a proposal they are slow, and only the last resort.
  const bool needs_blocks = trial.misses_peak || !(trial.most_mix || trial.anneals_well);
  plan.blocks = choose_blocks(chains, trial.peak, needs_blocks);
  const std::vector<double> errors_by_modes = learn_proposal(chains, plan, trial.peak);
  if (!plan.proposal && !needs_blocks) plan.blocks.clear();

  if (plan.blocks.empty() && (trial.most_mix || untried)) {
    if (!untried) plan.sweeps = sweeps_by_doubt(chains.graph, trial.sampled.marginals);
    chains.fit_annealing(plan, kAnnealingIfMixing, chains.share_left() * steps);
  } else {
    plan.flips.reset();  // Stuck particles gain nothing from the many sweeps of a pack.
    if (!plan.proposal && !plan.blocks.empty()) steps = chains.scout(plan, 3, kBlockScouting);
    if (!plan.proposal)
      chains.fit_annealing(plan, plan.blocks.empty() ? kAnnealingIfStuck : kAnnealingByBlocks,
                           chains.share_left() * steps);
  }

  // A proposal has learnt of the peak, and gives it its true weight.
  const ChainResult witness = trial.misses_peak && !plan.proposal
                                  ? chains.run_from(trial.peak, plan, kTrial)
                                  : ChainResult{};
  plan.draws = {(draws.count + chains.count() - 1) / chains.count(), draws.variables};
  Sampled found = chains.run(plan, chains.share_left());
  if (!found.possible)
    return trial.peak.is_possible() ? run_from_one(chains, plan, trial.peak) : found;
  // Chains of one particle each agree only if they mix, so then the run was its own trial.
  const bool mixes = trial.most_mix || (untried && plan.particles == 1);
  found.converged = found.converged && (mixes || found.weighs_modes());
  admit_doubt(found, errors_by_witness(witness, found));
  admit_doubt(found, errors_by_modes);
  bound_total(found, chains.graph, trial.peak);
  return found;
}

}  // namespace tallynet::anytime
