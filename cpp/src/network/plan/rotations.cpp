#include "network/plan/rotations.hpp"

#include <algorithm>
#include <utility>

namespace tallynet::engine {
namespace {

/// A join that costs under this share of the mean is tried in only one round of so many. It cannot
/// be left out: costly joins move by passing through cheap ones.
constexpr double kCheapShare = 0.005;
constexpr std::uint32_t kCheapOdds = 12;

}  // namespace

Rotations::Rotations(const JoinTree& tree, std::span<const int> joins)
    : axes_(tree.problem->axes),
      joins_(joins.size()),
      nodes_(2 * joins.size() + 1),
      original_(joins.begin(), joins.end()) {
  std::vector<int> local(tree.nodes.size(), -1);
  for (int n = 0; n < std::ssize(joins); ++n) local[joins[n]] = n;
  std::vector<int> bit_of(axes_.size(), -1);
  int bits = 0;
  for (std::size_t n = 0; n < joins_; ++n) {
    const TreeNode& join = tree.nodes[joins[n]];
    Node& node = nodes_[n];
    node.cost = join.work + kCostPerEntry * join.size;
    cost_ += node.cost;
    node.maximises = join.maximises;
    for (const int side : {0, 1}) {
      const int child = side == 0 ? join.left : join.right;
      if (local[child] < 0) {
        local[child] = static_cast<int>(original_.size());
        original_.push_back(child);
      }
      node.children[side] = local[child];
    }
    const auto right = tree.axes(join.right);
    auto other = right.begin();
    for (const OpenAxis& open_axis : tree.axes(join.left)) {
      while (other != right.end() && other->axis < open_axis.axis) ++other;
      if (other == right.end() || other->axis != open_axis.axis) continue;
      if (bit_of[open_axis.axis] < 0) bit_of[open_axis.axis] = bits++;
      OpenAxis both;
      node.shared.push_back(share(bit_of[open_axis.axis], open_axis, *other, both));
    }
  }
  words_ = bits / 64 + 1;
  occurrences_.resize(nodes_.size() * words_);
  for (std::size_t n = nodes_.size(); n-- > 0;) {
    nodes_[n].density = tree.nodes[original_[n]].density;
    nodes_[n].size = tree.nodes[original_[n]].size / nodes_[n].density;
    if (n < joins_) {
      merge_occurrences(static_cast<int>(n));
      continue;
    }
    for (const OpenAxis& open_axis : tree.axes(original_[n])) {
      const int bit = bit_of[open_axis.axis];
      if (bit >= 0) occurrences_[n * words_ + bit / 64] |= std::uint64_t{1} << (bit % 64);
    }
  }
}

Rotations::Shared Rotations::share(int bit, const OpenAxis& first, const OpenAxis& second,
                                   OpenAxis& both) const {
  const Meeting meeting = meet(axes_[first.axis], first, second);
  both = meeting.open_axis;
  const float apart = 1 / (static_cast<float>(first.size) * static_cast<float>(second.size));
  return {bit,
          meeting.open ? static_cast<float>(meeting.open_axis.size) * apart : apart,
          static_cast<float>(meeting.products) * apart,
          {first, second}};
}

void Rotations::merge_occurrences(int node) {
  const std::size_t words = words_;
  std::uint64_t* __restrict both = &occurrences_[node * words];
  const std::uint64_t* left = &occurrences_[nodes_[node].children[0] * words];
  const std::uint64_t* right = &occurrences_[nodes_[node].children[1] * words];
  for (std::size_t w = 0; w < words; ++w) both[w] = left[w] | right[w];
}

void Rotations::sweep(int sweeps, const Tolerances& tolerances, Random& random) {
  const double cheap = kCheapShare * cost_ / static_cast<double>(joins_);
  costly_.resize(joins_);
  std::size_t count = 0;
  for (std::size_t n = 0; n < joins_; ++n) {
    const Node& node = nodes_[n];
    const double around = node.cost + nodes_[node.children[0]].cost + nodes_[node.children[1]].cost;
    costly_[count] = static_cast<int>(n);
    count += static_cast<std::size_t>((around >= cheap) | (random.below(kCheapOdds) == 0));
  }
  for (; sweeps > 0; --sweeps) {
    for (const int join : std::span(costly_).first(count)) {
      const std::uint64_t bits = random.bits();
      try_rotation(join, bits >> 32U, tolerances[bits % tolerances.size()]);
    }
  }
  cost_ = 0;
  for (std::size_t n = 0; n < joins_; ++n) cost_ += nodes_[n].cost;
}

void Rotations::try_rotation(int top, std::uint64_t choice, double tolerance) {
  // top = (middle, c) and middle = (a, b) would become top = (middle, b) and middle = (a, c).
  Node& parent = nodes_[top];
  std::size_t side = choice & 1U;
  side ^= static_cast<std::size_t>(std::cmp_greater_equal(parent.children[side], joins_));
  const int middle = parent.children[side];
  Node& child = nodes_[middle];
  if (std::cmp_greater_equal(middle, joins_) || child.maximises != parent.maximises) return;
  const std::size_t stays = (choice >> 1U) & 1U;
  const int a = child.children[stays];
  const int b = child.children[1 - stays];
  const int c = parent.children[1 - side];

  double size = nodes_[a].size * nodes_[c].size;
  double lower_work = size * std::min(nodes_[a].density, nodes_[c].density);
  double upper_work = nodes_[b].size * nodes_[b].density;
  // An axis in all three is the only kind whose factors change.
  lower_.clear();
  upper_.clear();
  for (const Shared& axis : child.shared) {
    if (!occurs(c, axis.bit)) {
      upper_work *= axis.work_factor;
      continue;
    }
    const OpenAxis& in_c =
        std::ranges::find(parent.shared, axis.bit, &Shared::bit)->sides[1 - side];
    OpenAxis both;
    OpenAxis all;
    const Shared& low = lower_.emplace_back(share(axis.bit, axis.sides[stays], in_c, both));
    size *= low.size_factor;
    lower_work *= low.work_factor;
    upper_work *=
        upper_.emplace_back(share(axis.bit, both, axis.sides[1 - stays], all)).work_factor;
  }
  for (const Shared& axis : parent.shared) {
    const bool in_a = occurs(a, axis.bit);
    const bool in_b = occurs(b, axis.bit);
    size *= in_b ? 1 : axis.size_factor;
    lower_work *= in_b ? 1 : axis.work_factor;
    upper_work *= in_a ? 1 : axis.work_factor;
  }
  const double lower_cost = lower_work + kCostPerEntry * size;
  const double upper_cost = upper_work * size + kCostPerEntry * parent.size;
  if (!(lower_cost + upper_cost <= tolerance * (child.cost + parent.cost))) return;

  const auto carry = [](std::vector<Shared>& to, const Shared& axis, std::size_t first) {
    to.push_back(
        {axis.bit, axis.size_factor, axis.work_factor, {axis.sides[first], axis.sides[1 - first]}});
  };
  for (const Shared& axis : child.shared) {
    if (!occurs(c, axis.bit)) carry(upper_, axis, stays);
  }
  for (const Shared& axis : parent.shared) {
    if (!occurs(b, axis.bit)) {
      carry(lower_, axis, side);
    } else if (!occurs(a, axis.bit)) {
      carry(upper_, axis, 1 - side);
    }
  }
  child.shared.swap(lower_);
  parent.shared.swap(upper_);
  child.children = {a, c};
  parent.children = {middle, b};
  child.size = size;
  child.cost = lower_cost;
  parent.cost = upper_cost;
  merge_occurrences(middle);
}

void Rotations::copy_children(std::span<std::array<int, 2>> children) const {
  for (std::size_t n = 0; n < joins_; ++n) {
    children[original_[n]] = {original_[nodes_[n].children[0]], original_[nodes_[n].children[1]]};
  }
}

}  // namespace tallynet::engine
