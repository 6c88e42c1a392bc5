#include "network/anytime/chain.hpp"

#include <numeric>
#include <utility>

namespace tallynet::anytime {
namespace {

bool is_like_a_magnet(const FactorGraph& graph) {
  return graph.ors.empty() &&
         std::ranges::all_of(graph.sites, [](const Site& site) { return site.states() == 2; }) &&
         std::ranges::all_of(graph.terms, [](const Term& term) { return term.counted.empty(); });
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
        all_(graph_.size()),
        log_weights_(plan.particles),
        turn_(random_.bits() >> 32U) {
    std::iota(all_.begin(), all_.end(), 0);
    for (int i = 0; i < plan.particles; ++i) particles_.emplace_back(graph_, random_);
    if (plan.blocks.empty()) return;
    if (!solvers.annealing)
      solvers.annealing =
          std::make_unique<BlockSolver>(graph_, strength_, query.options.memory, query.context);
    if (!solvers.full)
      solvers.full =
          std::make_unique<BlockSolver>(graph_, Strength{}, query.options.memory, query.context);
    solvers.annealing->set_strength(strength_);
  }

  ChainResult run(const Deadline& deadline) {
    anneal(Deadline(plan_.annealing_share * deadline.left()));
    if (!enforce_zeros(deadline)) return std::move(result_);
    result_.log_total = log_total_;
    if (plan_.keeps_one) particles_.erase(particles_.begin() + 1, particles_.end());
    average(Deadline(deadline.left()));
    result_.last = particles_.front();
    return std::move(result_);
  }

 private:
  /// The clock sets the position, so the annealing ends on time whatever a step costs.
  void anneal(const Deadline& deadline) {
    constexpr double kGrowth = 5;  // The strength grows by e^5 over the path, from a linear start.
    constexpr double kPenaltyMargin = 8;
    const double last_penalty =
        kPenaltyMargin + std::log1p(graph_.terms.size() + graph_.ors.size());
    // A pause, to plan a block or to let another process run, is made up in steps and not a leap.
    constexpr double kCatchingUp = 4;
    double longest_step = 0.125;
    for (double share = 0; share < 1;) {
      const double start = deadline.share_spent();
      share = std::min({start + 1e-4, share + longest_step, 1.0});
      if (graph_.terms.empty() && graph_.ors.empty()) share = 1;
      const double position = plan_.schedule.position(share);
      const double strength = std::expm1(kGrowth * position) / std::expm1(kGrowth);
      result_.schedule.record(position, step({strength, last_penalty * strength}));
      longest_step = std::clamp(kCatchingUp * (deadline.share_spent() - start), 1e-4, longest_step);
      ++result_.steps;
    }
  }

  /// Raises the penalty until most particles break no constraint, and drops the others.
  bool enforce_zeros(const Deadline& deadline) {
    constexpr double kMostPenalty = 600;
    const auto possible = [&] { return std::ranges::count_if(particles_, &Particle::is_possible); };
    while (2 * possible() < std::ssize(particles_) && !deadline.passed())
      step({1, std::min(strength_.penalty * 1.05, kMostPenalty)});
    if (possible() == 0) return false;
    for (std::size_t i = 0; i < particles_.size(); ++i)
      log_weights_[i] += particles_[i].is_possible() ? particles_[i].gain(strength_, {}) : kNever;
    resample(true);
    for (std::size_t i = particles_.size(); i > 1; --i)
      std::swap(particles_[i - 1], particles_[random_.below(static_cast<std::uint32_t>(i))]);
    return true;
  }

  /// Moves all particles to a new strength, and returns the deviation of what their logs gained.
  double step(const Strength& next) {
    std::vector<double> gains(particles_.size());
    if (plan_.blocks.empty()) {
      for (std::size_t i = 0; i < gains.size(); ++i) gains[i] = particles_[i].gain(strength_, next);
    } else {
      // With the block summed out exactly, only the few held variables add noise to the weights.
      const Block& block = plan_.blocks[turn_++ % plan_.blocks.size()];
      BlockSolver& solver = *solvers_.annealing;
      for (std::size_t i = 0; i < gains.size(); ++i)
        gains[i] = -solver.log_total(block, particles_[i]);
      solver.set_strength(next);
      for (std::size_t i = 0; i < gains.size(); ++i) gains[i] += draw(solver, block, particles_[i]);
    }
    strength_ = next;
    const auto count = static_cast<double>(gains.size());
    const double mean = std::accumulate(gains.begin(), gains.end(), 0.0) / count;
    double squares = 0;
    for (std::size_t i = 0; i < gains.size(); ++i) {
      log_weights_[i] += gains[i];
      squares += (gains[i] - mean) * (gains[i] - mean);
    }
    resample(false);
    for (Particle& particle : particles_) {
      query_.context.poll();
      sweep(particle, all_, strength_);
    }
    return std::sqrt(squares / std::max(count - 1, 1.0));
  }

  void sweep(Particle& particle, std::span<const int> variables, const Strength& strength,
             Sums* sums = nullptr, double weight = 1) {
    constexpr std::uint32_t kSweepsPerMirror = 16;
    if (sums != nullptr && plan_.odds && plan_.blocks.empty()) {
      particle.sweep(variables, *plan_.odds, random_, *sums);
    } else {
      particle.sweep(variables, strength, random_, sums, weight);
    }
    if (!mirrors_ || random_.below(kSweepsPerMirror) != 0) return;
    Particle image = particle.mirrored();
    if (std::log(random_.uniform()) < image.log_weight(strength) - particle.log_weight(strength))
      particle = std::move(image);
  }

  /// Draws the block, and returns its log total. The mirror image is then judged with the block
  /// summed out, so that the variables which should not flip can stay as they are.
  double draw(BlockSolver& solver, const Block& block, Particle& particle) {
    const double log_total = solver.draw(block, particle, random_);
    if (!mirrors_ || random_.below(2) == 0) return log_total;
    Particle image = particle.mirrored();
    if (std::log(random_.uniform()) < solver.log_total(block, image) - log_total) {
      solver.draw(block, image, random_);
      particle = std::move(image);
    }
    return log_total;
  }

  /// Systematic resampling, once the weights have grown uneven.
  void resample(bool always) {
    constexpr double kLeastEffectiveShare = 0.7;
    const double greatest = std::ranges::max(log_weights_);
    const auto count = static_cast<double>(particles_.size());
    std::vector<double> weights;
    weights.reserve(particles_.size());
    for (const double log : log_weights_) weights.push_back(std::exp(log - greatest));
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    if (!always && sum * sum > kLeastEffectiveShare * count * squares) return;
    log_total_ += greatest + std::log(sum / count);
    std::ranges::fill(log_weights_, 0);
    std::vector<std::size_t> dropped;
    std::vector<std::size_t> copied;
    double owed = random_.uniform();
    for (std::size_t i = 0; i < weights.size(); ++i) {
      owed += weights[i] * count / sum;
      const auto copies = static_cast<std::size_t>(owed);
      owed -= static_cast<double>(copies);
      if (copies == 0) dropped.push_back(i);
      if (copies > 1) copied.insert(copied.end(), copies - 1, i);
    }
    copied.resize(dropped.size(), std::ranges::max_element(weights) - weights.begin());
    for (std::size_t i = 0; i < dropped.size(); ++i) particles_[dropped[i]] = particles_[copied[i]];
  }

  void average(const Deadline& deadline) {
    // A block's marginals are far better than a sweep's, which only serve a variable in no block.
    const double sweep_weight = plan_.blocks.empty() ? 1 : 1e-3;
    Sums sums(graph_);
    std::vector<double> follower_sums;
    double following = 0;  // The seconds spent on followers, which get up to half the time.
    std::size_t drawn = 0;
    double now = 0;
    for (std::size_t update = 0; now < deadline.seconds() || drawn < plan_.draws; ++update) {
      query_.context.poll();
      const std::size_t index = update % particles_.size();
      const std::size_t round = update / particles_.size();
      Particle& particle = particles_[index];
      if (now < deadline.seconds()) {
        if (!plan_.blocks.empty()) {
          const Block& block = plan_.blocks[(turn_ + index + round) % plan_.blocks.size()];
          solvers_.full->add_marginals(block, particle, sums);
          draw(*solvers_.full, block, particle);
        }
        sweep(particle, plan_.sweeps.empty() ? all_ : plan_.sweeps[round % plan_.sweeps.size()], {},
              &sums, sweep_weight);
        ++result_.updates;
      }
      now = deadline.spent();
      const bool keep =
          drawn < plan_.draws &&
          static_cast<double>(drawn) < now / deadline.seconds() * static_cast<double>(plan_.draws);
      if (!keep && (lowered_.followers.empty() || 2 * following > now)) continue;
      const std::vector<int> states = complete(particle, follower_sums);
      following += deadline.spent() - now;
      if (keep) result_.draws.insert(result_.draws.end(), states.begin(), states.end());
      drawn += keep ? 1 : 0;
    }
    std::vector<double>& marginals = result_.marginals = std::move(sums.by_state);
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
  std::vector<int> all_;
  std::vector<Particle> particles_;
  std::vector<double> log_weights_;
  std::size_t turn_;  ///< Says which block is next.
  bool mirrors_ = is_like_a_magnet(graph_);
  Strength strength_{0, 0};
  double log_total_ = 0;  ///< Over the total of the priors.
  ChainResult result_;
};

}  // namespace

void Schedule::record(double position, double deviation) {
  positions_.push_back(position);
  lengths_.push_back(length() + deviation);
}

double Schedule::position(double share) const {
  constexpr double kEvenShare = 0.3;
  if (length() == 0 || share >= 1) return share;
  const auto share_at = [&](std::size_t i) {
    return kEvenShare * positions_[i] + (1 - kEvenShare) * lengths_[i] / length();
  };
  std::size_t low = 0;
  std::size_t high = positions_.size() - 1;
  while (high - low > 1) {
    const std::size_t middle = (low + high) / 2;
    (share_at(middle) <= share ? low : high) = middle;
  }
  return std::lerp(positions_[low], positions_[high],
                   (share - share_at(low)) / (share_at(high) - share_at(low)));
}

ChainResult run_chain(const Lowered& lowered, const ChainPlan& plan, const Deadline& deadline,
                      Random random, Solvers& solvers, engine::Query& query) {
  ChainResult result = Chain(lowered, plan, random, solvers, query).run(deadline);
  for (const Site& site : lowered.graph.sites) {
    double sum = 0;
    for (const double prior : site.priors) sum += std::exp(prior);
    result.log_total += std::log(sum);
  }
  return result;
}

}  // namespace tallynet::anytime
