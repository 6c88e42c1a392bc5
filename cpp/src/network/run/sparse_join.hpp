// A join with a sparse leaf. Each of the leaf's ones only moves entries of the other table: it
// picks out a state, or shifts a tally by an amount.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "network/run/accumulate.hpp"
#include "network/run/loops.hpp"

namespace tallynet::engine {

/// The child of a join that is a sparse leaf, as 0 or 1; or -1.
inline int sparse_side(const JoinTree& tree, int join) {
  const TreeNode& node = tree.nodes[join];
  return tree.nodes[node.left].is_sparse ? 0 : tree.nodes[node.right].is_sparse ? 1 : -1;
}

class SparseJoin {
 public:
  SparseJoin(const Plan& plan, int join, std::span<const int> slice, Context& context)
      : side(sparse_side(plan.tree, join)), context_(context) {
    const TreeNode& node = plan.tree.nodes[join];
    const Leaf& leaf = plan.problem->leaves[side == 0 ? node.left : node.right];
    ones_ = leaf.ones.value_or(Range{}).in(plan.problem->ones);
    plan.tree.for_each_axis(join, [&](const Axis& axis, const std::array<int, 3>& at) {
      Loop loop;
      set_loop(loop, plan, axis, at, slice);
      if (at[side] < 0) return inner_.push_back(loop);
      const int sliced = plan.slicing.index(at[side]);
      own_[axis.is_tally ? 1 : 0] = {loop, sliced < 0 ? -1 : slice[sliced]};
    });
    if (own_[1].loop.convolves()) {
      inner_.push_back(own_[1].loop);
      inner_.back().size[side] = 1;
    }
    if (inner_.empty()) inner_.emplace_back();
    std::ranges::stable_sort(inner_, {}, &Loop::length);
  }

  const int side;

  /// Calls visit(which one, offsets, steps, length) for runs that cover the join's products. The
  /// offsets and steps are by table, as in a Loop; those of the leaf mean nothing.
  template <class Visit>
  void for_each_run(const Visit& visit) {
    const auto convolution = std::ranges::find_if(inner_, &Loop::convolves);
    for (std::size_t one = 0; one < ones_.size(); ++one) {
      const std::array indices{ones_[one].state, ones_[one].total};
      Triple start{};
      bool in_slice = true;
      for (std::size_t d = 0; d < 2; ++d) {
        const auto& [loop, only_index] = own_[d];
        in_slice = in_slice && (only_index < 0 || only_index == indices[d]);
        const int index = only_index < 0 ? indices[d] : 0;
        if (loop.convolves()) {
          convolution->first[side] = loop.first[side] + index;
        } else {
          for (int t = 0; t < 3; ++t) start[t] += index * loop.stride[t];
        }
      }
      if (in_slice) nest(0, start, one, visit);
    }
  }

  /// Overwrites `to` from `from`. Forwards these are the result and the other child; backwards,
  /// the other child's derivative and the result's.
  template <bool Maximises, class Number>
  void carry(bool forwards, const Number* from, std::span<Number> to) {
    const int source = forwards ? 1 - side : 2;
    const int target = forwards ? 2 : 1 - side;
    std::ranges::fill(to, Number{});
    for_each_run([&](std::size_t /*one*/, const Triple& at, const Triple& by, std::size_t length) {
      const Number* __restrict in = from + at[source];
      Number* __restrict out = to.data() + at[target];
      const std::size_t in_step = by[source];
      const std::size_t out_step = by[target];
      if (in_step == 1 && out_step == 1) {  // The compiler can use vectors here.
        for (std::size_t i = 0; i < length; ++i) accumulate<Maximises>(out[i], in[i]);
      } else {
        for (std::size_t i = 0; i < length; ++i)
          accumulate<Maximises>(out[i * out_step], in[i * in_step]);
      }
    });
  }

 private:
  /// One of the leaf's two axes.
  struct OwnAxis {
    Loop loop;
    int only_index = -1;  ///< Set if the axis is sliced.
  };

  template <class Visit>
  void nest(std::size_t depth, const Triple& start, std::size_t one, const Visit& visit) {
    constexpr std::size_t kWorkBetweenPolls = 1 << 20;
    const Loop& loop = inner_[depth];
    loop.for_each_run(
        [&](const std::array<int, 3>& at, const std::array<int, 3>& steps, int length) {
          Triple offsets = loop.offsets(at);
          const Triple by = loop.offsets(steps);
          for (int t = 0; t < 3; ++t) offsets[t] += start[t];
          if (depth + 1 == inner_.size()) {
            visit(one, offsets, by, length);
            work_ += length;
            if (work_ < kWorkBetweenPolls) return;
            work_ = 0;
            return context_.poll();
          }
          for (int i = 0; i < length; ++i) {
            nest(depth + 1, offsets, one, visit);
            for (int t = 0; t < 3; ++t) offsets[t] += by[t];
          }
        });
  }

  Context& context_;
  std::span<const SparseEntry> ones_;
  std::array<OwnAxis, 2> own_;  ///< The variable's, then the tally's.
  std::vector<Loop> inner_;     ///< What each one repeats; the longest loop is last.
  std::size_t work_ = 0;
};

}  // namespace tallynet::engine
