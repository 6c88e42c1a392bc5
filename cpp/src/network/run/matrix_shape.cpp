#include "network/run/matrix_shape.hpp"

#include <algorithm>
#include <span>

namespace tallynet::engine {
namespace {

/// Below this in any direction, packing the operands eats what Eigen's kernel gains.
constexpr std::size_t kLeastSide = 64;

/// Loops that lie side by side in the two tables that have them, and so act as one.
struct Side {
  std::size_t length = 1;
  Triple stride{};
  std::vector<int> loops;
};

/// The longest side among the loops that table `absent` lacks.
Side longest_side(std::span<const Loop> loops, int absent) {
  const auto belongs = [&](const Loop& loop) {
    return !loop.convolves() && loop.size[absent] == 1 && loop.size[(absent + 1) % 3] > 1 &&
           loop.size[(absent + 2) % 3] > 1;
  };
  Side longest;
  for (const Loop& start : loops) {
    if (!belongs(start)) continue;
    Side side{1, start.stride};
    const auto continues = [&](const Loop& loop) {
      const Triple next{side.stride[0] * side.length, side.stride[1] * side.length,
                        side.stride[2] * side.length};
      return belongs(loop) && loop.stride == next;
    };
    for (auto loop = loops.begin();
         (loop = std::ranges::find_if(loops, continues)) != loops.end();) {
      side.length *= loop->length();
      side.loops.push_back(static_cast<int>(loop - loops.begin()));
    }
    if (side.length > longest.length) longest = std::move(side);
  }
  return longest;
}

}  // namespace

std::optional<MatrixShape> take_matrix_product(std::vector<Loop>& loops, bool& swapped) {
  if (terms_of(loops) < kLeastSide * kLeastSide * kLeastSide) return std::nullopt;
  Side m = longest_side(loops, 1);
  Side n = longest_side(loops, 0);
  const Side k = longest_side(loops, 2);
  const bool has_unit_steps = std::min(m.stride[0], k.stride[0]) == 1 &&
                              std::min(n.stride[1], k.stride[1]) == 1 &&
                              std::min(m.stride[2], n.stride[2]) == 1;
  if (std::min({m.length, n.length, k.length}) < kLeastSide || !has_unit_steps) return std::nullopt;

  std::vector<int> taken;
  for (const Side& side : {m, n, k})
    taken.insert(taken.end(), side.loops.begin(), side.loops.end());
  remove_loops(loops, taken);
  swapped = n.stride[2] == 1;
  if (swapped) {
    swap_inputs(loops);
    std::swap(m, n);
  }
  const int x = swapped ? 1 : 0;
  const int y = 1 - x;
  return MatrixShape{m.length,    n.length,    k.length,    m.stride[x],
                     k.stride[x], k.stride[y], n.stride[y], n.stride[2]};
}

}  // namespace tallynet::engine
