#include "network/run/large_step.hpp"

#include <algorithm>
#include <utility>

#include "network/run/lanes.hpp"
#include "network/run/matrix_shape.hpp"

namespace tallynet::engine {
namespace {

/// Nests a list of offsets inside one more loop.
void repeat(std::vector<std::uint32_t>& offsets, int times, std::size_t stride) {
  const std::size_t count = offsets.size();
  offsets.resize(count * times);
  for (int k = 1; k < times; ++k) {
    const auto shift = static_cast<std::uint32_t>(k * stride);
    for (std::size_t i = 0; i < count; ++i) offsets[k * count + i] = offsets[i] + shift;
  }
}

/// A table of more entries than this does not stay in the cache.
constexpr double kCachedEntries = 1 << 15;

/// Puts first the loops that move least through the large tables.
void sort_by_locality(std::vector<Loop>& loops, const std::array<double, 3>& entries) {
  const double largest = std::ranges::max(entries);
  std::ranges::sort(loops, {}, [&](const Loop& loop) {
    double finest = 1e300;
    for (int t = 0; t < 3; ++t) {
      if (loop.size[t] > 1)
        finest = std::min(finest, static_cast<double>(loop.stride[t]) * largest / entries[t]);
    }
    return finest;
  });
}

bool is_copy(const Loop& loop) {
  return !loop.convolves() && loop.size[0] == 1 && loop.size[2] > 1;
}

void set_runs(LargeStep& step, std::vector<Loop>& loops) {
  constexpr double kMostInnerProducts = 1 << 16;
  const auto longest = std::ranges::max_element(loops, {}, &Loop::length);
  double products = longest->terms();
  longest->for_each_run(
      [&](const std::array<int, 3>& at, const std::array<int, 3>& steps, int length) {
        const auto narrow = [](std::size_t offset) { return static_cast<std::uint32_t>(offset); };
        const Triple from = longest->offsets(at);
        const Triple by = longest->offsets(steps);
        step.runs.push_back({narrow(from[0]), narrow(from[1]), narrow(from[2]), narrow(by[0]),
                             narrow(by[1]), narrow(by[2]), narrow(length)});
      });
  // The kernel fuses neighbouring runs along the output.
  std::stable_partition(step.runs.begin(), step.runs.end(),
                        [](const Run& run) { return run.out_step == 1; });
  loops.erase(longest);
  std::erase_if(loops, [&](const Loop& loop) {
    if (products * loop.terms() > kMostInnerProducts || step.inner.pairs.size() >= 1024)
      return false;
    products *= loop.terms();
    step.inner.wrap(loop);
    return true;
  });
}

/// Takes into the tile the loops that complete its cache lines and those that reuse its rows, for
/// as long as the rows stay in the cache.
std::vector<Loop> take_tile_loops(const LargeStep& step, const LaneChoice& choice,
                                  const std::array<double, 3>& entries, std::vector<Loop>& loops) {
  constexpr double kMostRows = 128;
  constexpr double kMostTerms = 1024;
  constexpr double kMostCopies = 32;
  constexpr double kMostOutRows = 512;
  constexpr double kEnoughWork = 8192;
  const auto lanes = static_cast<double>(choice.lanes);
  const std::array has_lanes{true, choice.form != Form::Scaled, choice.form != Form::Dotted};
  std::vector<Loop> taken;
  taken.reserve(loops.size());
  double terms = 1;
  double copies = 1;
  double summed = 1;
  std::array<double, 3> rows{1, 1, 1};
  const auto take = [&](double room, const auto& wanted) {
    std::erase_if(loops, [&](const Loop& loop) {
      if (!wanted(loop)) return false;
      double& count = is_copy(loop) ? copies : terms;
      const bool fits =
          count * loop.terms() <= room * (is_copy(loop) ? kMostCopies : kMostTerms) &&
          (loop.size[0] == 1 || rows[0] * loop.size[0] <= room * kMostRows) &&
          (loop.size[1] == 1 || !has_lanes[1] || rows[1] * loop.size[1] <= room * kMostRows) &&
          (loop.size[2] == 1 || rows[2] * loop.size[2] <= room * kMostOutRows);
      if (!fits && count > 1) return false;
      count *= loop.terms();
      summed *= loop.terms() / loop.size[2];
      for (int t = 0; t < 3; ++t) rows[t] *= loop.size[t];
      taken.push_back(loop);
      return true;
    });
  };
  const auto within = [&](double gathered_span, double far_span) {
    return [&, gathered_span, far_span](const Loop& loop) {
      for (int t = 0; t < 3; ++t) {
        const double span = entries[t] > kCachedEntries             ? far_span
                            : has_lanes[t] && !choice.contiguous[t] ? gathered_span
                                                                    : 0;
        if (loop.size[t] > 1 && static_cast<double>(loop.stride[t]) < span) return true;
      }
      return false;
    };
  };
  const auto sums = [&](const Loop& loop) {
    return loop.convolves() || (loop.size[2] == 1 && has_lanes[2]);
  };
  const auto reuses = [&](const Loop& loop) {
    return sums(loop) || is_copy(loop) || (has_lanes[1] && loop.size[1] == 1 && loop.size[2] > 1);
  };
  take(1, within(8, 8));
  take(4, [&](const Loop& loop) { return sums(loop) ? summed < 4 : is_copy(loop) && copies < 4; });
  take(1, within(0, 128));
  take(0.125, reuses);
  take(1, reuses);
  const bool small_step = step.work <= 4 * kEnoughWork;
  take(1, [&](const Loop& loop) {
    return small_step || (lanes < 256 && terms * copies * lanes * loop.terms() <= kEnoughWork);
  });
  return taken;
}

void set_tile(LargeStep& step, const LaneChoice& choice, std::vector<Loop>& loops) {
  const Kernels& kernels = active_kernels();
  const std::array<double, 3> entries = entries_of(loops);
  step.form = choice.form;
  step.lanes = choice.lanes;
  const std::array has_lanes{true, step.form != Form::Scaled, step.form != Form::Dotted};
  for (int t = 0; t < 3; ++t) {
    if (!has_lanes[t] || choice.contiguous[t]) continue;
    step.lane_offsets[t].reserve(step.lanes);
    step.lane_offsets[t].push_back(0);
    for (const int i : choice.loops)
      repeat(step.lane_offsets[t], loops[i].length(), loops[i].stride[t]);
  }
  remove_loops(loops, choice.loops);

  std::vector<Loop> taken = take_tile_loops(step, choice, entries, loops);
  const double products = terms_of(taken);
  const std::array<double, 3> rows = entries_of(taken);
  for (int t = 0; t < 3; ++t) {
    // Many far-apart rows evict each other from the cache, so one that is read often is copied.
    const bool often_read = t < 2 && rows[t] > 8 && products >= 24 * rows[t];
    const bool packed = has_lanes[t] ? !choice.contiguous[t] || often_read : t == 2;
    if (!packed) continue;
    step.packed_rows[t].assign(1, 0);
    std::ranges::sort(taken, {}, [&](const Loop& loop) { return loop.stride[t]; });
    for (Loop& loop : taken) {
      if (loop.size[t] == 1) continue;
      const std::size_t before = step.packed_rows[t].size();
      if (step.adjacent_rows[t] == before && loop.stride[t] == before)
        step.adjacent_rows[t] *= loop.size[t];
      repeat(step.packed_rows[t], loop.size[t], loop.stride[t]);
      loop.stride[t] = before * (has_lanes[t] ? kernels.chunk : kernels.width);
    }
  }
  for (const Loop& loop : taken) {
    if (!is_copy(loop)) {
      step.inner.wrap(loop);
      continue;
    }
    const std::size_t count = step.copies.size();
    step.copies.reserve(count * loop.length());
    for (int k = 1; k < loop.length(); ++k) {
      for (std::size_t i = 0; i < count; ++i) {
        step.copies.push_back(
            {static_cast<std::uint32_t>(step.copies[i].y + k * loop.stride[1]),
             static_cast<std::uint32_t>(step.copies[i].out + k * loop.stride[2])});
      }
    }
  }
}

}  // namespace

const Kernels& active_kernels() { return TALLYNET_FOR_ACTIVE_ISA(kernels()); }

LargeStep::LargeStep(std::vector<Loop> loops, bool takes_max, bool vectorised)
    : maximises(takes_max) {
  if (loops.empty()) loops.emplace_back();
  const std::array<double, 3> entries = entries_of(loops);
  sort_by_locality(loops, entries);
  work = terms_of(loops);
  out_entries = static_cast<std::size_t>(entries[2]);
  if (vectorised && !maximises) matrix = take_matrix_product(loops, swaps);
  if (matrix) {
    lanes = matrix->m;
  } else {
    const LaneChoice choice =
        vectorised ? choose_lanes(loops, active_kernels().width) : LaneChoice{};
    swaps = choice.swaps;
    if (swaps) swap_inputs(loops);
    choice.loops.empty() ? set_runs(*this, loops) : set_tile(*this, choice, loops);
  }

  // A loop that leaves x in place finds it in the cache.
  std::stable_partition(loops.begin(), loops.end(),
                        [](const Loop& loop) { return loop.size[0] == 1; });
  const double remaining = terms_of(loops);
  for (const Loop& loop : loops) {
    const auto inside = static_cast<double>(outer[0].pairs.size());
    outer[inside < 256 || inside * inside < remaining ? 0 : 1].wrap(loop);
  }
}

Tile LargeStep::tile() const {
  const auto packing = [&](int t) {
    return Packing{packed_rows[t].data(), packed_rows[t].size(),
                   lane_offsets[t].empty() ? nullptr : lane_offsets[t].data(), adjacent_rows[t]};
  };
  return {form,          maximises,  inner.view(), copies.data(),
          copies.size(), packing(0), packing(1),   packing(2)};
}

std::size_t LargeStep::bytes() const {
  std::size_t total = sizeof(LargeStep) + runs.size() * sizeof(Run) + copies.size() * sizeof(Copy);
  for (const Terms* terms : {&outer[0], &outer[1], &inner}) {
    total += terms->rows.size() * sizeof(Row) + terms->pairs.size() * sizeof(Pair);
  }
  for (int t = 0; t < 3; ++t)
    total += (packed_rows[t].size() + lane_offsets[t].size()) * sizeof(std::uint32_t);
  return total;
}

}  // namespace tallynet::engine
