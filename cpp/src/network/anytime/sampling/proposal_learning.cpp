#include "network/anytime/sampling/proposal_learning.hpp"

#include <iterator>
#include <limits>
#include <utility>

#include "network/anytime/search/search.hpp"

namespace tallynet::anytime {
namespace {

using Examples = std::vector<std::vector<int>>;

void append(Examples& examples, Examples more) {
  std::ranges::move(more, std::back_inserter(examples));
}

double held_bits(const FactorGraph& graph, const Block& block) {
  double bits = 0;
  for (int v = 0; v < graph.size(); ++v)
    bits += block.held[v] != 0 ? std::log2(graph.sites[v].states()) : 0;
  return bits;
}

/// Gives the plan a proposal for the block whose held variables are the easiest to guess, and
/// returns its entropy.
double fit_proposal(Chains& chains, ChainPlan& plan, const Examples& examples) {
  constexpr double kPricePerBit = 0.2;  // With more states to choose from, more can be missed.
  double least = std::numeric_limits<double>::infinity();
  for (Block& block : plan.blocks) {
    chains.query.context.poll();
    Proposal proposal(chains.graph, block.held, examples);
    const double price = proposal.entropy() + kPricePerBit * held_bits(chains.graph, block);
    if (price >= least) continue;
    least = price;
    plan.proposal = std::move(proposal);
    std::swap(block, plan.blocks.front());
  }
  return plan.proposal ? plan.proposal->entropy() : least;
}

/// Adds examples from a longer search and a longer annealing, and returns what the annealing gave.
Sampled look_for_modes(Chains& chains, ChainPlan plan, Examples& examples) {
  // Shares of the time limit.
  constexpr double kSearch = 0.15;
  constexpr double kScouting = 0.03;
  constexpr double kAnnealing = 0.2;
  plan.proposal.reset();
  const Searched found =
      search(chains.graph, kSearch * chains.deadline.seconds(), chains.random.bits(), chains.query);
  append(examples, chains.run_from(found.best, plan, kScouting).examples);
  chains.fit_annealing(plan, 0.75, kAnnealing * chains.scout(plan, 3, kScouting));
  Sampled annealed = chains.run(plan, kAnnealing);
  append(examples, std::move(annealed.examples));
  return annealed;
}

}  // namespace

bool suits_a_proposal(const FactorGraph& graph, const Block& block) {
  constexpr double kMostBits = 120;
  return held_bits(graph, block) <= kMostBits;
}

std::vector<double> learn_proposal(Chains& chains, ChainPlan& plan, const Particle& peak) {
  constexpr double kTrial = 0.1;  // Of the time limit.
  constexpr double kMostEntropy = 25;
  constexpr double kDisagreementIfStuck = 0.4;
  constexpr double kMostBitsToTryAll = 10;
  constexpr double kFewestEffectiveDraws = 4;
  const auto suits = [&](const Block& block) { return suits_a_proposal(chains.graph, block); };
  if (std::ranges::none_of(plan.blocks, suits)) return {};

  ChainPlan trial{
      .schedule = plan.schedule, .blocks = plan.blocks, .first_share = 0.5, .gives_examples = true};
  Sampled annealed = chains.run(trial, kTrial);
  Examples examples = std::move(annealed.examples);
  append(examples, chains.run_from(peak, trial, kTrial / chains.count()).examples);
  if (examples.empty() || fit_proposal(chains, trial, examples) > kMostEntropy) return {};

  // Chains that stick in different modes may not have met them all. Stray draws find the others
  // only if there are few states to try.
  std::optional<Sampled> longer;
  if (annealed.mean_disagreement > kDisagreementIfStuck &&
      held_bits(chains.graph, trial.blocks.front()) > kMostBitsToTryAll) {
    longer = look_for_modes(chains, trial, examples);
    fit_proposal(chains, trial, examples);
  }

  trial.particles = chains.affordable_particles(annealed.updates / 3);
  Sampled tried = chains.run(trial, kTrial);
  if (tried.failed > 0 || tried.effective_draws < kFewestEffectiveDraws) return {};
  append(examples, std::move(tried.examples));
  fit_proposal(chains, plan, examples);

  // The draws and the updates each add a variance of one over their number, and this share makes
  // the sum least. With marginals, an update takes three times as long as it did in the trial.
  constexpr double kLeastFirstShare = 0.25;
  constexpr double kUpdatesPerParticle = 2;
  const double updates = tried.updates / 3;
  plan.first_share =
      std::max(kLeastFirstShare, 1 / (1 + std::sqrt(tried.effective_draws / updates)));
  const double growth = (1 - plan.first_share) * chains.share_left() / (trial.first_share * kTrial);
  const double particles = growth * updates / kUpdatesPerParticle;

  // The spread of a few chains is a rough guide to the error, and one mode's share can move every
  // marginal at once. So ample draws are divided among more chains.
  constexpr double kAmpleDraws = 50;
  constexpr double kMostFactor = 4;
  const double draws = std::min(particles, tried.effective_draws);
  const auto factor = static_cast<int>(std::clamp(draws / kAmpleDraws, 1.0, kMostFactor));
  chains.multiply(factor);
  plan.particles = chains.affordable_particles(particles / factor);

  // Annealing vouches for the modes if it is accurate, and has found as much weight by itself.
  constexpr double kMostShortfall = 3;
  if (!longer || (longer->weighs_modes() && longer->log_total > tried.log_total - kMostShortfall))
    return {};
  return std::move(longer->errors);
}

}  // namespace tallynet::anytime
