#include "network/run/traceback.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "network/run/sparse_join.hpp"
#include "network/run/terms.hpp"

namespace tallynet::engine {
namespace {

/// A draw needs running sums, and a maximum the weights themselves.
template <class Number>
void add_weight(std::vector<Number>& weights, Number weight, bool maximises) {
  if (!maximises && !weights.empty()) weight += weights.back();
  weights.push_back(weight);
}

Pair moved(Pair pair, const Triple& shift) {
  return {static_cast<std::uint32_t>(pair.x + shift[0]),
          static_cast<std::uint32_t>(pair.y + shift[1])};
}

/// A binary search without branches, which random marks would defeat.
template <class Number>
std::size_t first_to_reach(std::span<const Number> running_sums, const Number& mark) {
  std::size_t first = 0;
  for (std::size_t left = running_sums.size(); left > 1; left -= left / 2)
    first += static_cast<std::size_t>(running_sums[first + left / 2 - 1] < mark) * (left / 2);
  return first;
}

}  // namespace

template <class Number>
Traceback<Number>::Traceback(const Plan& plan, const CompiledPlan* compiled,
                             std::span<const int> slice, std::span<const std::uint32_t> draws,
                             std::size_t all_draws, Random& random, std::span<std::int32_t> choices,
                             Context& context)
    : plan_(plan),
      compiled_(compiled),
      slice_(slice),
      draws_(draws),
      all_draws_(all_draws),
      random_(random),
      choices_(choices),
      context_(context),
      decided_(plan.problem->axes.size()),
      pending_(plan.tree.nodes.size()) {
  pending_[plan.tree.roots.front()].resize(draws.size());
}

template <class Number>
typename Traceback<Number>::Entries Traceback<Number>::take_spare() {
  if (spare_.empty()) return Entries(draws_.size());
  Entries entries = std::move(spare_.back());
  spare_.pop_back();
  return entries;
}

template <class Number>
void Traceback<Number>::step(const Step& step, const Number* left, const Number* right) {
  constexpr double kMostScanned = 128;
  constexpr double kListedPerDraw = 16;
  constexpr double kMostListed = 1 << 20;
  const TreeNode& node = plan_.tree.nodes[step.index];
  Entries entries = std::move(pending_[step.index]);
  std::array<Entries, 2> below{take_spare(), take_spare()};
  const auto draws = static_cast<double>(entries.size());
  const double largest =
      std::max(plan_.tree.nodes[node.left].size, plan_.tree.nodes[node.right].size);
  if (const int side = sparse_side(plan_.tree, step.index); side >= 0) {
    choose_in_sparse_join(step.index, entries, side == 0 ? right : left, below);
  } else if (std::max({node.work, node.size, largest}) * draws <= kMostScanned) {
    choose_in_small_join(step.index, entries, left, right, below);
  } else {
    loops_of(plan_, step.index, slice_, loops_);
    const auto table_size = static_cast<std::size_t>(plan_.layout.entries[step.index]);
    const double most_listed = std::min(kListedPerDraw * draws, kMostListed);
    if (!node.maximises && draws > 1 && terms_of(loops_) <= most_listed) {
      draw_from_whole_join(entries, table_size, left, right, below);
    } else {
      std::ranges::sort(loops_, std::greater(), &Loop::terms);
      group_by_entry(entries, table_size);
      choose_entry_by_entry(entries, node.maximises, left, right, below);
    }
  }
  for (const int side : {0, 1}) {
    const int child = side == 0 ? node.left : node.right;
    if (!plan_.tree.nodes[child].is_join()) {
      read_leaf(child, below[side]);
      spare_.push_back(std::move(below[side]));
    } else if (step.into[side]) {
      pending_[child] = std::move(below[side]);
    }
  }
  spare_.push_back(std::move(entries));
}

template <class Number>
void Traceback<Number>::choose_in_small_join(int join, const Entries& entries, const Number* left,
                                             const Number* right, std::array<Entries, 2>& below) {
  std::span<const Product> products;
  if (compiled_ != nullptr) products = compiled_->products_of(join);
  if (products.empty()) {
    loops_of(plan_, join, slice_, loops_);
    products = list_products(loops_, products_);
  }
  if (options_.size() < products.size()) options_.resize(products.size());
  const bool maximises = plan_.tree.nodes[join].maximises;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::size_t count = 0;
    for (const Product product : products) {
      options_[count] = product;
      count += static_cast<std::size_t>(entry_of(product, 2) == entries[i]);
    }
    running_sums_.clear();
    for (const Product product : std::span(options_).first(count))
      add_weight(running_sums_, left[entry_of(product, 0)] * right[entry_of(product, 1)],
                 maximises);
    const Product chosen = options_[choose_among(running_sums_, maximises)];
    for (const int side : {0, 1})
      below[side][i] = static_cast<std::uint32_t>(entry_of(chosen, side));
  }
}

template <class Number>
std::size_t Traceback<Number>::choose_among(std::span<const Number> weights, bool maximises) {
  if (!maximises) return first_to_reach(weights, mark_in(weights));
  return std::max_element(weights.begin(), weights.end()) - weights.begin();
}

template <class Number>
void Traceback<Number>::draw_from_whole_join(const Entries& entries, std::size_t table_size,
                                             const Number* left, const Number* right,
                                             std::array<Entries, 2>& below) {
  Terms terms;
  for (const Loop& loop : loops_) terms.wrap(loop);
  std::vector<Range> products_of(table_size);
  running_sums_.clear();
  for (std::size_t row = 0; row < terms.rows.size(); ++row) {
    products_of[terms.rows[row].out] = {static_cast<int>(running_sums_.size()),
                                        static_cast<int>(terms.of(row).size())};
    Number sum{};
    for (const Pair& pair : terms.of(row))
      running_sums_.push_back(sum += left[pair.x] * right[pair.y]);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Range products = products_of[entries[i]];
    const std::span<const Number> sums = products.in(running_sums_);
    const Pair& chosen =
        terms.pairs[products.first + (sums.size() == 1 ? 0 : first_to_reach(sums, mark_in(sums)))];
    below[0][i] = chosen.x;
    below[1][i] = chosen.y;
  }
}

template <class Number>
void Traceback<Number>::choose_in_sparse_join(int join, const Entries& entries, const Number* other,
                                              std::array<Entries, 2>& below) {
  struct Options {
    std::vector<Pair> products;  ///< The leaf's one, and the other table's entry.
    std::vector<Number> weights;
  };
  std::vector<Options> wanted(1);
  std::vector<std::uint32_t> place(static_cast<std::size_t>(plan_.layout.entries[join]));
  for (const std::uint32_t entry : entries) {
    if (place[entry] != 0) continue;
    place[entry] = static_cast<std::uint32_t>(wanted.size());
    wanted.emplace_back();
  }
  const bool maximises = plan_.tree.nodes[join].maximises;
  SparseJoin sparse(plan_, join, slice_, context_);
  const int side = sparse.side;
  sparse.for_each_run([&](std::size_t one, const Triple& at, const Triple& by, std::size_t length) {
    for (std::size_t i = 0; i < length; ++i) {
      const std::uint32_t own = place[at[2] + i * by[2]];
      if (own == 0) continue;
      auto& [products, weights] = wanted[own];
      const std::size_t entry = at[1 - side] + i * by[1 - side];
      products.push_back({static_cast<std::uint32_t>(one), static_cast<std::uint32_t>(entry)});
      add_weight(weights, other[entry], maximises);
    }
  });
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [products, weights] = wanted[place[entries[i]]];
    const Pair chosen = products[choose_among(weights, maximises)];
    below[side][i] = chosen.x;
    below[1 - side][i] = chosen.y;
  }
}

template <class Number>
void Traceback<Number>::choose_entry_by_entry(const Entries& entries, bool maximises,
                                              const Number* left, const Number* right,
                                              std::array<Entries, 2>& below) {
  for (std::size_t i = 0; i < order_.size();) {
    const std::uint32_t entry = entries[order_[i]];
    list_products_of(entry);
    const bool random = !maximises && blocks_.size() * offsets_.size() * blocks_[0].length > 1;
    if (random) weigh_blocks(left, right);
    const Pair fixed = random ? Pair{} : best(left, right);
    for (; i < order_.size() && entries[order_[i]] == entry; ++i) {
      const Pair chosen = random ? draw(left, right) : fixed;
      below[0][order_[i]] = chosen.x;
      below[1][order_[i]] = chosen.y;
    }
  }
}

template <class Number>
void Traceback<Number>::group_by_entry(const Entries& entries, std::size_t table_size) {
  order_.resize(entries.size());
  if (entries.size() == 1 || table_size > 8 * entries.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {},
                      [&](std::uint32_t draw) { return std::pair(entries[draw], draw); });
    return;
  }
  std::vector<std::uint32_t> starts(table_size + 1);
  for (const std::uint32_t entry : entries) ++starts[entry + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t draw = 0; draw < entries.size(); ++draw)
    order_[starts[entries[draw]]++] = draw;
}

template <class Number>
void Traceback<Number>::list_products_of(std::uint32_t entry) {
  constexpr int kEnoughBlocks = 1 << 14;
  blocks_.assign(1, {});
  offsets_.assign(1, {});
  Pair fixed{};
  for (const Loop& loop : loops_) {
    const int index =
        loop.size[2] == 1 ? 0 : static_cast<int>(entry / loop.stride[2] % loop.size[2]);
    if (!loop.convolves() && loop.size[2] > 1) {  // The entry itself fixes this axis.
      const Triple shift = loop.offsets({index, index, 0});
      fixed = moved(fixed, shift);
      continue;
    }
    // A saturated total can have as many products as its two tallies have pairs.
    const int stretch =
        &loop == loops_.data() ? 1 + static_cast<int>(loop.terms() / kEnoughBlocks) : 1;
    std::vector<Block>& list = blocks_.size() < kEnoughBlocks ? blocks_ : offsets_;
    nested_.swap(list);
    list.clear();
    loop.for_each_run(
        [&](const std::array<int, 3>& at, const std::array<int, 3>& steps, int length) {
          const int first = steps[2] == 1 ? index - at[2] : at[2] == index ? 0 : length;
          const int end = steps[2] == 1 ? std::min(first + 1, length) : length;
          for (int i = first; i >= 0 && i < end; i += stretch) {
            const Triple shift = loop.offsets({at[0] + i * steps[0], at[1] + i * steps[1], 0});
            for (Block block : nested_) {
              block.first = moved(block.first, shift);
              if (stretch > 1)
                block = {block.first, moved({}, loop.offsets(steps)), std::min(stretch, end - i)};
              list.push_back(block);
            }
          }
        });
  }
  for (Block& offset : offsets_) offset.first = moved(offset.first, {fixed.x, fixed.y, 0});
}

template <class Number>
template <class Visit>
void Traceback<Number>::for_each_product(const Block& block, Visit visit) const {
  for (const Block& offset : offsets_) {
    Pair pair{block.first.x + offset.first.x, block.first.y + offset.first.y};
    for (int i = 0; i < block.length; ++i, pair.x += block.step.x, pair.y += block.step.y)
      visit(pair);
  }
}

template <class Number>
void Traceback<Number>::weigh_blocks(const Number* left, const Number* right) {
  running_sums_.clear();
  Number sum{};
  for (const Block& block : blocks_) {
    for_each_product(block, [&](Pair pair) { sum += left[pair.x] * right[pair.y]; });
    running_sums_.push_back(sum);
  }
}

template <class Number>
Pair Traceback<Number>::draw(const Number* left, const Number* right) {
  const Number mark = mark_in(running_sums_);
  const std::size_t b = first_to_reach<Number>(running_sums_, mark);
  Number sum = b == 0 ? Number{} : running_sums_[b - 1];
  Pair chosen{};
  for_each_product(blocks_[b], [&](Pair pair) {
    if (!(sum < mark)) return;
    chosen = pair;
    sum += left[pair.x] * right[pair.y];
  });
  return chosen;
}

template <class Number>
Pair Traceback<Number>::best(const Number* left, const Number* right) const {
  Pair chosen = moved(blocks_[0].first, {offsets_[0].first.x, offsets_[0].first.y});
  Number most{};
  for (const Block& block : blocks_) {
    for_each_product(block, [&](Pair pair) {
      const Number product = left[pair.x] * right[pair.y];
      if (!(most < product)) return;
      most = product;
      chosen = pair;
    });
  }
  return chosen;
}

template <class Number>
void Traceback<Number>::read_leaf(int leaf, const Entries& entries) {
  const Range open_axes = plan_.tree.nodes[leaf].open_axes;
  for (int place = open_axes.first; place < open_axes.first + open_axes.count; ++place) {
    const int axis = plan_.tree.open_axes[place].axis;
    const Axis& kind = plan_.problem->axes[axis];
    const bool is_state =
        !kind.is_tally || (kind.stands_for_node && plan_.tree.open_axes[place].reach < 0);
    if (!is_state || std::exchange(decided_[axis], 1) != 0) continue;
    if (const std::optional<Range>& range = plan_.problem->leaves[leaf].ones) {
      const auto ones = range->in(plan_.problem->ones);
      for (std::size_t i = 0; i < entries.size(); ++i)
        choices_[axis * all_draws_ + draws_[i]] = ones[entries[i]].state;
      continue;
    }
    const int sliced = plan_.slicing.index(place);
    const auto stride = static_cast<std::uint32_t>(plan_.layout.strides[place]);
    const auto size = static_cast<std::uint32_t>(plan_.tree.open_axes[place].size);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      choices_[axis * all_draws_ + draws_[i]] =
          sliced >= 0 ? slice_[sliced] : static_cast<int>(entries[i] / stride % size);
    }
  }
}

template class Traceback<double>;
template class Traceback<Wide>;

}  // namespace tallynet::engine
