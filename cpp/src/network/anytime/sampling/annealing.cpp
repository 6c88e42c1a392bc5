#include "network/anytime/sampling/annealing.hpp"

#include <numeric>
#include <utility>

#include "network/anytime/sampling/moves.hpp"

namespace tallynet::anytime {
namespace {

/// The least that the priors must give up to mend each constraint that their favourite assignment
/// breaks, for the constraint where that is most. A lower penalty leaves it broken.
double price_of_constraints(const FactorGraph& graph, Random& random) {
  const Particle favourite(graph, random, kOnlyTheBest);
  // `log_gain` is that of the term when the nth variable takes another state.
  const auto cheapest_change = [&](const std::vector<int>& variables, const auto& log_gain) {
    double best = kNever;
    for (std::size_t nth = 0; nth < variables.size(); ++nth) {
      const Site& site = graph.sites[variables[nth]];
      for (int state = 0; state < site.states(); ++state) {
        if (state != favourite.states()[variables[nth]])
          best = std::max(best, site.priors[state] + log_gain(nth, state));
      }
    }
    return -best;
  };
  double price = 0;
  const auto raise = [&](double cost) { price = std::isinf(cost) ? price : std::max(price, cost); };
  const auto nothing = [](std::size_t /*nth*/, int /*state*/) { return 0.0; };
  for (int t = 0; t < std::ssize(graph.terms); ++t) {
    const Term& term = graph.terms[t];
    if (term.at(favourite.place(t)).violation > 0)
      raise(std::min(cheapest_change(term.axes, nothing), cheapest_change(term.counted, nothing)));
  }
  for (int t = 0; t < std::ssize(graph.ors); ++t) {
    const OrTerm& term = graph.ors[t];
    const auto log_fires = [](double hazard) { return std::log(-std::expm1(-hazard)); };
    const auto by_cause = [&](std::size_t nth, int s) { return log_fires(term.hazards[nth][s]); };
    if (term.quiet.violation > 0)
      raise(std::min(-log_fires(favourite.hazard(t)), cheapest_change(term.causes, by_cause)));
  }
  return price;
}

class Annealer {
 public:
  Annealer(const FactorGraph& graph, int particles, std::span<const Block> blocks,
           BlockSolver* solver, Random& random, Context& context)
      : graph_(graph),
        blocks_(blocks),
        solver_(solver),
        random_(random),
        context_(context),
        moves_(graph, random),
        log_weights_(particles),
        turn_(random.bits() >> 32U) {
    for (int i = 0; i < particles; ++i) particles_.emplace_back(graph, random);
    if (!blocks.empty()) solver->set_strength(strength_);
  }

  Annealed run(const Schedule& schedule, double share, const Deadline& deadline) {
    follow(schedule, Deadline(share * deadline.left()));
    if (!enforce_zeros(deadline)) return {{}, std::move(measured_)};
    return {{std::move(particles_), log_total_}, std::move(measured_)};
  }

 private:
  /// A block's tables hold the exp of the penalty.
  [[nodiscard]] double most_penalty() const { return blocks_.empty() ? 1e5 : 600; }

  /// The clock sets the position, so the annealing ends on time whatever a step costs.
  void follow(const Schedule& schedule, const Deadline& deadline) {
    constexpr double kGrowth = 5;  // The strength grows by e^5 over the path, from a linear start.
    constexpr double kPenaltyMargin = 8;
    const double last_penalty =
        std::min(most_penalty(),
                 kPenaltyMargin + std::max(std::log1p(graph_.terms.size() + graph_.ors.size()),
                                           price_of_constraints(graph_, random_)));
    // A pause, to plan a block or to let another process run, is made up in steps and not a leap.
    // The quickest step so far tells what a step takes without one.
    constexpr double kCatchingUp = 4;
    constexpr double kShortest = 1e-4;
    constexpr double kLongest = 0.125;  // Unless steps really take longer.
    double quickest = 1;
    for (double share = 0; share < 1;) {
      const double start = deadline.share_spent();
      const double usual = std::clamp(kCatchingUp * quickest, kShortest, kLongest);
      const double longest = measured_.steps() < 2 ? usual : std::max(usual, quickest);
      share = std::min({start + kShortest, share + longest, 1.0});
      if (graph_.terms.empty() && graph_.ors.empty()) share = 1;
      const double position = schedule.position(share);
      const double strength = std::expm1(kGrowth * position) / std::expm1(kGrowth);
      measured_.record(position, step({strength, last_penalty * strength}));
      quickest = std::min(quickest, deadline.share_spent() - start);
    }
  }

  /// Raises the penalty until most particles break no constraint, and drops the others.
  bool enforce_zeros(const Deadline& deadline) {
    const auto possible = [&] { return std::ranges::count_if(particles_, &Particle::is_possible); };
    while (2 * possible() < std::ssize(particles_) && !deadline.passed())
      step({1, std::min(strength_.penalty * 1.05, most_penalty())});
    if (possible() == 0) return false;
    for (std::size_t i = 0; i < particles_.size(); ++i)
      log_weights_[i] += particles_[i].is_possible() ? particles_[i].gain(strength_, {}) : kNever;
    resample(true);
    return true;
  }

  /// Moves all particles to a new strength, and returns the deviation of what their logs gained.
  double step(const Strength& next) {
    std::vector<double> gains(particles_.size());
    if (blocks_.empty()) {
      for (std::size_t i = 0; i < gains.size(); ++i) gains[i] = particles_[i].gain(strength_, next);
    } else {
      // With the block summed out exactly, only the few held variables add noise to the weights.
      const Block& block = blocks_[turn_++ % blocks_.size()];
      BlockSolver& solver = *solver_;
      for (std::size_t i = 0; i < gains.size(); ++i)
        gains[i] = -solver.log_total(block, particles_[i]);
      solver.set_strength(next);
      for (std::size_t i = 0; i < gains.size(); ++i)
        gains[i] += moves_.draw(solver, block, particles_[i]);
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
      context_.poll();
      moves_.sweep(particle, moves_.all_variables(), strength_);
    }
    return std::sqrt(squares / std::max(count - 1, 1.0));
  }

  /// Unless it is `always`, waits until the weights have grown uneven.
  void resample(bool always) {
    constexpr double kLeastEffectiveShare = 0.7;
    const Weights weights(log_weights_);
    const auto count = static_cast<double>(particles_.size());
    const double squares = std::inner_product(weights.values.begin(), weights.values.end(),
                                              weights.values.begin(), 0.0);
    if (!always && weights.sum * weights.sum > kLeastEffectiveShare * count * squares) return;
    log_total_ += weights.log_scale + std::log(weights.sum / count);
    std::ranges::fill(log_weights_, 0);
    const std::vector<std::size_t> copies = weights.shares(particles_.size(), random_);
    std::size_t dropped = 0;
    for (std::size_t i = 0; i < copies.size(); ++i) {
      for (std::size_t copy = 1; copy < copies[i]; ++copy) {
        while (copies[dropped] > 0) ++dropped;
        particles_[dropped++] = particles_[i];
      }
    }
  }

  const FactorGraph& graph_;
  std::span<const Block> blocks_;
  BlockSolver* solver_;
  Random& random_;
  Context& context_;
  Moves moves_;
  std::vector<Particle> particles_;
  std::vector<double> log_weights_;
  std::size_t turn_;  ///< Says which block is next.
  Strength strength_{0, 0};
  double log_total_ = log_total_of_priors(graph_);
  Schedule measured_;
};

}  // namespace

void Schedule::record(double position, double deviation) {
  // Steps that lie very close share an entry, so a long run takes no more memory than a short one.
  constexpr double kResolution = 1e-3;
  ++steps_;
  if (positions_.size() == 1 || positions_.back() - positions_.end()[-2] >= kResolution) {
    positions_.push_back(position);
    lengths_.push_back(length());
  }
  positions_.back() = position;
  lengths_.back() += deviation;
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

Annealed anneal(const FactorGraph& graph, int particles, const Schedule& schedule,
                std::span<const Block> blocks, BlockSolver* solver, double share,
                const Deadline& deadline, Random& random, Context& context) {
  return Annealer(graph, particles, blocks, solver, random, context).run(schedule, share, deadline);
}

}  // namespace tallynet::anytime
