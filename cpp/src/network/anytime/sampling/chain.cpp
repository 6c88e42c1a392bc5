#include "network/anytime/sampling/chain.hpp"

#include <numeric>
#include <utility>

#include "network/anytime/sampling/importance.hpp"
#include "network/anytime/sampling/moves.hpp"
#include "network/anytime/sampling/particle_pack.hpp"

namespace tallynet::anytime {
namespace {

class Chain {
 public:
  Chain(const Lowered& lowered, const ChainPlan& plan, Random random, Solvers& solvers,
        engine::Query& query)
      : lowered_(lowered),
        graph_(lowered.graph),
        plan_(plan),
        random_(random),
        solvers_(solvers),
        query_(query),
        moves_(graph_, random_),
        sums_(graph_) {
    for (std::unique_ptr<BlockSolver>* solver : {&solvers.annealing, &solvers.full}) {
      if (plan.blocks.empty() || *solver) continue;
      *solver =
          std::make_unique<BlockSolver>(graph_, Strength{}, query.options.memory, query.context);
    }
  }

  ChainResult run(const Deadline& deadline) {
    Population population = find_population(deadline);
    if (population.particles.empty()) return std::move(result_);
    result_.log_total = population.log_total;
    particles_ = std::move(population.particles);
    shuffle(particles_, random_);
    if (plan_.keeps_one) particles_.erase(particles_.begin() + 1, particles_.end());
    if (plan_.flips && !moves_.mirrors()) {
      particles_.resize(ParticlePack::kSize, Particle(particles_.front()));
      pack_.emplace(graph_, *plan_.flips, particles_);
    }
    average(Deadline(deadline.left()));
    result_.last = particles_.front();
    return std::move(result_);
  }

 private:
  Population find_population(const Deadline& deadline) {
    if (plan_.start != nullptr) return {{*plan_.start}, 0};
    if (plan_.proposal) {
      Weighed weighed = sample_by_importance(
          graph_, plan_.particles, *plan_.proposal, plan_.blocks.front(), *solvers_.full,
          Deadline(plan_.first_share * deadline.left()), random_, query_.context);
      result_.effective_draws = weighed.effective_draws;
      return {std::move(weighed.particles), weighed.log_total};
    }
    Annealed annealed =
        anneal(graph_, plan_.particles, plan_.schedule, plan_.blocks, solvers_.annealing.get(),
               plan_.first_share, deadline, random_, query_.context);
    result_.schedule = std::move(annealed.schedule);
    return {std::move(annealed.particles), annealed.log_total};
  }

  /// The particles take turns, and each goes through the blocks and the sweeps in order.
  void update(std::size_t turn) {
    constexpr std::size_t kMostExamples = 500;
    const auto variables = [&](std::size_t round) {
      return plan_.sweeps.empty() ? moves_.all_variables()
                                  : plan_.sweeps[round % plan_.sweeps.size()];
    };
    if (pack_) {
      pack_->sweep(variables(turn), random_, sums_);
      result_.updates += ParticlePack::kSize;
      return;
    }
    const std::size_t index = turn % particles_.size();
    const std::size_t round = turn / particles_.size();
    Particle& particle = particles_[index];
    if (!plan_.blocks.empty()) {
      const Block& block = plan_.blocks[(first_block_ + index + round) % plan_.blocks.size()];
      if (!plan_.gives_examples) solvers_.full->add_marginals(block, particle, sums_);
      moves_.draw(*solvers_.full, block, particle);
    }
    // A block's marginals are far better than a sweep's, which only serve a variable in no block.
    moves_.sweep(particle, variables(round), {}, &sums_, plan_.blocks.empty() ? 1 : 1e-3);
    ++result_.updates;
    if (plan_.gives_examples && result_.examples.size() < kMostExamples)
      result_.examples.push_back(particle.states());
  }

  void average(const Deadline& deadline) {
    std::vector<double> follower_sums;
    double following = 0;  // The seconds spent on followers, which get up to half the time.
    std::size_t drawn = 0;
    double now = 0;
    for (std::size_t turn = 0; now < deadline.seconds() || drawn < plan_.draws; ++turn) {
      query_.context.poll();
      if (now < deadline.seconds()) update(turn);
      now = deadline.spent();
      const bool keep =
          drawn < plan_.draws &&
          static_cast<double>(drawn) < now / deadline.seconds() * static_cast<double>(plan_.draws);
      if (!keep && (lowered_.followers.empty() || 2 * following > now)) continue;
      const std::vector<int> states = complete(particles_[turn % particles_.size()], follower_sums);
      following += deadline.spent() - now;
      if (keep) result_.draws.insert(result_.draws.end(), states.begin(), states.end());
      drawn += keep ? 1 : 0;
    }
    std::vector<double>& marginals = result_.marginals = std::move(sums_.by_state);
    marginals.insert(marginals.end(), follower_sums.begin(), follower_sums.end());
    auto next = marginals.begin();
    const auto normalise = [&](std::ptrdiff_t states) {
      const double sum = std::accumulate(next, next + states, 0.0);
      for (const auto end = next + states; next != end; ++next) *next /= sum;
    };
    for (const Site& site : graph_.sites) normalise(site.states());
    for (const Follower& follower : lowered_.followers) normalise(std::ssize(follower.likelihood));
  }

  /// The states of the model's variables. Adds the followers' distributions to `sums`.
  std::vector<int> complete(const Particle& particle, std::vector<double>& sums) {
    std::vector<int> states = lowered_.states;
    for (int v = 0; v < graph_.size(); ++v) {
      if (graph_.sites[v].original >= 0) states[graph_.sites[v].original] = particle.states()[v];
    }
    std::vector<double> chances;
    std::size_t next = 0;
    for (const Follower& follower : lowered_.followers) {
      states[follower.variable] = follower.draw(query_.structure, states, random_, chances);
      sums.resize(std::max(sums.size(), next + chances.size()));
      for (const double chance : chances) sums[next++] += chance;
    }
    return states;
  }

  const Lowered& lowered_;
  const FactorGraph& graph_;
  const ChainPlan& plan_;
  Random random_;
  Solvers& solvers_;
  engine::Query& query_;
  Moves moves_;
  std::size_t first_block_ = random_.bits() >> 32U;
  std::vector<Particle> particles_;
  std::optional<ParticlePack> pack_;
  Sums sums_;
  ChainResult result_;
};

}  // namespace

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query) {
  return Chain(lowered, plan, random, solvers, query).run(deadline);
}

}  // namespace tallynet::anytime
