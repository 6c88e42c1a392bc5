#include "network/query/target_groups.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include "network/query/predictions.hpp"
#include "network/reduce/excerpt.hpp"
#include "network/reduce/logic/amounts.hpp"
#include "network/reduce/logic/simplify.hpp"

namespace tallynet::engine {
namespace {

constexpr double kHopeless = std::numeric_limits<double>::infinity();

struct Estimate {
  double planning = 0;
  double running = kHopeless;

  [[nodiscard]] double total() const { return planning + running; }
};

Estimate estimate(const TreeSearch& search) {
  return {search.planning_cost(), hoped_for_cost(search)};
}

std::span<const int> half_of(std::span<const int> sinks, std::size_t which) {
  return which == 0 ? sinks.first(sinks.size() / 2) : sinks.subspan(sinks.size() / 2);
}

class Splitter {
 public:
  Splitter(Query& query, Excerpts excerpts, std::span<const char> riders, double limit,
           double least_cost)
      : query_(query),
        excerpts_(std::move(excerpts)),
        riders_(riders),
        limit_(limit),
        least_cost_(least_cost) {}

  std::vector<Group> groups;

  /// Appends the cheapest grouping found for the sinks and returns its cost, giving up past
  /// `bound`.
  double split(std::span<const int> sinks, double bound) {
    if (sinks.empty()) return 0;
    // Among many sinks, a group far larger than the last would be split anyway, so it is not tried.
    if (sinks.size() > most_sinks_) return halve(sinks, bound);
    const double limit = sinks.size() == 1 ? limit_ : std::min(limit_, 1e6 * least_cost_);
    TreeSearch search = query_.start(*excerpts_.cut(sinks, riders_), limit);
    const Estimate whole = estimate(search);
    if (sinks.size() > 1 && whole.running > 3 * whole.planning &&
        whole.total() > 2.5 * least_cost_) {
      const std::size_t before = groups.size();
      const double halved = halve(sinks, std::min(bound, whole.total()));
      if (halved < whole.total()) return halved;
      groups.resize(before);
    }
    const bool has_room = whole.running < whole.planning || whole.total() < 1.5 * least_cost_;
    most_sinks_ = std::max<std::size_t>(16, (has_room ? 5 : 3) * sinks.size() / 2);
    Group& group = groups.emplace_back();
    for (const VariableAxis& target : search.problem->targets)
      group.targets.push_back(target.variable);
    held_ += search.problem->bytes() + search.tree.bytes();
    if (held_ < kMostBytesHeld) group.search = std::move(search);
    return whole.total();
  }

 private:
  static constexpr std::size_t kMostBytesHeld = std::size_t{32} << 20U;

  double halve(std::span<const int> sinks, double bound) {
    const double first = split(half_of(sinks, 0), bound);
    return first >= bound ? kHopeless : first + split(half_of(sinks, 1), bound - first);
  }

  Query& query_;
  Excerpts excerpts_;
  std::span<const char> riders_;  ///< Flags barren targets that a group below can answer.
  double limit_;
  double least_cost_;  ///< Of the evidence alone, which most groups repeat.
  std::size_t most_sinks_ = 256;
  std::size_t held_ = 0;
};

/// The targets to share out, in order: the links of chains, and the barren targets that have no
/// target below them.
std::vector<int> find_sinks(const Structure& structure, const Request& request,
                            const Excerpts& excerpts) {
  const std::vector<char> relevant = structure.relevant_factors(request.roles, request.targets);
  std::vector<int> sinks;
  if (request.flags.uses_tallies) sinks = targets_inside_chains(structure, request);
  for (const int target : request.targets) {
    const auto is_child = [&](Mention at) {
      return at.factor != target && relevant[at.factor] != 0;
    };
    if (excerpts.is_barren(target) && structure.factors[target].scope.size() > 1 &&
        std::ranges::none_of(structure.mentions(target), is_child))
      sinks.push_back(target);
  }
  return distinct(std::move(sinks));  // A sink becomes a link if it equals a gate that is one.
}

}  // namespace

double hoped_for_cost(const TreeSearch& search) {
  // Annealing gains more on the larger trees.
  constexpr double kUnannealed = 1e7;
  const double cost = search.run_cost();
  return cost < kUnannealed ? cost : kUnannealed * std::pow(cost / kUnannealed, 0.75);
}

Partition partition_targets(Query& query, const Request& request, TreeSearch all, double limit) {
  Partition together{std::move(all)};
  const Estimate whole = estimate(together.first);
  together.cost = whole.total();
  // Finding out whether to split takes several more trees, which only a long run pays for.
  if (!query.structure.bayesian || request.flags.answer != Answer::Marginals ||
      whole.running < 12 * whole.planning)
    return together;
  const Excerpts excerpts(query.structure, request);
  std::vector<int> sinks = find_sinks(query.structure, request, excerpts);
  if (sinks.size() < 2) return together;

  // A barren root adds nothing to the evidence's tree, and so is answered there.
  std::vector<char> riders(request.roles.size());
  Request core = request;
  std::erase_if(core.targets, [&](int target) {
    if (query.structure.factors[target].scope.size() == 1) return false;
    const bool is_sink = std::ranges::binary_search(sinks, target);
    riders[target] = static_cast<char>(!is_sink && excerpts.is_barren(target));
    return is_sink || riders[target] != 0;
  });
  Partition apart{query.start(core, limit)};
  const double least = apart.cost = estimate(apart.first).total();
  if (!(whole.total() > 3 * least)) return together;
  apart.predictions = plan_predictions(query, request, excerpts, sinks);
  if (const auto& part = apart.predictions) apart.cost += part->runs() * part->compiled->cost;
  // One half may end first and lower the other's bound. That only hastens a failure.
  std::array<std::vector<Group>, 2> groups;
  std::array<std::atomic<double>, 2> costs{};
  const double bound = whole.total() - apart.cost;
  query.context.parallel_for(2, [&](std::size_t half, int /*worker*/) {
    if (costs[1 - half] >= bound) return;
    Splitter splitter(query, excerpts, riders, limit, least);
    costs[half] = splitter.split(half_of(sinks, half), bound - costs[1 - half]);
    groups[half] = std::move(splitter.groups);
  });
  apart.cost += costs[0] + costs[1];
  if (!(apart.cost < whole.total())) return together;

  // A target above several sinks goes with the first group that has it.
  for (std::vector<Group>& half : groups) std::ranges::move(half, std::back_inserter(apart.groups));
  std::vector<char> taken(request.roles.size());
  for (Group& group : apart.groups)
    std::erase_if(group.targets, [&](int target) { return std::exchange(taken[target], 1) != 0; });
  return apart;
}

}  // namespace tallynet::engine
