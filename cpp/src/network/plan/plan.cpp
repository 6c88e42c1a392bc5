#include "network/plan/plan.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "network/plan/anneal.hpp"
#include "network/plan/readouts.hpp"
#include "network/plan/reshape.hpp"
#include "network/plan/slicer.hpp"

namespace tallynet::engine {
namespace {

/// The kernels index a table with 32 bits.
constexpr double kMostEntries = 0x1p32;

void join_roots(JoinTree& tree) {
  int root = tree.roots.empty() ? tree.add_one() : tree.roots.front();
  for (std::size_t i = 1; i < tree.roots.size(); ++i) root = tree.join(root, tree.roots[i]);
  tree.roots.assign(1, root);
}

class Fitter {
 public:
  Fitter(const Budget& budget, std::size_t entry_bytes, Context& context)
      : budget_(budget), entry_bytes_(static_cast<double>(entry_bytes)), context_(context) {}

  /// Schedules the plan's tree and slicing with the least recomputation that fits, if any does.
  bool schedule(Plan& plan) const {
    constexpr std::array<Recomputation, 8> kTrials{{{0, 1, true},
                                                    {1, 4, true},
                                                    {1, 10, true},
                                                    {1, 30, true},
                                                    {2, 4, true},
                                                    {2, 10, true},
                                                    {3, 4, true},
                                                    {4, 4, true}}};
    context_.poll();
    choose_readouts(plan);
    plan.layout = lay_out(plan.tree, plan.slicing);
    if (schedule_for_speed(plan)) return true;
    if (!budget_.allows(bytes(plan, 2 * plan.stats.largest_table))) return false;
    return std::ranges::any_of(kTrials, [&](Recomputation recomputation) {
      return adopt(plan, try_schedule(plan, recomputation, {}));
    });
  }

 private:
  struct Trial {
    Schedule schedule;
    Stats stats;
    double cost = 0;
    bool fits = false;
  };

  [[nodiscard]] double bytes(const Plan& plan, double entries) const {
    return entries * entry_bytes_ + plan.problem->value_bytes();
  }

  static bool adopt(Plan& plan, Trial trial) {
    plan.schedule = std::move(trial.schedule);
    plan.stats = trial.stats;
    plan.cost = trial.cost;
    return trial.fits;
  }

  /// Recomputing a table can be faster than keeping it, because the system is slow to hand over
  /// fresh memory. For a large plan this tries a few such schedules, and keeps the cheapest.
  bool schedule_for_speed(Plan& plan) const {
    constexpr std::array kRatios{2.0, 3.0, 6.0, 15.0};
    std::vector<Branch> branches;
    if (plan.slicing.sizes.empty()) branches = find_branches(plan.tree, node_costs(plan.tree));
    Trial best = try_schedule(plan, {}, branches);
    const double least = 2 * kWarmEntries + 200 * static_cast<double>(plan.tree.nodes.size());
    if (best.fits && best.schedule.arena_entries > least && !plan.readouts.empty()) {
      std::array<Trial, kRatios.size()> trials;
      context_.parallel_for(trials.size(), [&](std::size_t i, int /*worker*/) {
        trials[i] = try_schedule(plan, {1, kRatios[i]}, branches);
      });
      for (Trial& trial : trials) {
        if (trial.fits && trial.cost < best.cost) best = std::move(trial);
      }
    }
    return adopt(plan, std::move(best));
  }

  [[nodiscard]] Trial try_schedule(const Plan& plan, Recomputation recomputation,
                                   std::span<const Branch> branches) const {
    context_.poll();
    const std::vector<double>& entries = plan.layout.entries;
    Schedule schedule = make_schedule(plan.tree, entries, plan.readouts, recomputation,
                                      entry_bytes_ == sizeof(double), branches);
    schedule.add_workspaces([&](double needed) { return budget_.allows(bytes(plan, needed)); });
    Stats stats{.peak_bytes = bytes(plan, schedule.arena_entries_with(schedule.workspaces))};
    for (const int size : plan.slicing.sizes) stats.slices *= size;
    double written = 0;
    double largest = 0;
    for (const Step& step : schedule.steps) {
      if (step.action != Action::Join && step.action != Action::Back) continue;
      const TreeNode& node = plan.tree.nodes[step.index];
      const double work = sliced_work(plan.tree, plan.slicing, step.index);
      stats.largest_table = std::max(stats.largest_table, entries[step.index]);
      largest = std::max({largest, entries[node.left], entries[node.right]});
      const int times = step.action == Action::Join ? 1 : int{step.into[0]} + int{step.into[1]};
      stats.multiply_adds += times * work;
      written += times * entries[step.index];
    }
    const auto steps = static_cast<double>(schedule.steps.size());
    const bool fits = largest < kMostEntries && budget_.allows(stats.peak_bytes);
    const double fresh = fits ? cost_of_fresh_memory(schedule.arena_entries) : 0;
    const double cost = stats.multiply_adds +
                        stats.slices * (kCostPerEntry * written + kCostPerStep * steps) + fresh;
    return {std::move(schedule), stats, cost, fits};
  }

  const Budget& budget_;
  double entry_bytes_;
  Context& context_;
};

/// Slices one index after another until the plan fits. After slicing a variable it anneals the tree
/// again. A tally's total between two joins exists only in the present tree, so once one of those
/// is sliced the tree stays as it is.
bool slice_to_fit(Plan& plan, const Fitter& fitter, double most_cost, bool annealing,
                  Context& context) {
  const Problem& problem = *plan.problem;
  const auto axes = static_cast<int>(problem.axes.size());
  std::vector<int> chosen;
  std::vector<char> cut(axes);
  for (;;) {
    context.poll();
    Slicer slicer(plan.tree);
    for (const int index : chosen) slicer.slice(index);
    plan.slicing = slicer.slicing();
    const bool fits = !chosen.empty() && fitter.schedule(plan);
    if (plan.cost > most_cost) return false;
    if (fits) return true;
    const int index = slicer.best_index(false);
    if (index < 0) return false;
    chosen.push_back(index);
    annealing = annealing && index < axes;
    if (!annealing) continue;
    cut[index] = 1;
    const double moves = std::min(0.02 * plan.cost / kCostPerMove, 3e6);
    plan.tree = with_cut(anneal(with_cut(plan.tree, cut), cut, moves, chosen.size(), context), {});
  }
}

/// First slices the tree as it is, which is quick. Only if that is much slower than the whole plan,
/// and yet not hopeless, does it slice again with annealing.
std::optional<Plan> best_sliced(const Plan& whole, const Fitter& fitter, Context& context) {
  constexpr double kMostGainFromAnnealing = 300;
  // A budget that makes a query a thousand times slower, and slow enough to notice, is refused.
  const double most_cost = std::clamp(1000 * whole.cost, 1e10, kMostSlicedCost);
  Plan plain = whole;
  if (whole.cost > most_cost ||
      !slice_to_fit(plain, fitter, kMostGainFromAnnealing * most_cost, false, context)) {
    return std::nullopt;
  }
  if (plain.cost > 1.5 * whole.cost) {
    Plan annealed = whole;
    if (slice_to_fit(annealed, fitter, std::min(most_cost, plain.cost), true, context))
      return annealed;
  }
  return plain.cost <= most_cost ? std::optional(std::move(plain)) : std::nullopt;
}

void fit_within(Plan& plan, const Budget& budget, std::size_t entry_bytes, Context& context) {
  const Fitter fitter(budget, entry_bytes, context);
  if (fitter.schedule(plan)) return;
  std::optional<Plan> sliced;
  if (budget.allows(plan.problem->value_bytes())) sliced = best_sliced(plan, fitter, context);
  plan.fits = false;
  if (sliced) plan = std::move(*sliced);
}

double count_input_entries(const Plan& plan) {
  const Problem& problem = *plan.problem;
  std::vector<int> group(plan.tree.nodes.size(), -1);
  double entries = 0;
  for (std::size_t n = 0; n < group.size(); ++n) {
    const TreeNode& node = plan.tree.nodes[n];
    if (node.leaf >= 0) {
      group[n] = problem.leaves[node.leaf].group;
      entries += node.size;
    } else if (node.is_join() && group[node.left] >= 0 && group[node.left] == group[node.right]) {
      group[n] = group[node.left];
      entries += node.size - plan.tree.nodes[node.left].size - plan.tree.nodes[node.right].size;
    }
  }
  return entries;
}

}  // namespace

std::vector<int> Plan::costly_axes() const {
  const auto largest = std::ranges::max_element(tree.nodes, {}, &TreeNode::size);
  std::vector<int> axes;
  for (const OpenAxis& open_axis : largest->open_axes.in(tree.open_axes))
    axes.push_back(open_axis.axis);
  return axes;
}

Plan make_plan(TreeSearch search, const Budget& budget, std::size_t entry_bytes, Context& context) {
  Plan plan{std::move(search.problem), std::move(search.tree), search.heuristic, search.moves};
  join_roots(plan.tree);
  fit_within(plan, budget, entry_bytes, context);
  // Fresh memory is so slow that a very large plan can be faster in slices, even if it fits.
  constexpr std::size_t kAmpleBytes = std::size_t{2} << 30U;
  if (plan.fits &&
      plan.schedule.arena_entries * static_cast<double>(entry_bytes) > 1.5 * kAmpleBytes) {
    Plan smaller = plan;
    fit_within(smaller, Budget(kAmpleBytes), entry_bytes, context);
    if (smaller.fits && smaller.cost < plan.cost) plan = std::move(smaller);
  }
  plan.stats.seconds = plan.cost * kSecondsPerCost;
  plan.stats.input_entries = count_input_entries(plan);
  return plan;
}

}  // namespace tallynet::engine
