#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "network/run/buffer.hpp"
#include "network/run/large_step.hpp"
#include "support/random.hpp"
#include "timing.hpp"

namespace tallynet::bench {
namespace {

using engine::Loop;

class Numbers {
 public:
  explicit Numbers(std::size_t count)
      : values(static_cast<double*>(buffer_.reserve(count * sizeof(double))), count) {
    Random random(count);
    for (double& value : values) value = random.uniform();
  }

 private:
  engine::Buffer buffer_;

 public:
  std::span<double> values;
};

/// Each table's axes as letters, outermost first; 't' is a tally that the step convolves.
struct Shape {
  const char* name;
  std::array<std::string, 3> axes;
  std::vector<std::pair<char, int>> sizes;
};

std::vector<Loop> loops_of(const Shape& shape) {
  std::vector<Loop> loops(shape.sizes.size());
  for (int t = 0; t < 3; ++t) {
    std::size_t stride = 1;
    for (auto letter = shape.axes[t].rbegin(); letter != shape.axes[t].rend(); ++letter) {
      const auto axis = std::ranges::find(shape.sizes, *letter, &std::pair<char, int>::first);
      Loop& loop = loops[axis - shape.sizes.begin()];
      loop.size[t] = axis->second;
      loop.stride[t] = stride;
      stride *= axis->second;
      if (*letter != 't') continue;
      loop.total = 2;
      loop.ceiling = 2 * axis->second;
    }
  }
  return loops;
}

/// The output's last entry, the slow and obvious way.
double last_entry(std::span<const Loop> loops, const double* x, const double* y) {
  if (loops.empty()) return *x * *y;
  const Loop& loop = loops.front();
  double sum = 0;
  loop.for_each_term([&](const std::array<int, 3>& at) {
    if (at[2] == loop.size[2] - 1)
      sum += last_entry(loops.subspan(1), x + loop.offsets(at)[0], y + loop.offsets(at)[1]);
  });
  return sum;
}

void time_step(const Shape& shape, const Limits& limits) {
  const std::vector<Loop> loops = loops_of(shape);
  std::array<std::size_t, 3> entries{1, 1, 1};
  double work = 1;
  for (const Loop& loop : loops) {
    for (int t = 0; t < 3; ++t) entries[t] *= loop.size[t];
    double terms = 0;
    loop.for_each_run(
        [&](const auto& /*at*/, const auto& /*steps*/, int length) { terms += length; });
    work *= terms;
  }
  const Numbers x(entries[0]);
  const Numbers y(entries[1]);
  const Numbers out(entries[2]);
  const Control one{1};
  Context context(one);
  bool out_of_range = false;
  const double seconds = best_time(0.1, [&] {
    run_large_step(engine::LargeStep(loops, false, true), x.values.data(), y.values.data(),
                   out.values.data(), context, out_of_range);
  });
  if (!(std::abs(out.values.back() / last_entry(loops, x.values.data(), y.values.data()) - 1) <
        1e-10)) {
    throw std::runtime_error(std::string(shape.name) + ": wrong entry");
  }
  const double by_memory =
      static_cast<double>((entries[0] + entries[1] + entries[2]) * sizeof(double)) / limits.bytes;
  const double by_arithmetic = work / limits.multiply_adds;
  std::printf("%-38s %9.3f %8.2f %7.0f%% of %s\n", shape.name, 1e3 * seconds, work / seconds / 1e9,
              100 * std::max(by_memory, by_arithmetic) / seconds,
              by_memory > by_arithmetic ? "the bandwidth" : "Eigen's rate");
}

}  // namespace

Limits measure_limits(int threads, bool quick) {
  const std::size_t side = quick ? 128 : 1000;
  const Numbers x(side * side);
  const Numbers y(side * side);
  const Control control{threads};
  Context context(control);
  const auto products = static_cast<std::size_t>(context.threads());
  const Numbers out(products * side * side);
  const engine::MatrixShape shape{side, side, side, 1, side, 1, side, side};
  const auto multiply = [&](std::size_t product, int /*worker*/) {
    using namespace engine;
    TALLYNET_FOR_ACTIVE_ISA(add_matrix_product(
        shape, {x.values.data(), y.values.data(), &out.values[product * side * side]}));
  };
  const double multiplying = best_time(quick ? 0 : 0.3, [&] { multiply(0, 0); });
  const double side_by_side =
      best_time(quick ? 0 : 0.3, [&] { context.parallel_for(products, multiply); });
  const std::size_t count = quick ? 1 << 16 : 1 << 24;
  const Numbers from(count);
  const Numbers to(count);
  const double copying =
      best_time(quick ? 0 : 0.1, [&] { std::ranges::copy(from.values, to.values.begin()); });
  return {static_cast<double>(side * side * side) / multiplying,
          static_cast<double>(2 * count * sizeof(double)) / copying,
          static_cast<double>(products) * multiplying / side_by_side};
}

void time_kernels(const Limits& limits, bool quick) {
  // A large table has many axes; l and m stand for those that pass through the step.
  const int l = quick ? 2 : 4096;
  const int m = 1024;
  const int side = quick ? 96 : 768;
  const std::vector<std::pair<char, int>> small_matrix{{'l', l}, {'m', m}, {'k', 4}, {'n', 4}};
  const std::vector<Shape> shapes{
      {"entry by entry", {"lm", "lm", "lm"}, {{'l', 4 * l}, {'m', m}}},
      {"swap an axis for another", {"klm", "kn", "nlm"}, small_matrix},
      {"the same, new axis innermost", {"klm", "kn", "lmn"}, small_matrix},
      {"the same, old axis innermost", {"lmk", "kn", "nlm"}, small_matrix},
      {"sum into a small table", {"klm", "nlm", "kn"}, small_matrix},
      {"convolve along a tally", {"ktlm", "kt", "tlm"}, {{'l', l}, {'m', m}, {'k', 2}, {'t', 3}}},
      {"convolve two long tallies", {"t", "t", "t"}, {{'t', 16 * side}}},
      {"thin matrix product",
       {"klm", "kn", "nlm"},
       {{'l', l / 32 + 1}, {'m', m}, {'k', 32}, {'n', 32}}},
      {"square matrix product", {"km", "kn", "nm"}, {{'m', side}, {'k', side}, {'n', side}}}};
  std::printf("%-38s %9s %8s %8s\n", "one large step", "ms", "G/s", "share");
  for (const Shape& shape : shapes) time_step(shape, limits);
}

}  // namespace tallynet::bench
