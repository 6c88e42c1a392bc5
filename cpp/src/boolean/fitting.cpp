#include "boolean/fitting.hpp"

#include <limits>
#include <mutex>
#include <utility>

#include "boolean/walk_and_merge.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::boolean {
namespace {

/// Puts the core cells with most ones first, numbers the columns as those cells first use them,
/// and restores the tensor's own indices.
BooleanModel presented(const BooleanModel& model, Scanner& scanner) {
  std::vector<std::pair<std::int64_t, Cell>> ranked;
  ranked.reserve(model.core.size());
  for (const Cell& cell : model.core) {
    ranked.emplace_back(-scanner.count_ones(block_at(model.factors, cell)), cell);
  }
  std::ranges::sort(ranked);
  BooleanModel ordered;
  const int order = scanner.ones.order;
  ordered.factors.resize(order);
  ordered.core.resize(ranked.size(), Cell(order));
  for (int mode = 0; mode < order; ++mode) {
    std::vector<Index> numbers(model.factors[mode].size(), -1);
    for (std::size_t at = 0; at < ranked.size(); ++at) {
      const Index column = ranked[at].second[mode];
      if (numbers[column] < 0) {
        numbers[column] = static_cast<Index>(ordered.factors[mode].size());
        ordered.factors[mode].push_back(
            scanner.ones.numbering[mode].indices(model.factors[mode][column]));
      }
      ordered.core[at][mode] = numbers[column];
    }
  }
  return ordered;
}

/// The greedy choice of blocks that are denser than the model asks for, and what they cover.
std::pair<std::vector<Block>, CellCount> grow_strictly(const Components& model, double density,
                                                       const std::vector<DenseBlock>& blocks,
                                                       double jitter, Random& random,
                                                       Context& context) {
  Cover cover(model.cover.ones, density, context);
  Components strict(cover, model.goal());
  grow_blocks(strict, blocks, jitter, random);
  return {strict.blocks(), cover.covered()};
}

}  // namespace

void check(const BooleanSearch& search) {
  constexpr int kMostStarts = 1'000'000;
  check_density(search.density);
  if (!(search.effort >= 0 && search.effort <= 1e6)) {
    throw ModelError("effort must be from 0 to 1000000");
  }
  check_range("starts", search.starts, 1, kMostStarts);
  check_range("first_start", search.first_start, 0, kMostStarts - search.starts);
}

double search_steps(const Ones& ones, const BooleanSearch& search) {
  const double count = ones.count();
  return search.effort * (std::min(3000 * count, 2e7) + 50 * count);
}

WalkOptions walk_options(const Ones& ones, double density, std::uint64_t seed) {
  return {.density = density, .walk_length = std::max(ones.order, 3), .seed = seed};
}

std::vector<DenseBlock> candidate_blocks(const Ones& ones, const BooleanSearch& search,
                                         std::optional<int> rank, Context& context) {
  constexpr std::int64_t kAmpleChoice = 20;
  constexpr std::int64_t kLeastGrown = 2000;  // Smaller blocks are also offered as they were found.
  const WalkOptions options = walk_options(ones, search.density, search.seed);
  FoundBlocks found = walk(ones, options, kLeastGrown, context);
  if (!rank || std::ssize(found.blocks) < kAmpleChoice * *rank) {
    context.report("finding small blocks", 0, 0);
    Scanner scanner(ones, context);
    add_small_blocks(scanner, options, found);
  }
  return std::move(found.blocks);
}

void fit_refined(Components& model, const std::vector<DenseBlock>& blocks, double steps, int start,
                 Random& random, Context& context) {
  context.report("choosing blocks", 0, 0);
  Cover& cover = model.cover;
  const double jitter = start == 0 ? 0 : 0.3;
  if (start % 2 == 0) {
    grow_blocks(model, blocks, jitter, random);
  } else {
    // Where blocks overlap heavily, the block around them all is dense too, and would be taken in
    // their place. So odd starts ask for denser blocks.
    model.assign(
        grow_strictly(model, (1 + cover.density()) / 2, blocks, jitter, random, context).first);
  }
  // More blocks cannot mend a false one. So with rank to spare, blocks of only ones may do better.
  if (model.has_rank() && model.goal().least_gain == 0 && model.room() > 0 &&
      cover.errors().false_ones > 0) {
    auto [pure, covered] = grow_strictly(model, 1 - 0x1p-32, blocks, 0, random, context);
    if (cover.gain(covered) > cover.gain(cover.covered())) model.assign(std::move(pure));
  }
  const std::size_t before = model.cover.scanner.steps;
  model.refit_all();
  const auto refit_steps = static_cast<double>(model.cover.scanner.steps - before);
  const double settled = model.objective();
  search(model, steps, random, context);
  // Refit again only if the search gained, and was long enough to have changed many blocks.
  if (refit_steps < steps / 2 && model.objective() < settled - 1e-6) model.refit_all();
}

BooleanFit best_of_starts(const Ones& ones, const BooleanSearch& search, Context& context,
                          const std::function<BooleanFit(Cover&, int, Random&)>& fit) {
  std::mutex mutex;
  BooleanFit best{.objective = std::numeric_limits<double>::infinity()};
  int best_start = 0;
  context.parallel_for(search.starts, [&](std::size_t task, int /*worker*/) {
    const int start = search.first_start + static_cast<int>(task);
    Cover cover(ones, search.density, context);
    Random random(scramble(search.seed + 1), start);
    BooleanFit found = fit(cover, start, random);
    found.errors = cover.errors();
    const std::lock_guard lock(mutex);
    if (std::pair(found.objective, start) < std::pair(best.objective, best_start)) {
      best = std::move(found);
      best_start = start;
    }
  });
  Scanner scanner(ones, context);
  best.model = presented(best.model, scanner);
  return best;
}

}  // namespace tallynet::boolean
