// The two ends of a run: the leaves go into the arena with a case's evidence, and the answers come
// out of it.
#include <algorithm>
#include <type_traits>
#include <utility>

#include "network/run/runner.hpp"

namespace tallynet::engine {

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
  values_[node] = at(step.value);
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
void Runner<Number>::read_marginal(const Step& step, double* out) {
  constexpr int kRows = Traits<Number>::kRows;
  const Readout& readout = plan_.readouts[step.index];
  const Number* values = values_[readout.node];
  const Number* derivatives = at(step.derivatives[2]);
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
  const std::span<const Number> derivatives(at(step.derivatives[2]), entries(node));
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

template void Runner<double>::load(const Step&);
template void Runner<double>::read_marginal(const Step&, double*);
template void Runner<double>::add_derivative(const Step&, const Wide*, double*);
template void Runner<Wide>::load(const Step&);
template void Runner<Wide>::read_marginal(const Step&, double*);
template void Runner<Wide>::add_derivative(const Step&, const Wide*, double*);
template void Runner<Pack>::load(const Step&);
template void Runner<Pack>::read_marginal(const Step&, double*);
template void Runner<Pack>::add_derivative(const Step&, const Wide*, double*);

}  // namespace tallynet::engine
