#include "network/anytime/sampling/chain.hpp"

#include <numeric>
#include <utility>

#include "network/anytime/sampling/importance.hpp"
#include "network/anytime/sampling/moves.hpp"
#include "network/anytime/sampling/particle_pack.hpp"
#include "network/anytime/sampling/side_work.hpp"

namespace tallynet::anytime {
namespace {

void make_once(std::unique_ptr<BlockSolver>& solver, const FactorGraph& graph,
               engine::Query& query) {
  if (!solver)
    solver = std::make_unique<BlockSolver>(graph, Strength{}, query.options.memory, query.context);
}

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
    if (!plan.knots || !plan.blocks.empty()) return;
    make_once(solvers.knots, plan.knots->graph, query);
    knotted_ = std::make_unique<Particle>(plan.knots->graph, random_);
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
  void update(std::size_t turn, ParticlePack* pack) {
    constexpr std::size_t kMostExamples = 500;
    const auto variables = [&](std::size_t round) {
      return plan_.sweeps.empty() ? moves_.all_variables()
                                  : plan_.sweeps[round % plan_.sweeps.size()];
    };
    if (pack != nullptr) {
      pack->sweep(variables(turn), random_, sums_);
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

  /// Draws the knots of the next particle, or of all those in the pack.
  void draw_knots(ParticlePack* pack) {
    const Knots& knots = *plan_.knots;
    for (int left = pack != nullptr ? ParticlePack::kSize : 1; left > 0; --left, ++knot_draws_) {
      const std::size_t index = knot_draws_ % active_.size();
      const std::size_t round = knot_draws_ / active_.size();
      Particle& particle = active_[index];
      for (int v = 0; v < knots.graph.size(); ++v)
        knotted_->set(v, particle.states()[knots.variables[v]]);
      const Block& block = knots.blocks[(first_block_ + index + round) % knots.blocks.size()];
      solvers_.knots->draw(block, *knotted_, random_);
      for (int v = 0; v < knots.graph.size(); ++v) {
        const int variable = knots.variables[v];
        const int state = knotted_->states()[v];
        if (state == particle.states()[variable]) continue;
        pack != nullptr ? pack->flip(variable, static_cast<int>(index))
                        : particle.set(variable, state);
      }
    }
  }

  /// Updates the particles until the deadline. The draws are spread evenly over that time, and fall
  /// due as side work does.
  void average(const Deadline& deadline) {
    constexpr double kShareOfKnots = 0.25;
    constexpr double kShareOfFollowers = 0.5;
    SideWork knots(kShareOfKnots);
    SideWork followers(kShareOfFollowers);
    double seconds_per_turn = 0;
    std::size_t draws_left = plan_.draws.count;
    double draws_due = 0;
    std::size_t turns = 0;
    do {
      query_.context.poll();
      ParticlePack* const pack = flips_ != nullptr ? &pack_for(turns) : nullptr;
      if (knotted_) knots.run_if_due(deadline, seconds_per_turn, [&] { draw_knots(pack); });
      update(turns++, pack);
      seconds_per_turn = deadline.spent() / static_cast<double>(turns);
      draws_due +=
          static_cast<double>(draws_left) * std::min(1.0, seconds_per_turn / deadline.left());
      for (; draws_due >= 1 && draws_left > 0; --draws_left) {
        keep_draw();
        --draws_due;
      }
      if (!lowered_.followers.empty())
        followers.run_if_due(deadline, seconds_per_turn, [&] { complete(); });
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
    if (knotted_) count_visits_of_knots();
  }

  /// Sweeps may not move a knotted variable at all, so only the draws of it count as visits.
  void count_visits_of_knots() {
    const Knots& knots = *plan_.knots;
    for (int v = 0; v < knots.graph.size(); ++v) {
      const auto frees_it = [&](const Block& block) { return block.held[v] == 0; };
      const auto blocks = static_cast<double>(std::ranges::count_if(knots.blocks, frees_it));
      if (blocks == 0) continue;
      const Site& site = graph_.sites[knots.variables[v]];
      std::fill_n(
          result_.visits.begin() + site.first_state, site.states(),
          blocks * static_cast<double>(knot_draws_) / static_cast<double>(knots.blocks.size()));
    }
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
  std::unique_ptr<Particle> knotted_;  ///< A particle's states in the knots' own graph.
  std::size_t knot_draws_ = 0;
  std::vector<int> states_ = lowered_.states;  ///< By the model's variables.
  Sums sums_;                                  ///< The followers' come after the graph's.
  ChainResult result_;
};

}  // namespace

void Solvers::make(const FactorGraph& graph, engine::Query& query) {
  make_once(annealing, graph, query);
  make_once(full, graph, query);
}

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query) {
  return Chain(lowered, plan, random, solvers, query).run(deadline);
}

}  // namespace tallynet::anytime
