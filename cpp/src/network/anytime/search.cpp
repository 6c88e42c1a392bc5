// Annealing and guided search propose assignments. Each is improved block by block, and then
// crossed with the best so far: the variables on which the two differ are solved exactly, as one
// more block.
#include "network/anytime/search.hpp"

#include <atomic>
#include <numeric>
#include <optional>
#include <utility>

#include "network/anytime/block_solver.hpp"
#include "network/anytime/deadline.hpp"
#include "network/anytime/guided_search.hpp"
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
        all_(graph.size()),
        ranges_(graph.ranges()),
        best_(graph, random_, 1e6) {
    std::iota(all_.begin(), all_.end(), 0);
    if (ranges_.empty()) ranges_ = {1};
    blocks_are_large_ = 5 * std::ranges::count(chooser_.choose(bits_, random_, query.context), 1) <
                        2 * graph.size();
    // In a dense graph annealing does better, and must first earn the time to set up a block.
    constexpr double kSecondsPerTerm = 1e-5;
    block_credit_ = -kSecondsPerTerm * static_cast<double>(graph.terms.size());
  }

  Particle run() {
    std::optional<GuidedSearch> guided;
    if (GuidedSearch::suits(graph_)) guided.emplace(graph_, best_);
    constexpr double kFirstSeconds = 0.005;
    double seconds = kFirstSeconds;
    for (double sweeps = 16; !is_over();) {
      const double start = deadline_.spent();
      if (guided)
        consider(
            guided->run(Deadline(std::min(seconds, deadline_.left())), random_, query_.context));
      if (is_over()) break;
      const Deadline annealing(deadline_.seconds() / (blocks_are_large_ ? 200 : 50));
      Particle annealed = anneal(static_cast<int>(sweeps));
      if (!annealing.passed()) sweeps *= 1.5;
      consider(std::move(annealed));
      // Guided search gets a third of each round.
      seconds = std::max((deadline_.spent() - start - seconds) / 2, kFirstSeconds);
      block_credit_ += seconds / 2;
    }
    return best_;
  }

 private:
  bool is_over() {
    // No term and no prior is above 0, so nothing can beat a log weight of 0.
    if (best_.log_weight({}) == 0) proved_ = true;
    return proved_ || deadline_.passed();
  }

  /// The best assignment is the same at any power of the weights.
  [[nodiscard]] Strength at_power(double power) const {
    return {power, power * 2 * (ranges_.back() + 1), power};
  }

  /// Most sweeps go where the strong terms settle, and the rest take the weak ones there too.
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
    }
    for (double before = kNever;
         particle.log_weight(at_power(1)) > before + kRounding && !deadline_.passed();) {
      before = particle.log_weight(at_power(1));
      particle.sweep(all_, at_power(1e6 * last), random_);
    }
    return particle;
  }

  void consider(Particle candidate) {
    if (!blocks_are_large_ && block_credit_ < 0) {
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

  /// A variable that is in the state which its prior clearly favours is the least loss to hold.
  [[nodiscard]] std::vector<double> reluctance(const Particle& particle) const {
    std::vector<double> factors;
    for (int v = 0; v < graph_.size(); ++v) {
      const std::vector<double>& priors = graph_.sites[v].priors;
      const int own = particle.states()[v];
      double rival = kNever;
      for (int s = 0; s < std::ssize(priors); ++s)
        rival = s == own ? rival : std::max(rival, priors[s]);
      factors.push_back(1 + 30 / (1 + std::exp((priors[own] - rival) / 2)));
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

  /// Solves one block, which leaves out the variables that are `held` already.
  bool improve(Particle& particle, const Held& given) {
    if (is_over()) return false;
    const Held held = chooser_.choose(bits_, random_, query_.context, given, reluctance(particle));
    const bool possible = particle.is_possible();
    std::optional<BlockSolver>& solver = possible ? strict_ : lenient_;
    if (!solver) {
      // A low power keeps products in range. The engine sums a noisy-OR's noise at power 1.
      Strength strength = at_power(graph_.ors.empty() ? std::min(1.0, 2 / ranges_.back()) : 1);
      if (possible) strength.penalty = Strength::kForbidden;
      solver.emplace(graph_, strength, query_.options.memory, query_.context);
    }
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
    if (solved && possible && graph_.ors.empty() && std::ranges::count(held, 1) == 0) {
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
  std::vector<double> ranges_;
  Particle best_;
  BlockChooser chooser_{graph_};
  std::optional<BlockSolver> strict_;
  std::optional<BlockSolver> lenient_;  ///< Zeros are only penalised, so that it can mend them.
  double bits_ = 12;
  double quickest_ = deadline_.seconds() / 4;  ///< Of the blocks so far.
  double block_credit_ = 0;  ///< The seconds that annealing has earned for blocks.
  bool blocks_are_large_;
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
