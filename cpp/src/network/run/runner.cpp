#include "network/run/runner.hpp"

#include <algorithm>
#include <atomic>
#include <type_traits>

#include "network/run/sparse_join.hpp"
#include "support/aligned.hpp"

namespace tallynet::engine {
namespace {

/// Up to this many products, listing them is faster than preparing a large step for one use.
constexpr double kMostListedOnce = 3000;
constexpr double kWorkBetweenReports = 1e6;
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
      arena_(std::in_place, header_bytes<Exponent>(plan) +
                                static_cast<std::size_t>(schedule_.arena_entries) * sizeof(Number)),
      value_exponents_(static_cast<Exponent*>(arena_->data())),
      derivative_exponents_(value_exponents_ + plan.tree.nodes.size()),
      values_(reinterpret_cast<Number**>(derivative_exponents_ + plan.tree.nodes.size())),
      tables_(reinterpret_cast<Number*>(static_cast<char*>(arena_->data()) +
                                        header_bytes<Exponent>(plan))),
      next_report_(kWorkBetweenReports) {}

template <class Number>
Runner<Number>::Runner(const Runner* trunk)
    : plan_(trunk->plan_),
      compiled_(trunk->compiled_),
      schedule_(trunk->schedule_),
      entries_(trunk->entries_),
      context_(trunk->context_),
      value_exponents_(trunk->value_exponents_),
      derivative_exponents_(trunk->derivative_exponents_),
      values_(trunk->values_),
      tables_(trunk->tables_),
      next_report_(kWorkBetweenReports),
      case_(trunk->case_) {}

template <class Number>
bool Runner<Number>::collect(const Case& evidence, std::span<const int> slice) {
  case_ = evidence;
  slice_ = slice;
  const std::vector<std::size_t>& branches = schedule_.collect_branches;
  if (branches.empty() || context_.threads() == 1) return run(0, schedule_.collect_steps, nullptr);
  return run_branches(branches, nullptr) && run(branches.back(), schedule_.collect_steps, nullptr);
}

template <class Number>
bool Runner<Number>::distribute(const Visit& visit) {
  const std::vector<std::size_t>& branches = schedule_.distribute_branches;
  if (branches.empty() || context_.threads() == 1)
    return run(schedule_.collect_steps, schedule_.steps.size(), &visit);
  return run(schedule_.collect_steps, branches.front(), &visit) && run_branches(branches, &visit);
}

template <class Number>
bool Runner<Number>::run_branches(std::span<const std::size_t> bounds, const Visit* visit) {
  std::vector<int> zeros(bounds.size() - 1);
  std::atomic<bool> left_range = false;
  context_.parallel_for(zeros.size(), [&](std::size_t b, int /*worker*/) {
    Runner branch(this);
    if (!branch.run(bounds[b], bounds[b + 1], visit)) left_range = true;
    zeros[b] = branch.first_zero;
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
        Traits<Number>::set_all(tables_[step.derivatives[2]], 1);
        derivative_exponents_[step.index] = {};
        break;
      case Action::Back:
        back(step);
        break;
      default:
        (*visit)(*this, step);
    }
    work_done_ += kWorkPerStep;
    if (work_done_ < next_report_) continue;
    if (!in_range()) return false;
    next_report_ = work_done_ + kWorkBetweenReports;
    const double all = plan_.stats.multiply_adds + kWorkPerStep * plan_.stats.slices *
                                                       static_cast<double>(schedule_.steps.size());
    context_.report("propagating", std::min(work_done_, all), all);
  }
  return in_range();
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

/// Where the entries that the arena holds lie in the whole leaf; empty if it holds them all.
template <class Number>
std::span<const std::uint32_t> Runner<Number>::kept_entries(int leaf) {
  if (compiled_ != nullptr) return compiled_->nodes[leaf].kept;
  const Problem& problem = *plan_.problem;
  if (entries(leaf) == problem.leaves[leaf].size) return {};
  kept_.assign(entries(leaf), 0);
  int place = plan_.tree.nodes[leaf].open_axes.first;
  for (const Dimension& dimension : problem.leaves[leaf].dimensions.in(problem.dimensions)) {
    const int sliced = plan_.slicing.index(place);
    const std::size_t stride = plan_.layout.strides[place++];
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      kept_[i] += dimension.stride * (sliced >= 0 ? slice_[sliced] : i / stride % dimension.size);
    }
  }
  return kept_;
}

template <class Number>
std::size_t Runner<Number>::block_of(const Leaf& leaf, int row) const {
  std::size_t block = 0;
  for (const auto& [variable, stride] : leaf.observed.in(plan_.problem->observed))
    block += stride * case_.states[variable * Traits<Number>::kRows + row];
  return block;
}

template <class Number>
void Runner<Number>::load(const Step& step) {
  using T = Traits<Number>;
  const Problem& problem = *plan_.problem;
  const int node = step.index;
  value_exponents_[node] = {};
  if constexpr (std::is_same_v<Number, double>) {
    if (step.value == kInPlace) {  // No step writes to a leaf.
      const Leaf& leaf = problem.leaves[node];
      values_[node] = const_cast<double*>(problem.values_of(leaf)) + block_of(leaf, 0);
      return;
    }
  }
  values_[node] = tables_ + step.value;
  const std::span<Number> table(values_[node], entries(node));
  const auto fill = [&](int row, std::span<const std::uint32_t> kept, const auto& value_at) {
    if (kept.empty()) {
      for (std::size_t i = 0; i < table.size(); ++i) T::set(table[i], row, value_at(i));
    } else {
      for (std::size_t i = 0; i < table.size(); ++i) T::set(table[i], row, value_at(kept[i]));
    }
  };
  if (node >= std::ssize(problem.leaves)) {
    for (Number& one : table) T::set_all(one, 1);
    return;
  }
  const Leaf& leaf = problem.leaves[node];
  if (leaf.ones) return;
  const std::span<const std::uint32_t> kept = kept_entries(node);
  if (leaf.soft < 0 && !leaf.wide && leaf.observed.count == 0) {  // The same in every row.
    const double* values = problem.values_of(leaf);
    for (std::size_t i = 0; i < table.size(); ++i)
      T::set_all(table[i], values[kept.empty() ? i : kept[i]]);
    return;
  }
  if (leaf.soft >= 0) {
    const int* states = problem.states.data() + leaf.first_soft_state;
    const double* weights = case_.likelihoods == nullptr ? nullptr : case_.likelihoods[leaf.soft];
    const int* seen = case_.states + leaf.soft * T::kRows;
    for (std::size_t i = 0; i < table.size(); ++i) {
      const int state = states[kept.empty() ? i : kept[i]];
      const double weight = weights == nullptr ? 1 : weights[state];
      for (int row = 0; row < T::kRows; ++row) {
        T::set(table[i], row, weight * static_cast<int>((seen[row] < 0) | (seen[row] == state)));
      }
    }
    return;
  }
  for (int row = 0; row < T::kRows; ++row) {
    const std::size_t block = block_of(leaf, row);
    if (!leaf.wide) {
      fill(row, kept,
           [values = problem.values_of(leaf) + block](std::size_t i) { return values[i]; });
    } else if constexpr (std::is_same_v<Number, Wide>) {
      for (std::size_t i = 0; i < table.size(); ++i) {
        table[i] = problem.wide_values[leaf.values + block + (kept.empty() ? i : kept[i])].tidy();
      }
    } else {
      const auto values = std::span(problem.wide_values).subspan(leaf.values + block, leaf.size);
      const std::int64_t scale = std::ranges::max(values, {}, &Wide::exponent).exponent;
      T::exponent(value_exponents_[node], row) = static_cast<double>(scale);
      fill(row, kept, [&](std::size_t i) {
        out_of_range_ =
            out_of_range_ || (values[i].mantissa != 0 && values[i].exponent < scale - 1000);
        return values[i].on_scale(scale);
      });
    }
  }
}

template <class Number>
bool Runner<Number>::list(int join, std::span<const Product>& products) {
  if (compiled_ != nullptr) {
    const CompiledPlan::Node& node = compiled_->nodes[join];
    products = {compiled_->products.data() + node.first_product,
                node.end_product - node.first_product};
  } else {
    loops_of(plan_, join, slice_, loops_);
    const double terms = terms_of(loops_);
    const TreeNode& node = plan_.tree.nodes[join];
    if (sparse_side(plan_.tree, join) >= 0) return false;
    const double largest = std::max({entries_[node.left], entries_[node.right], entries_[join]});
    if (terms > kMostListedOnce || largest >= kMostListedEntries) return false;
    const std::size_t count = list_products(loops_, products_, 0);
    products = {products_.data(), count};
  }
  work_done_ += static_cast<double>(products.size());
  return compiled_ == nullptr || !compiled_->nodes[join].large;
}

template <class Number>
double Runner<Number>::run_large(int join, int table, const std::array<Number*, 3>& tables) {
  if constexpr (std::is_same_v<Number, Pack>) {
    return 0;  // Packs run only programs that are all listed.
  } else {
    if (compiled_ == nullptr && sparse_side(plan_.tree, join) >= 0) {
      const TreeNode& node = plan_.tree.nodes[join];
      SparseJoin sparse(plan_, join, slice_, context_);
      const Number* from = tables[table == 2 ? 1 - sparse.side : 2];
      const std::span<Number> to(tables[table],
                                 entries(std::array{node.left, node.right, join}[table]));
      node.maximises ? sparse.carry<true>(table == 2, from, to)
                     : sparse.carry<false>(table == 2, from, to);
      work_done_ += node.work;
      return 0;
    }
    const auto run_step = [&](const LargeStep& step) {
      const auto& roles = kRolesFor[table];
      work_done_ += step.work;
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
  values_[step.index] = tables_ + step.value;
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
  // A derivative that the step does not compute has no place.
  const auto at = [&](std::size_t offset, bool needed) {
    return needed ? tables_ + offset : nullptr;
  };
  const auto [into_left, into_right] = step.into;
  const std::array tables{values_[children[0]], values_[children[1]],
                          tables_ + step.derivatives[2]};
  const std::array results{at(step.derivatives[0], into_left), at(step.derivatives[1], into_right)};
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

template <class Number>
void Runner<Number>::read_marginal(const Step& step, double* out) {
  constexpr int kRows = Traits<Number>::kRows;
  const Readout& readout = plan_.readouts[step.index];
  const Number* values = values_[readout.node];
  const Number* derivatives = tables_ + step.derivatives[2];
  const int states = plan_.tree.open_axes[readout.place].size;
  const std::size_t count = entries(readout.node);
  if (const int sliced = plan_.slicing.index(readout.place); sliced >= 0) {
    for (int s = 0; s < states; ++s) out[s] = s == slice_[sliced] ? 1 : 0;
    return;
  }
  if (std::cmp_less(sums_.size(), states)) sums_.resize(states);
  Number* sums = sums_.data();
  std::fill_n(sums, states, Number{});
  if (compiled_ != nullptr && !compiled_->states[step.index].empty()) {
    const int* state_of = compiled_->states[step.index].data();
    for (std::size_t i = 0; i < count; ++i) sums[state_of[i]] += values[i] * derivatives[i];
  } else {
    const std::size_t stride = plan_.layout.strides[readout.place];
    for (std::size_t i = 0; i < count;) {
      for (int s = 0; s < states; ++s) {
        Number sum{};
        for (const std::size_t end = i + stride; i < end; ++i) sum += values[i] * derivatives[i];
        sums[s] += sum;
      }
    }
  }
  Number whole{};
  for (int s = 0; s < states; ++s) whole += sums[s];
  for (int s = 0; s < states; ++s) {
    for (int row = 0; row < kRows; ++row)
      out[s * kRows + row] = Traits<Number>::share(sums[s], whole, row);
  }
}

template <class Number>
void Runner<Number>::add_derivative(const Step& step, const Wide* weights, double* out) {
  using T = Traits<Number>;
  const int node = plan_.readouts[step.index].node;
  const Leaf& leaf = plan_.problem->leaves[node];
  const std::span<const std::uint32_t> kept = kept_entries(node);
  const std::span<const Number> derivatives(tables_ + step.derivatives[2], entries(node));
  const auto place = [&](std::size_t i) { return kept.empty() ? i : kept[i]; };
  Number factors{};
  for (int row = 0; row < T::kRows; ++row)
    T::set_scaled(factors, row, weights[row] * plan_.problem->constant,
                  derivative_exponents_[node]);
  if (leaf.observed.count == 0) {
    for (std::size_t i = 0; i < derivatives.size(); ++i)
      out[place(i)] += T::sum_of_rows(derivatives[i] * factors);
    return;
  }
  for (int row = 0; row < T::kRows; ++row) {
    double* const block = out + block_of(leaf, row);
    for (std::size_t i = 0; i < derivatives.size(); ++i)
      block[place(i)] += T::product_in_row(derivatives[i], factors, row);
  }
}

template class Runner<double>;
template class Runner<Wide>;
template class Runner<Pack>;

}  // namespace tallynet::engine
