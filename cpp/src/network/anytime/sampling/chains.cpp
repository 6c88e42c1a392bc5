#include "network/anytime/sampling/chains.hpp"

#include <iterator>
#include <utility>

namespace tallynet::anytime {
namespace {

constexpr int kLeastChains = 8;

Sampled combine(std::span<ChainResult> results, const ChainPlan& plan) {
  const auto chains = static_cast<double>(results.size());
  std::vector<Run> runs;
  Sampled found;
  double steps = 0;
  std::vector<double> visits;
  for (ChainResult& result : results) {
    runs.push_back({result.log_total, result.marginals});
    steps += result.schedule.steps() / chains;
    found.updates += result.updates / chains;
    found.effective_draws += result.effective_draws / chains;
    visits.resize(std::max(visits.size(), result.visits.size()));
    for (std::size_t at = 0; at < result.visits.size(); ++at) visits[at] += result.visits[at];
    if (result.last) found.possible = std::move(result.last);
    found.draws.insert(found.draws.end(), result.draws.begin(), result.draws.end());
    std::ranges::move(result.examples, std::back_inserter(found.examples));
  }
  const double least_variance =  // Of one chain's ln Z.
      plan.proposal ? 1 / found.effective_draws
                    : std::pow(plan.schedule.length(), 2) / (steps * plan.particles);
  // A noisy Z is still the only guide between chains that are stuck in different modes. But in a
  // large graph its noise can exceed any gap between modes, and would leave one chain at random.
  constexpr double kMostUsefulDeviation = 10;
  const Agreement unweighted = compare(runs, 0);
  double trust = 1 / (1 + 4 * least_variance);
  if (unweighted.log_total_deviation < kMostUsefulDeviation)
    trust = std::max(trust, std::min(1.0, unweighted.mean_disagreement));
  static_cast<Agreement&>(found) = compare(runs, trust);
  constexpr double kFewestUpdates = 8;
  found.converged = found.holds() && found.updates >= kFewestUpdates;
  // Chains cannot disagree about what none of them met. After n independent draws, that may
  // still have a probability of about 1 / n.
  const auto unmet = [&](double draws) {
    return std::max(1 / draws, found.mean_disagreement / chains);
  };
  for (std::size_t at = 0; at < found.errors.size(); ++at)
    found.errors[at] = std::min(0.5, std::hypot(found.errors[at], unmet(visits[at])));
  found.log_total_error = std::hypot(found.log_total_error, unmet(found.updates * chains));
  return found;
}

}  // namespace

Chains::Chains(const Lowered& lowered, double seconds, std::uint64_t seed, engine::Query& asking)
    : graph(lowered.graph),
      query(asking),
      deadline(seconds),
      random(seed),
      lowered_(lowered),
      workers_(asking.context.threads()),
      count_((kLeastChains + workers_ - 1) / workers_ * workers_),
      solvers_(workers_) {}

Sampled Chains::run(const ChainPlan& plan, double share) {
  const Deadline all(share * deadline.seconds());
  std::vector<ChainResult> results(count_);
  std::vector<char> took_part(solvers_.size());
  const std::uint64_t seed = random.bits();
  query.context.parallel_for(count_, [&](std::size_t chain, int worker) {
    took_part[worker] = 1;
    const double turns_left = std::ceil(static_cast<double>(count_ - chain) / workers_);
    results[chain] = run_chain(lowered_, plan, Deadline(all.left() / turns_left),
                               Random(seed, chain), solvers_[worker], query);
  });
  // Fewer threads come than were asked for while another call is using the pool.
  workers_ = static_cast<int>(std::ranges::count(took_part, 1));
  return combine(results, plan);
}

ChainResult Chains::run_one(const ChainPlan& plan, const Deadline& own) {
  return run_chain(lowered_, plan, own, Random(random.bits()), solvers_.front(), query);
}

ChainResult Chains::run_from(const Particle& start, ChainPlan plan, double share) {
  if (!start.is_possible()) return {};
  plan.start = &start;
  return run_one(plan, Deadline(share * deadline.seconds()));
}

double Chains::scout(ChainPlan& plan, int particles, double share) {
  // A useful schedule needs some steps, so a large graph has time for fewer particles.
  constexpr double kSecondsPerLink = 3e-7;  // For those steps together.
  const double affordable = share * deadline.seconds() / (kSecondsPerLink * (graph.links() + 1));
  particles = static_cast<int>(std::clamp(affordable, 2.0, static_cast<double>(particles)));
  const Deadline own(share * deadline.seconds());
  plan.schedule =
      run_one({.blocks = plan.blocks, .particles = particles, .first_share = 0.95}, own).schedule;
  return plan.schedule.steps() * particles * deadline.seconds() / own.spent();
}

double Chains::seconds_of_draw(const Block& block, Particle particle) {
  solvers_.front().make(graph, query);
  BlockSolver& solver = *solvers_.front().full;
  solver.draw(block, particle, random);  // The first draw also plans.
  const double start = deadline.spent();
  solver.draw(block, particle, random);
  const double drawn = deadline.spent();
  constexpr double kDrawsPerStrength = 3;
  solvers_.front().annealing->set_strength({});
  return drawn - start + (deadline.spent() - drawn) / kDrawsPerStrength;
}

void Chains::fit_annealing(ChainPlan& plan, double first_share, double steps) const {
  // Steps must be short for the weights to stay even. What time is left buys more particles.
  constexpr double kStepsPerLength = 6;
  constexpr double kFewestSteps = 20;
  plan.first_share = first_share;
  plan.particles = affordable_particles(first_share * steps * workers_ / count_ /
                                        (kStepsPerLength * plan.schedule.length() + kFewestSteps));
}

int Chains::affordable_particles(double wanted) const {
  constexpr double kMostBytes = 16e6;
  const auto budget = static_cast<double>(query.options.memory);
  const double bytes = budget == 0 ? kMostBytes : std::min(kMostBytes, budget / workers_);
  const auto numbers =
      static_cast<double>(graph.sites.size() + graph.terms.size() + graph.ors.size() + 16);
  return static_cast<int>(std::max(1.0, std::min(wanted, bytes / (sizeof(double) * numbers))));
}

}  // namespace tallynet::anytime
