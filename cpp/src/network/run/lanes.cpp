#include "network/run/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace tallynet::engine {
namespace {

constexpr std::size_t kEnoughLanes = 1024;

/// Cycles, roughly.
constexpr double kPerGatheredEntry = 1.0;
constexpr double kPerVectorProduct = 0.7;
constexpr double kPerRowOfChunk = 4;

struct Sizes {
  double terms = 1;
  std::array<double, 3> entries{1, 1, 1};
};

double cycles_with_runs(std::span<const Loop> loops, const Sizes& sizes, double width) {
  const Loop& longest = *std::ranges::max_element(loops, {}, &Loop::length);
  const bool unit_steps = *std::ranges::max_element(longest.stride) == 1 ||
                          std::ranges::all_of(std::array{0, 1, 2}, [&](int t) {
                            return longest.stride[t] <= 1 || longest.size[t] <= 2;
                          });
  const double run = longest.convolves() ? longest.length() / 1.5 : longest.length();
  // Each run reads its operands anew, which only a convolution finds in the cache.
  const double vectorised = longest.convolves() ? 1.5 / std::min(width, run / 4 + 1) : 1;
  return sizes.terms * (12 / run + (unit_steps ? vectorised : 1.5)) + sizes.entries[2];
}

/// `spread` is each table's entries times the lanes that it lacks, and so must be repeated for.
double cycles_with_lanes(const LaneChoice& choice, const Sizes& sizes,
                         const std::array<double, 3>& spread, double width) {
  const auto lanes = static_cast<double>(choice.lanes);
  const double vectors = std::ceil(lanes / width) / lanes;
  const double chunks =
      (std::floor(lanes / 32) + std::ceil(std::fmod(lanes, 32) / width / 1.5)) / lanes;
  double cycles = sizes.terms *
                  (vectors * kPerVectorProduct * (choice.form == Form::Scaled ? 1 : 1.5) + chunks);
  cycles += spread[2] * chunks * kPerRowOfChunk;
  // Gathered entries are reused for at most 64 products before they are gathered again.
  const auto gathered = [&](double entries) {
    return kPerGatheredEntry * std::max(entries, sizes.terms / 64);
  };
  if (!choice.contiguous[0]) cycles += gathered(spread[0]);
  if (!choice.contiguous[1] && choice.form != Form::Scaled) cycles += gathered(spread[1]);
  if (choice.form == Form::Dotted)
    return cycles + 6 * std::max(sizes.entries[2], sizes.terms / lanes / 16);
  return cycles + (choice.contiguous[2] ? 0 : 1.2 * gathered(spread[2]));
}

}  // namespace

LaneChoice choose_lanes(std::span<const Loop> loops, std::size_t vector_width) {
  const auto width = static_cast<double>(vector_width);
  const Sizes sizes{terms_of(loops), entries_of(loops)};
  LaneChoice best;
  // A tile lists the terms of its loops, which for two long tallies would dwarf the tables.
  constexpr double kMostListedTerms = 1 << 18;
  if (std::ranges::any_of(loops, [](const Loop& loop) {
        return loop.convolves() && loop.terms() > kMostListedTerms;
      }))
    return best;
  double fewest = cycles_with_runs(loops, sizes, width);
  LaneChoice choice;
  std::vector<int> candidates;

  const auto weigh = [&](Form form, bool swaps, int ordered_by) {
    const std::array table{swaps ? 1 : 0, swaps ? 0 : 1, 2};
    candidates.clear();
    for (int i = 0; i < std::ssize(loops); ++i) {
      const Loop& loop = loops[i];
      if (loop.convolves() || (loop.size[2] == 1) != (form == Form::Dotted)) continue;
      if (loop.size[table[ordered_by]] == 1 || (form == Form::Scaled && loop.size[table[1]] > 1))
        continue;
      candidates.push_back(i);
    }
    std::ranges::sort(candidates, {}, [&](int i) { return loops[i].stride[table[ordered_by]]; });
    choice.loops.clear();
    choice.form = form;
    choice.swaps = swaps;
    choice.lanes = 1;
    choice.contiguous = {true, true, true};
    std::array spread{sizes.entries[table[0]], sizes.entries[table[1]], sizes.entries[2]};
    for (const int i : candidates) {
      for (int t = 0; t < 3; ++t) {
        choice.contiguous[t] = choice.contiguous[t] && loops[i].stride[table[t]] == choice.lanes;
        if (loops[i].size[table[t]] == 1) spread[t] *= loops[i].length();
      }
      choice.loops.push_back(i);
      choice.lanes *= loops[i].length();
      const double cycles = cycles_with_lanes(choice, sizes, spread, width);
      if (cycles <= fewest * (best.lanes < choice.lanes ? 1.001 : 1)) {
        fewest = cycles;
        best = choice;
      }
      if (choice.lanes >= kEnoughLanes) break;
    }
  };
  // Where both inputs have lanes, x is the larger: it is read once for several entries of y.
  const bool y_is_larger = sizes.entries[1] > sizes.entries[0];
  for (const int ordered_by : {0, 2}) {
    weigh(Form::Scaled, false, ordered_by);
    weigh(Form::Scaled, true, ordered_by);
    weigh(Form::Paired, y_is_larger, ordered_by);
  }
  weigh(Form::Dotted, y_is_larger, 0);
  weigh(Form::Dotted, y_is_larger, 1);
  return best;
}

}  // namespace tallynet::engine
