#include "network/anytime/sampler.hpp"

#include <utility>

namespace tallynet::anytime {
namespace {

constexpr int kLeastChains = 8;
// Shares of the time limit.
constexpr double kScouting = 0.02;
constexpr double kTrial = 0.05;
constexpr double kBlockScouting = 0.04;
// Shares of a chain's time. Where one particle mixes alone, annealing serves only to estimate Z.
constexpr double kAnnealingIfMixing = 0.1;
constexpr double kAnnealingIfStuck = 0.8;
constexpr double kAnnealingByBlocks = 0.5;

/// Sweeps that visit each variable in proportion to its standard deviation, roughly. A variable
/// that is nearly certain adds little error, and rarely changes anything for the others.
std::vector<std::vector<int>> sweeps_by_doubt(const FactorGraph& graph,
                                              std::span<const double> marginals) {
  constexpr int kLongestPeriod = 32;
  constexpr double kDoubtOfEverySweep = 0.1;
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

class Sampler {
 public:
  Sampler(const Lowered& lowered, double seconds, std::uint64_t seed, engine::Query& query)
      : lowered_(lowered),
        graph_(lowered.graph),
        query_(query),
        deadline_(seconds),
        random_(seed),
        workers_(query.context.threads()),
        chains_((kLeastChains + workers_ - 1) / workers_ * workers_),
        solvers_(workers_) {}

  Sampled run(std::size_t draws) {
    ChainPlan plan;
    double speed = scout(plan, 16, kScouting);
    plan.odds = OddsTables::of(graph_);
    plan.keeps_one = true;
    plan.annealing_share = 0.5;
    const Sampled trial = run_chains(plan, speed, kTrial * deadline_.seconds());
    plan.keeps_one = false;

    constexpr double kMostDisagreement = 0.15;
    constexpr double kMostTrialDeviation = 0.7;
    const bool mixes = trial.failed == 0 && trial.mean_disagreement < kMostDisagreement;
    const bool anneals_well = trial.failed == 0 && trial.log_total_deviation < kMostTrialDeviation;
    if (!mixes && !anneals_well) plan.blocks = choose_blocks();
    if (!plan.blocks.empty()) {
      speed = scout(plan, 3, kBlockScouting);
      plan.annealing_share = kAnnealingByBlocks;
    } else if (mixes) {
      plan.sweeps = sweeps_by_doubt(graph_, trial.marginals);
      plan.annealing_share = kAnnealingIfMixing;
    } else {
      plan.annealing_share = kAnnealingIfStuck;
    }
    plan.draws = (draws + chains_ - 1) / chains_;
    Sampled found = run_chains(plan, speed, deadline_.left());
    // If particles cannot cross between modes, their shares are only as good as the weights.
    constexpr double kMostDeviation = 2;
    found.converged = found.converged && (mixes || found.log_total_deviation < kMostDeviation);
    return found;
  }

 private:
  /// Anneals a few particles to measure the path. Returns the particle steps made in a second.
  double scout(ChainPlan& plan, int particles, double share) {
    const ChainPlan scouting{
        .blocks = plan.blocks, .particles = particles, .annealing_share = 0.95};
    const Deadline deadline(share * deadline_.seconds());
    ChainResult result =
        run_chain(lowered_, scouting, deadline, Random(random_.bits()), solvers_.front(), query_);
    plan.schedule = std::move(result.schedule);
    return result.steps * particles / deadline.spent();
  }

  /// The largest blocks that can still be drawn thousands of times. None if they would hold most
  /// variables fixed, as in a dense graph: single updates then do as much for far less.
  std::vector<Block> choose_blocks() {
    constexpr double kDraws = 10000;
    constexpr int kBlocks = 4;
    constexpr double kPlannableBits = 22;
    constexpr double kSecondsPerJoin = 1e-7;  // Whatever its size.
    constexpr double kFewestDraws = 500;
    const double planning = deadline_.seconds() / 100;
    BlockChooser chooser(graph_);
    BlockSolver solver(graph_, {}, query_.options.memory, query_.context);
    Block whole{Held(graph_.size())};
    const std::vector<Join> whole_plan = solver.joins(whole, 2 * planning);
    const auto holds_most = [&](const Block& block) {
      return 3 * std::ranges::count(block.held, 1) > 2 * graph_.size();
    };
    std::vector<Block> blocks;
    while (std::ssize(blocks) < kBlocks) {
      Block block = whole_plan.empty()
                        ? Block{chooser.choose(kPlannableBits, random_, query_.context)}
                        : whole;
      if (holds_most(block)) return {};
      std::vector<Join> joins = whole_plan.empty() ? solver.joins(block, planning) : whole_plan;
      const double least = kSecondsPerJoin * static_cast<double>(joins.size());
      if (joins.empty() || least * kFewestDraws > deadline_.left() * workers_) return {};
      block.held = chooser.slice(std::move(joins), std::max(deadline_.seconds() / kDraws, least),
                                 random_, block.held);
      if (holds_most(block)) return {};
      blocks.push_back(std::move(block));
    }
    return blocks;
  }

  Sampled run_chains(ChainPlan& plan, double speed, double seconds) {
    const Deadline deadline(seconds);
    const double length = plan.schedule.length();
    const double particle_steps = speed * plan.annealing_share * seconds * workers_ / chains_;
    const double particle_bytes =
        8.0 *
        static_cast<double>(graph_.sites.size() + graph_.terms.size() + graph_.ors.size() + 16);
    const double most_bytes =
        query_.options.memory == 0
            ? 16e6
            : std::min(16e6, static_cast<double>(query_.options.memory) / workers_);
    constexpr double kStepsPerLength = 6;
    constexpr double kFewestSteps = 20;
    // Steps must be short for the weights to stay even. What time is left buys more particles.
    plan.particles = static_cast<int>(
        std::max(1.0, std::min(particle_steps / (kStepsPerLength * length + kFewestSteps),
                               most_bytes / particle_bytes)));

    std::vector<ChainResult> results(chains_);
    std::vector<char> took_part(solvers_.size());
    const std::uint64_t seed = random_.bits();
    query_.context.parallel_for(chains_, [&](std::size_t chain, int worker) {
      took_part[worker] = 1;
      const double turns_left = std::ceil(static_cast<double>(chains_ - chain) / workers_);
      results[chain] = run_chain(lowered_, plan, Deadline(deadline.left() / turns_left),
                                 Random(seed, chain), solvers_[worker], query_);
    });
    // Fewer threads come than were asked for while another call is using the pool.
    workers_ = static_cast<int>(std::ranges::count(took_part, 1));

    std::vector<Run> runs;
    double steps = 0;
    double updates = 0;
    for (const ChainResult& result : results) {
      runs.push_back({result.log_total, result.marginals});
      steps += result.steps / chains_;
      updates += result.updates;
    }
    const double noise = length * length / (steps * plan.particles);  // The least variance of ln Z.
    // However noisy Z is, it is the only guide between chains that are stuck in different modes.
    const double trust =
        std::max(1 / (1 + 4 * noise), std::min(1.0, compare(runs, 0).mean_disagreement));
    Sampled found{compare(runs, trust)};
    constexpr double kFewestUpdates = 8;
    found.converged = found.holds() && updates >= kFewestUpdates * chains_;
    // Chains cannot disagree about what none of them met. After n independent draws, that may
    // still have a probability of about 1 / n.
    const double unmet = std::max(1 / updates, found.mean_disagreement / chains_);
    for (double& error : found.errors) error = std::min(0.5, std::hypot(error, unmet));
    found.log_total_error = std::hypot(found.log_total_error, unmet);
    for (ChainResult& result : results) {
      if (result.last) found.example = std::move(result.last);
      found.draws.insert(found.draws.end(), result.draws.begin(), result.draws.end());
    }
    return found;
  }

  const Lowered& lowered_;
  const FactorGraph& graph_;
  engine::Query& query_;
  Deadline deadline_;
  Random random_;
  int workers_;
  int chains_;
  std::vector<Solvers> solvers_;  ///< By worker.
};

}  // namespace

Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, std::size_t draws,
                    engine::Query& query) {
  return Sampler(lowered, seconds, seed, query).run(draws);
}

}  // namespace tallynet::anytime
