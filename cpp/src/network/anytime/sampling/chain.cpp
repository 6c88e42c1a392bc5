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
    for (const Follower& follower : lowered.followers)
      sums_.by_state.resize(sums_.by_state.size() + follower.likelihood.size());
    if (plan.flips && moves_.are_single()) flips_ = &*plan.flips;
    if (!plan.blocks.empty()) solvers.make(graph_, query);
  }

  ChainResult run(const Deadline& deadline) {
    Population population = find_population(deadline);
    if (population.particles.empty()) return std::move(result_);
    result_.log_total = population.log_total;
    particles_ = std::move(population.particles);
    shuffle(particles_, random_);
    if (plan_.keeps_one) particles_.erase(particles_.begin() + 1, particles_.end());
    active_ = particles_;
    if (flips_ != nullptr) {
      for (std::size_t i = 0; particles_.size() < ParticlePack::kSize; ++i)
        particles_.push_back(Particle(particles_[i]));
    }
    average(Deadline(deadline.left()));
    sums_to_marginals();
    result_.last = particles_.front();
    return std::move(result_);
  }

 private:
  /// The whole population goes through the pack, eight at a time. A mode that no flip leads to is
  /// then seen if any particle is in it, however small its share.
  ParticlePack& pack_for(std::size_t turn) {
    constexpr std::size_t kTurnsOfAPack = 256;
    const std::size_t packs = particles_.size() / ParticlePack::kSize;
    if (!pack_ || (packs > 1 && turn % kTurnsOfAPack == 0)) {
      active_ =
          std::span(particles_)
              .subspan(turn / kTurnsOfAPack % packs * ParticlePack::kSize, ParticlePack::kSize);
      pack_.emplace(graph_, *flips_, active_);
    }
    return *pack_;
  }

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
    if (flips_ != nullptr) {
      pack_for(turn).sweep(variables(turn), random_, sums_);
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

  /// Updates the particles until the deadline, with the draws spread evenly over that time.
  ///
  /// Draws fall due by the count of turns, at rates that the mean pace sets. If the clock picked
  /// their moments, it would favour the states in which the work is slow.
  void average(const Deadline& deadline) {
    double following = 0;  // The seconds spent on followers, which get up to half the time.
    double followed = 0;
    double followers_due = 1;
    std::size_t draws_left = plan_.draws.count;
    double draws_due = 0;
    std::size_t turns = 0;
    do {
      query_.context.poll();
      update(turns++);
      const double now = deadline.spent();
      const double seconds_per_turn = now / static_cast<double>(turns);
      draws_due +=
          static_cast<double>(draws_left) * std::min(1.0, seconds_per_turn / deadline.left());
      for (; draws_due >= 1 && draws_left > 0; --draws_left) {
        keep_draw();
        --draws_due;
      }
      if (lowered_.followers.empty()) continue;
      if (followers_due >= 1) {
        const double start = deadline.spent();
        complete();
        following += deadline.spent() - start;
        ++followed;
        followers_due = 0;
      }
      followers_due += following > 0 ? seconds_per_turn / 2 * followed / following : 1;
    } while (!deadline.passed());
    for (; draws_left > 0; --draws_left) keep_draw();
  }

  void keep_draw() {
    query_.context.poll();
    complete();
    for (const int variable : plan_.draws.variables) result_.draws.push_back(states_[variable]);
  }

  /// Gives the model's variables the states of some particle, and draws the followers.
  void complete() {
    const Particle& particle = active_[random_.below(static_cast<std::uint32_t>(active_.size()))];
    for (int v = 0; v < graph_.size(); ++v) {
      if (graph_.sites[v].original >= 0) states_[graph_.sites[v].original] = particle.states()[v];
    }
    std::vector<double> chances;
    std::size_t next = graph_.states;
    for (const Follower& follower : lowered_.followers) {
      states_[follower.variable] = follower.draw(query_, states_, random_, chances);
      for (const double chance : chances) sums_.by_state[next++] += chance;
    }
  }

  void sums_to_marginals() {
    result_.marginals = std::move(sums_.by_state);
    auto next = result_.marginals.begin();
    const auto normalise = [&](std::ptrdiff_t states, double least_visits) {
      const double sum = std::accumulate(next, next + states, 0.0);
      for (const auto end = next + states; next != end; ++next) {
        *next /= sum;
        result_.visits.push_back(std::max(sum, least_visits));
      }
    };
    // Beside blocks, a sweep visits every variable though it adds little to the sums.
    for (const Site& site : graph_.sites)
      normalise(site.states(), plan_.blocks.empty() ? 0 : result_.updates);
    for (const Follower& follower : lowered_.followers)
      normalise(std::ssize(follower.likelihood), 0);
  }

  const Lowered& lowered_;
  const FactorGraph& graph_;
  const ChainPlan& plan_;
  Random random_;
  Solvers& solvers_;
  engine::Query& query_;
  Moves moves_;
  const FlipFactors* flips_ = nullptr;  ///< Set if a pack makes the sweeps.
  std::size_t first_block_ = random_.bits() >> 32U;
  std::vector<Particle> particles_;
  std::span<Particle> active_;  ///< Those that are being updated.
  std::optional<ParticlePack> pack_;
  std::vector<int> states_ = lowered_.states;  ///< By the model's variables.
  Sums sums_;                                  ///< The followers' come after the graph's.
  ChainResult result_;
};

}  // namespace

void Solvers::make(const FactorGraph& graph, engine::Query& query) {
  for (std::unique_ptr<BlockSolver>* solver : {&annealing, &full}) {
    if (!*solver)
      *solver =
          std::make_unique<BlockSolver>(graph, Strength{}, query.options.memory, query.context);
  }
}

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query) {
  return Chain(lowered, plan, random, solvers, query).run(deadline);
}

}  // namespace tallynet::anytime
