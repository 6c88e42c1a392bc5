#include "network/run/loops.hpp"

namespace tallynet::engine {

Loop Loop::permuted(const std::array<int, 3>& order) const {
  Loop result = *this;
  for (int t = 0; t < 3; ++t) {
    result.size[t] = size[order[t]];
    result.stride[t] = stride[order[t]];
    result.first[t] = first[order[t]];
    if (order[t] == total) result.total = t;
  }
  return result;
}

std::array<double, 3> entries_of(std::span<const Loop> loops) {
  std::array<double, 3> entries{1, 1, 1};
  for (const Loop& loop : loops) {
    for (int t = 0; t < 3; ++t) entries[t] *= loop.size[t];
  }
  return entries;
}

void remove_loops(std::vector<Loop>& loops, std::span<const int> positions) {
  for (const int i : positions) loops[i] = {};
  std::erase_if(loops, [](const Loop& loop) { return !loop.convolves() && loop.length() == 1; });
}

void swap_inputs(std::span<Loop> loops) {
  for (Loop& loop : loops) loop = loop.permuted({1, 0, 2});
}

void loops_of(const Plan& plan, int join, std::span<const int> slice, std::vector<Loop>& loops) {
  loops.clear();
  plan.tree.for_each_axis(join, [&](const Axis& axis, const std::array<int, 3>& at) {
    Loop& loop = loops.emplace_back();
    set_loop(loop, plan, axis, at, slice);
    if (!loop.convolves() && loop.length() == 1) loops.pop_back();
  });
}

}  // namespace tallynet::engine
