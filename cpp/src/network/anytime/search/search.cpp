// A dual bound, annealing and guided search propose assignments. Each is improved block by block,
// and then crossed with the best so far: the variables on which the two differ are solved exactly,
// as one more block. The bound also says which variables a block should leave out.
#include "network/anytime/search/search.hpp"

#include <atomic>
#include <optional>
#include <utility>

#include "network/anytime/blocks/block_solver.hpp"
#include "network/anytime/deadline.hpp"
#include "network/anytime/search/dual_bound.hpp"
#include "network/anytime/search/guided_search.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

constexpr double kRounding = 1e-9;

/// Possible assignments come first, and then those that break least.
bool is_better(const Particle& a, const Particle& b) {
  const double gain = a.log_weight({}) - b.log_weight({});
  return gain > kRounding ||
         (gain == 0 && !a.is_possible() && a.log_weight({1, 0}) > b.log_weight({1, 0}) + kRounding);
}

class Search {
 public:
  Search(const FactorGraph& graph, const Deadline& deadline, Random random,
         std::atomic<bool>& proved, engine::Query& query)
      : graph_(graph),
        deadline_(deadline),
        random_(random),
        proved_(proved),
        query_(query),
        all_(indices_below(graph.size())),
        ranges_(graph.ranges()),
        best_(graph, random_, kOnlyTheBest) {
    if (ranges_.empty()) ranges_ = {1};
    blocks_are_large_ = 5 * std::ranges::count(chooser_.choose(bits_, random_, query.context), 1) <
                        2 * graph.size();
    // Setting up blocks takes time, so the quicker moves go first. In a dense graph they do better
    // anyway, and must go on earning the time for blocks.
    constexpr double kSecondsPerTerm = 3e-6;
    const double setting_up = kSecondsPerTerm * static_cast<double>(graph.terms.size());
    first_block_at_ = deadline.spent() + setting_up;
    block_credit_ = -3 * setting_up;
  }

  Particle run() {
    std::optional<GuidedSearch> guided;
    if (GuidedSearch::suits(graph_)) guided.emplace(graph_, best_);
    constexpr double kFirstSeconds = 0.005;
    double seconds = kFirstSeconds;
    for (double sweeps = 16; !is_over();) {
      const double start = deadline_.spent();
      follow_bound(seconds / 3);
      if (is_over()) break;
      if (guided)
        consider(
            guided->run(Deadline(std::min(seconds, deadline_.left())), random_, query_.context));
      if (is_over()) break;
      const Deadline annealing(deadline_.seconds() / (blocks_are_large_ ? 200 : 50));
      Particle annealed = anneal(static_cast<int>(sweeps));
      if (!annealing.passed()) sweeps *= 1.5;
      const double tempting = annealed.is_possible() ? kNever : annealed.log_weight(at_power(1));
      consider(std::move(annealed));
      if (tempting > (best_.is_possible() ? best_.log_weight({}) : kNever)) raise_penalty();
      // Guided search gets a third of each round.
      seconds = std::max((deadline_.spent() - start - seconds) / 2, kFirstSeconds);
      block_credit_ += seconds / 2;
    }
    return best_;
  }

 private:
  bool is_over() {
    if (best_.log_weight({}) >= bound_.value() - kRounding) proved_ = true;
    return proved_ || deadline_.passed();
  }

  /// Tightens the bound, and tries the states that it favours.
  void follow_bound(double seconds) {
    if (!bound_.tighten(Deadline(std::min(seconds, deadline_.left())), query_.context)) return;
    Particle favoured = best_;
    for (int v = 0; v < graph_.size(); ++v) favoured.set(v, bound_.favourite(v));
    consider(std::move(favoured));
    // If few variables are left open, one block may settle them too.
    if (2 * std::ranges::count(settled(), 1) > graph_.size()) improve(best_, {});
  }

  /// All weights raised to a power, which leaves the best assignment as it is. A zero is penalised
  /// by more than any one term can make up.
  [[nodiscard]] Strength at_power(double power) const {
    return {power, power * severity_ * 2 * (ranges_.back() + 1), power};
  }

  /// Breaking a constraint has paid, as it does if meeting it takes a link of 1e-17. The penalty
  /// goes round, since annealing under a high one soon freezes.
  void raise_penalty() {
    constexpr double kMostSeverity = 4096;
    severity_ = severity_ < kMostSeverity ? 4 * severity_ : 1;
    if (lenient_) lenient_->set_strength(strength_of_blocks(false));
  }

  [[nodiscard]] Strength strength_of_blocks(bool strict) const {
    // A low power keeps products in range. The engine sums a noisy-OR's noise at power 1.
    Strength strength = at_power(graph_.ors.empty() ? std::min(1.0, 2 / ranges_.back()) : 1);
    if (strict) strength.penalty = Strength::kForbidden;
    return strength;
  }

  /// Most sweeps are at the powers where the strong terms freeze. The rest go on until the weak
  /// terms freeze too.
  Particle anneal(int sweeps) {
    constexpr double kStrongShare = 0.75;
    const double strong = ranges_[ranges_.size() * 3 / 4];
    const double first = 1 / strong;
    const double middle = 9 / strong;
    const double last = 12 / ranges_[ranges_.size() / 10];
    Particle particle(graph_, random_, first);
    for (int sweep = 0; sweep < sweeps && !deadline_.passed(); ++sweep) {
      query_.context.poll();
      const double share = sweep / (sweeps - 1.0);
      const double power =
          share < kStrongShare
              ? std::lerp(first, middle, share / kStrongShare)
              : middle * std::pow(last / middle, (share - kStrongShare) / (1 - kStrongShare));
      particle.sweep(all_, at_power(power), random_);
      for (const Term* count : exact_counts_) particle.exchange(*count, at_power(power), random_);
    }
    for (double before = kNever;
         particle.log_weight(at_power(1)) > before + kRounding && !deadline_.passed();) {
      before = particle.log_weight(at_power(1));
      particle.sweep(all_, at_power(kOnlyTheBest * last), random_);
    }
    return particle;
  }

  /// Keeps the better of the candidate and the best so far, and crosses the two if there is time.
  void consider(Particle candidate) {
    if (blocks_are_large_ ? deadline_.spent() < first_block_at_ : block_credit_ < 0) {
      if (is_better(candidate, best_)) best_ = std::move(candidate);
      return;
    }
    const double start = deadline_.spent();
    if (blocks_are_large_) polish(candidate);
    if (is_better(candidate, best_)) std::swap(candidate, best_);
    Held same(graph_.size());
    for (int v = 0; v < graph_.size(); ++v)
      same[v] = static_cast<char>(candidate.states()[v] == best_.states()[v]);
    if (std::ranges::count(same, 0) > 1) improve(best_, same);
    // The best so far gets as much time as its rival had.
    for (const Deadline own(deadline_.spent() - start);
         blocks_are_large_ && !own.passed() && !is_over();)
      polish(best_);
    block_credit_ -= deadline_.spent() - start;
  }

  /// The variables that no better assignment can change.
  [[nodiscard]] Held settled() const {
    const double log_weight = best_.log_weight({});
    Held held(graph_.size());
    for (int v = 0; v < graph_.size(); ++v)
      held[v] = static_cast<char>(bound_.settles(v, best_.states()[v], log_weight));
    return held;
  }

  /// How unwilling a block is to hold each variable. Holding one loses least if its belief clearly
  /// favours the state that it is in. Beliefs can mislead, so each block trusts them to a random
  /// degree.
  std::vector<double> reluctance(const Particle& particle) {
    constexpr double kMostTrust = 10;
    constexpr double kLeastRank = 0.05;
    std::vector<double> factors;
    factors.reserve(all_.size());
    for (const int v : all_)
      factors.push_back(std::max(0.0, bound_.margin(v, particle.states()[v])));
    std::vector<double> margins = factors;
    std::ranges::sort(margins);
    const double trust = kMostTrust * random_.uniform();
    for (double& factor : factors) {
      const auto below = std::ranges::lower_bound(margins, factor - kRounding) - margins.begin();
      factor = std::pow(kLeastRank + static_cast<double>(below) / graph_.size(), -trust);
    }
    return factors;
  }

  /// Blocks grow for as long as their tables take less time than setting them up does.
  void adapt(double seconds) {
    constexpr double kAlwaysAffordable = 0.001;  // Of the time limit.
    quickest_ = std::min(quickest_, seconds);
    const bool grows = seconds < std::max(2 * quickest_, kAlwaysAffordable * deadline_.seconds());
    bits_ = std::clamp(bits_ + (grows ? 1 : -1), 6.0, 60.0);
  }

  void polish(Particle& particle) {
    while (improve(particle, {})) {
    }
  }

  /// Solves one block, which leaves out the variables that `given` holds. Returns whether the
  /// particle got better.
  bool improve(Particle& particle, const Held& given) {
    if (is_over()) return false;
    const bool may_prove = given.empty() && &particle == &best_;
    const Held fixed = may_prove ? settled() : given;
    const Held held = chooser_.choose(bits_, random_, query_.context, fixed, reluctance(particle));
    const bool possible = particle.is_possible();
    std::optional<BlockSolver>& solver = possible ? strict_ : lenient_;
    if (!solver)
      solver.emplace(graph_, strength_of_blocks(possible), query_.options.memory, query_.context);
    const double start = deadline_.spent();
    Particle moved = particle;
    bool solved = true;
    try {
      solver->maximise(held, moved, std::min(deadline_.left(), deadline_.seconds() / 20));
    } catch (const TooLarge&) {
      solved = false;
    }
    if (given.empty()) adapt(solved ? deadline_.spent() - start : deadline_.seconds());
    const bool better = is_better(moved, particle);
    if (!is_better(particle, moved)) particle = moved;
    // That is a proof if the block held only what no better assignment can change.
    if (solved && possible && (std::ranges::count(held, 1) == 0 || (may_prove && held == fixed))) {
      best_ = std::move(moved);
      proved_ = true;
    }
    return better;
  }

  const FactorGraph& graph_;
  const Deadline& deadline_;
  Random random_;
  std::atomic<bool>& proved_;
  engine::Query& query_;
  std::vector<int> all_;
  std::vector<const Term*> exact_counts_ = graph_.exact_counts();
  std::vector<double> ranges_;
  Particle best_;
  BlockChooser chooser_{graph_};
  std::optional<BlockSolver> strict_;
  std::optional<BlockSolver> lenient_;  ///< Zeros are only penalised, so that it can mend them.
  double severity_ = 1;                 ///< A factor of the penalty.
  double bits_ = 12;                    ///< A block has tables of up to 2^bits entries.
  double quickest_ = deadline_.seconds() / 4;  ///< Of the blocks so far.
  double first_block_at_ = 0;                  ///< In seconds spent.
  double block_credit_ = 0;  ///< The seconds that annealing has earned for blocks.
  bool blocks_are_large_;    ///< They free most of the variables.
  DualBound bound_{graph_};
};

}  // namespace

Searched search(const FactorGraph& graph, double seconds, std::uint64_t seed,
                engine::Query& query) {
  const Deadline deadline(seconds);
  std::atomic<bool> proved = false;
  Random random(seed);
  std::vector<Particle> found(query.context.threads(), Particle(graph, random));
  query.context.parallel_for(found.size(), [&](std::size_t task, int /*worker*/) {
    found[task] = Search(graph, deadline, Random(seed, task), proved, query).run();
  });
  const auto is_worse = [](const Particle& worse, const Particle& better) {
    return is_better(better, worse);
  };
  return {*std::ranges::max_element(found, is_worse), proved};
}

}  // namespace tallynet::anytime
