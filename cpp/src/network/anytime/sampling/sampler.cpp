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

/// Sweeps that visit each variable in proportion to its standard deviation, roughly. A variable
/// that is nearly certain adds little error, and rarely changes anything for the others.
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
/// variables fixed, as in a dense graph: single updates then do as much for far less.
std::vector<Block> choose_blocks(Chains& chains) {
  constexpr double kDraws = 10000;
  constexpr int kBlocks = 4;
  constexpr double kPlannableBits = 22;
  constexpr double kSecondsPerJoin = 1e-7;  // Whatever its size.
  constexpr double kFewestDraws = 500;
  const double planning = chains.deadline.seconds() / 100;
  BlockChooser chooser(chains.graph);
  BlockSolver solver(chains.graph, {}, chains.query.options.memory, chains.query.context);
  Block whole{Held(chains.graph.size())};
  const std::vector<Join> whole_plan = solver.joins(whole, 2 * planning);
  const auto holds_most = [&](const Block& block) {
    return 3 * std::ranges::count(block.held, 1) > 2 * chains.graph.size();
  };
  std::vector<Block> blocks;
  while (std::ssize(blocks) < kBlocks) {
    Block block = whole_plan.empty()
                      ? Block{chooser.choose(kPlannableBits, chains.random, chains.query.context)}
                      : whole;
    if (holds_most(block)) return {};
    std::vector<Join> joins = whole_plan.empty() ? solver.joins(block, planning) : whole_plan;
    const double least = kSecondsPerJoin * static_cast<double>(joins.size());
    if (joins.empty() || least * kFewestDraws > chains.deadline.left() * chains.workers())
      return {};
    block.held =
        chooser.slice(std::move(joins), std::max(chains.deadline.seconds() / kDraws, least),
                      chains.random, block.held);
    if (holds_most(block)) return {};
    blocks.push_back(std::move(block));
  }
  return blocks;
}

/// All the chains can miss a narrow mode, and agree. A witness that starts in that mode then stays
/// far from them. Nothing tells how much its mode weighs, so three of the errors that this returns
/// cover any share. They are empty if the witness has joined the others.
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

}  // namespace

Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, std::size_t draws,
                    engine::Query& query) {
  Chains chains(lowered, seconds, seed, query);
  ChainPlan plan{.flips = FlipFactors::of(chains.graph)};
  double steps = chains.scout(plan, 16, kScouting);
  chains.fit_annealing(plan, kAnnealingInTrial, kTrial * steps);
  plan.keeps_one = true;
  const Sampled trial = chains.run(plan, kTrial);
  plan.keeps_one = false;
  const Particle peak = search(chains.graph, kSearch * seconds, chains.random.bits(), query).best;
  const bool misses_peak =
      !errors_by_witness(chains.run_from(peak, plan, kTrial / chains.count()), trial).empty();

  constexpr double kMostWorstDisagreement = 0.45;
  constexpr double kMostMeanDisagreement = 0.15;
  constexpr double kMostTrialDeviation = 0.7;
  const bool all_mix = trial.failed == 0 && trial.worst_disagreement < kMostWorstDisagreement;
  const bool most_mix =
      all_mix || (trial.failed == 0 && trial.mean_disagreement < kMostMeanDisagreement);
  const bool anneals_well = trial.failed == 0 && trial.log_total_deviation < kMostTrialDeviation;
  if (!all_mix || misses_peak) plan.blocks = choose_blocks(chains);
  const std::vector<double> errors_by_modes = learn_proposal(chains, plan, peak);
  // Without a proposal, blocks are too slow to be anything but the last resort.
  if (!plan.proposal && !misses_peak && (most_mix || anneals_well)) plan.blocks.clear();

  if (plan.blocks.empty() && most_mix) {
    plan.sweeps = sweeps_by_doubt(chains.graph, trial.marginals);
    chains.fit_annealing(plan, kAnnealingIfMixing, chains.share_left() * steps);
  } else {
    plan.flips.reset();  // A pack has too few particles to share among modes.
    if (!plan.proposal && !plan.blocks.empty()) steps = chains.scout(plan, 3, kBlockScouting);
    if (!plan.proposal)
      chains.fit_annealing(plan, plan.blocks.empty() ? kAnnealingIfStuck : kAnnealingByBlocks,
                           chains.share_left() * steps);
  }

  // A proposal has learnt of the peak, and gives it its true weight.
  const ChainResult witness =
      misses_peak && !plan.proposal ? chains.run_from(peak, plan, kTrial) : ChainResult{};
  plan.draws = (draws + chains.count() - 1) / chains.count();
  Sampled found = chains.run(plan, chains.share_left());
  found.converged = found.converged && (most_mix || found.weighs_modes());
  admit_doubt(found, errors_by_witness(witness, found));
  admit_doubt(found, errors_by_modes);
  return found;
}

}  // namespace tallynet::anytime
