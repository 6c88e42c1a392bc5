#include "network/run/runner.hpp"

#include <algorithm>
#include <atomic>
#include <type_traits>
#include <utility>

#include "network/run/sparse_join.hpp"
#include "support/aligned.hpp"

namespace tallynet::engine {
namespace {

/// Up to this many products, listing them is faster than preparing a large step for one use.
constexpr double kMostListedOnce = 3000;
constexpr double kWorkBetweenReports = 4e6;
constexpr double kWorkPerStep = 100;

/// Each node's exponents and address come first in the arena, padded to a cache line.
template <class Exponent>
std::size_t header_bytes(const Plan& plan) {
  return aligned_size(plan.tree.nodes.size() * (2 * sizeof(Exponent) + sizeof(void*)), 64);
}

}  // namespace

template <class Number>
Runner<Number>::Runner(const Plan& plan, const CompiledPlan* compiled, Context& context)
    : plan_(plan),
      compiled_(compiled),
      schedule_(compiled != nullptr ? compiled->schedule : plan.schedule),
      entries_(compiled != nullptr ? compiled->entries : plan.layout.entries),
      context_(context),
      threads_(schedule_.workspaces > 1 ? std::min(schedule_.workspaces, context.threads()) : 1),
      arena_(std::in_place,
             header_bytes<Exponent>(plan) +
                 static_cast<std::size_t>(schedule_.arena_entries_with(threads_)) * sizeof(Number),
             threads_),
      value_exponents_(static_cast<Exponent*>(arena_->data())),
      derivative_exponents_(value_exponents_ + plan.tree.nodes.size()),
      values_(reinterpret_cast<Number**>(derivative_exponents_ + plan.tree.nodes.size())),
      shared_(reinterpret_cast<Number*>(static_cast<char*>(arena_->data()) +
                                        header_bytes<Exponent>(plan))),
      workspace_(shared_ + schedule_.shared_entries) {}

template <class Number>
Runner<Number>::Runner(Runner& trunk, std::size_t workspace)
    : plan_(trunk.plan_),
      compiled_(trunk.compiled_),
      schedule_(trunk.schedule_),
      entries_(trunk.entries_),
      context_(trunk.context_),
      value_exponents_(trunk.value_exponents_),
      derivative_exponents_(trunk.derivative_exponents_),
      values_(trunk.values_),
      shared_(trunk.shared_),
      workspace_(trunk.workspace_ + workspace * schedule_.workspace_entries),
      trunk_(trunk),
      case_(trunk.case_),
      slice_(trunk.slice_) {}

template <class Number>
bool Runner<Number>::collect(const Case& evidence, std::span<const int> slice) {
  case_ = evidence;
  slice_ = slice;
  const std::vector<std::size_t>& branches = schedule_.collect_branches;
  if (branches.empty()) return run(0, schedule_.collect_steps, nullptr);
  return run_branches(branches, nullptr) && run(branches.back(), schedule_.collect_steps, nullptr);
}

template <class Number>
bool Runner<Number>::distribute(const Visit& visit) {
  const std::vector<std::size_t>& branches = schedule_.distribute_branches;
  if (branches.empty()) return run(schedule_.collect_steps, schedule_.steps.size(), &visit);
  return run(schedule_.collect_steps, branches.front(), &visit) && run_branches(branches, &visit);
}

template <class Number>
bool Runner<Number>::run_branches(std::span<const std::size_t> bounds, const Visit* visit) {
  if (threads_ == 1) return run(bounds.front(), bounds.back(), visit);
  std::vector<int> zeros(bounds.size() - 1, -1);
  std::atomic<std::size_t> next = threads_;
  std::atomic<bool> left_range = false;
  context_.parallel_for(threads_, [&](std::size_t workspace, int /*worker*/) {
    Runner runner(*this, workspace);
    for (std::size_t b = workspace; b < zeros.size() && !left_range; b = next++) {
      if (!runner.run(bounds[b], bounds[b + 1], visit)) left_range = true;
      zeros[b] = std::exchange(runner.first_zero, -1);
    }
  });
  for (const int zero : zeros) {
    if (first_zero < 0) first_zero = zero;
  }
  out_of_range_ = out_of_range_ || left_range;
  return in_range();
}

template <class Number>
bool Runner<Number>::run(std::size_t first_step, std::size_t end_step, const Visit* visit) {
  for (const Step& step : std::span(schedule_.steps).subspan(first_step, end_step - first_step)) {
    switch (step.action) {
      case Action::Load:
        load(step);
        break;
      case Action::Join:
        join(step);
        break;
      case Action::Seed:
        Traits<Number>::set_all(*at(step.derivatives[2]), 1);
        derivative_exponents_[step.index] = {};
        break;
      case Action::Back:
        back(step);
        break;
      default:
        (*visit)(*this, step);
    }
    unreported_work_ += kWorkPerStep;
    if (unreported_work_ < kWorkBetweenReports) continue;
    if (!in_range()) return false;
    report_progress();
  }
  return in_range();
}

template <class Number>
void Runner<Number>::report_progress() {
  const double all = plan_.stats.multiply_adds + kWorkPerStep * plan_.stats.slices *
                                                     static_cast<double>(schedule_.steps.size());
  const auto more = static_cast<std::uint64_t>(std::exchange(unreported_work_, 0));
  const auto done = static_cast<double>(trunk_.reported_work_ += more);
  context_.report("propagating", std::min(done, all), all);
}

template <class Number>
bool Runner<Number>::in_range() const {
  return std::is_same_v<Number, Wide> || !(out_of_range_ || RangeWatch::tripped());
}

template <class Number>
Wide Runner<Number>::total(int row) const {
  const int root = plan_.tree.roots.front();
  return (Traits<Number>::widen(*values_[root], value_exponents_[root], row) *
          plan_.problem->constant)
      .tidy();
}

template <class Number>
bool Runner<Number>::list(int join, std::span<const Product>& products) {
  if (compiled_ != nullptr) {
    products = compiled_->products_of(join);
  } else {
    loops_of(plan_, join, slice_, loops_);
    const double terms = terms_of(loops_);
    const TreeNode& node = plan_.tree.nodes[join];
    if (sparse_side(plan_.tree, join) >= 0) return false;
    const double largest = std::max({entries_[node.left], entries_[node.right], entries_[join]});
    if (terms > kMostListedOnce || largest >= kMostListedEntries) return false;
    products = list_products(loops_, products_);
  }
  unreported_work_ += static_cast<double>(products.size());
  return compiled_ == nullptr || !compiled_->nodes[join].large;
}

template <class Number>
double Runner<Number>::run_large(int join, int table, const std::array<Number*, 3>& tables) {
  if constexpr (std::is_same_v<Number, Pack>) {
    return 0;  // Packs run only plans that are all listed.
  } else {
    if (compiled_ == nullptr && sparse_side(plan_.tree, join) >= 0) {
      const TreeNode& node = plan_.tree.nodes[join];
      SparseJoin sparse(plan_, join, slice_, context_);
      const Number* from = tables[table == 2 ? 1 - sparse.side : 2];
      const std::span<Number> to(tables[table],
                                 entries(std::array{node.left, node.right, join}[table]));
      node.maximises ? sparse.carry<true>(table == 2, from, to)
                     : sparse.carry<false>(table == 2, from, to);
      unreported_work_ += node.work;
      return 0;
    }
    const auto run_step = [&](const LargeStep& step) {
      const auto& roles = kRolesFor[table];
      unreported_work_ += step.work;
      return run_large_step(step, tables[roles[0]], tables[roles[1]], tables[roles[2]], context_,
                            out_of_range_);
    };
    if (compiled_ != nullptr) return run_step((*compiled_->nodes[join].large)[table]);
    return run_step(step_towards(table, loops_, plan_.tree.nodes[join].maximises,
                                 std::is_same_v<Number, double>));
  }
}

template <class Number>
double Runner<Number>::multiply(int join, const std::array<Number*, 3>& tables) {
  std::span<const Product> products;
  if (!list(join, products)) return run_large(join, 2, tables);
  Traits<Number>::multiply({products.data(),
                            products.data() + products.size(),
                            {tables[0], tables[1], tables[2]},
                            {},
                            {0, 0, entries(join)}},
                           plan_.tree.nodes[join].maximises);
  return 0;
}

template <class Number>
void Runner<Number>::rejoin(int join, const Number* left, const Number* right,
                            std::span<Number> result) {
  // No kernel writes to its operands.
  multiply(join, {const_cast<Number*>(left), const_cast<Number*>(right), result.data()});
  if constexpr (std::is_same_v<Number, double>) {
    const TreeNode& node = plan_.tree.nodes[join];
    const double shift =
        value_exponents_[node.left] + value_exponents_[node.right] - value_exponents_[join];
    const double factor = power_of_two(static_cast<std::int64_t>(shift));
    for (std::size_t i = 0; shift != 0 && i < result.size(); ++i) result[i] *= factor;
  }
}

template <class Number>
void Runner<Number>::join(const Step& step) {
  const TreeNode& node = plan_.tree.nodes[step.index];
  values_[step.index] = at(step.value);
  const std::span<Number> result(values_[step.index], entries(step.index));
  const double largest =
      multiply(step.index, {values_[node.left], values_[node.right], result.data()});
  Exponent& exponent = value_exponents_[step.index] = value_exponents_[node.left];
  exponent += value_exponents_[node.right];
  if (!Traits<Number>::rescale(result, exponent, largest) && first_zero < 0)
    first_zero = step.index;
}

template <class Number>
void Runner<Number>::back(const Step& step) {
  const std::array children{plan_.tree.nodes[step.index].left, plan_.tree.nodes[step.index].right};
  const std::array tables{values_[children[0]], values_[children[1]], at(step.derivatives[2])};
  // A derivative that the step does not compute has no place.
  const auto place = [&](int side) {
    return step.into[side] ? at(step.derivatives[side]) : nullptr;
  };
  const std::array results{place(0), place(1)};
  std::span<const Product> products;
  const bool listed = list(step.index, products);
  if (listed) {
    Traits<Number>::differentiate({products.data(),
                                   products.data() + products.size(),
                                   {tables[0], tables[1], tables[2]},
                                   {results[0], results[1]},
                                   {entries(children[0]), entries(children[1]), 0}});
  }
  for (const int side : {0, 1}) {
    if (!step.into[side]) continue;
    std::array with_result = tables;
    with_result[side] = results[side];
    const double largest = listed ? 0 : run_large(step.index, side, with_result);
    Exponent& exponent = derivative_exponents_[children[side]] = derivative_exponents_[step.index];
    exponent += value_exponents_[children[1 - side]];
    Traits<Number>::rescale({results[side], entries(children[side])}, exponent, largest);
  }
}

template class Runner<double>;
template class Runner<Wide>;
template class Runner<Pack>;

}  // namespace tallynet::engine
