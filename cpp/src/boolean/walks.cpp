// Walk'n'Merge's first stage: random walks that find dense blocks.
#include <optional>
#include <utility>

#include "boolean/updates.hpp"
#include "boolean/walk_and_merge.hpp"
#include "support/random.hpp"

namespace tallynet::boolean {
namespace {

/// The walks of a batch do not see each other's results, so threads cannot change the outcome.
constexpr std::size_t kLargestBatch = 2048;
constexpr std::size_t kStartsPerTask = 64;

struct Found {
  IndexSet visited;
  DenseBlock block;  ///< Without ones, if the hull is not dense.
};

/// A random one on a fibre through `from`. Choosing the fibre first, and not in proportion to its
/// length, keeps a hub from swallowing every walk that touches it.
Index step(const Ones& ones, Index from, Random& random) {
  int mode = ones.random_mode(random);
  while (ones.fibre_lengths(from)[mode] < 2) mode = ones.next(mode);
  const auto fibre = ones.fibre_through(from, mode);
  const Index to = fibre[random.below(fibre.size() - 1)].one;
  return to == from ? fibre.back().one : to;
}

Found explore(Scanner& scanner, Index start, const WalkOptions& options) {
  const Ones& ones = scanner.ones;
  Random random(options.seed, start);
  IndexSet visits{start};
  visits.reserve(options.walks * options.walk_length + 1);
  for (int walk = 0; walk < options.walks; ++walk) {
    Index at = visits[random.below(visits.size())];
    for (int steps = 0; steps < options.walk_length; ++steps) {
      visits.push_back(at = step(ones, at, random));
    }
  }
  scanner.spend(20 * visits.size());
  Found found;
  std::vector<std::size_t> counts;
  for_counts(visits, [&](Index one, std::size_t count) {
    found.visited.push_back(one);
    counts.push_back(count);
  });
  Block hull(ones.order);
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] * counts.size() < visits.size()) continue;  // Visited less than the mean.
    for (int mode = 0; mode < ones.order; ++mode)
      hull[mode].push_back(ones.at(found.visited[at])[mode].index);
  }
  for (IndexSet& side : hull) sort_unique(side);
  const std::int64_t inside = scanner.count_ones(hull);
  if (inside >= options.min_ones && inside > options.density * volume(hull)) {
    found.block = {std::move(hull), inside};
  }
  return found;
}

/// The piece with its dense rows, if that is a better block.
std::optional<DenseBlock> grown(Cover& cover, const DenseBlock& piece) {
  Block block = piece.sides;
  alternate(cover, block, longest_mode(block));
  const std::int64_t inside = volume(block) > 0 ? cover.scanner.count_ones(block) : 0;
  if (inside <= piece.ones || inside <= cover.density() * volume(block)) return std::nullopt;
  return DenseBlock{std::move(block), inside};
}

/// In random order, the ones on two or more shared fibres. No other lies in a block wider than a
/// fibre.
IndexSet crossings(const Ones& ones, std::uint64_t seed) {
  Random random(seed, ones.count());
  IndexSet starts;
  for (Index one = 0; one < ones.count(); ++one) {
    int shared = 0;
    for (int mode = 0; mode < ones.order; ++mode) shared += ones.fibre_lengths(one)[mode] > 1;
    if (shared < 2) continue;
    starts.push_back(one);
    std::swap(starts.back(), starts[random.below(starts.size())]);
  }
  return starts;
}

}  // namespace

FoundBlocks walk(const Ones& ones, const WalkOptions& options, std::int64_t least_grown,
                 Context& context) {
  const IndexSet starts = crossings(ones, options.seed);
  std::vector<std::optional<Scanner>> scanners(context.threads());
  Cover cover(ones, options.density, context);
  std::vector<bool> spent(ones.count());
  std::vector<DenseBlock> blocks;
  // The starts are in random order, so by the time this many have failed, the large blocks have
  // been met. The search for small ones looks everywhere.
  std::int64_t failures_left = 500 + ones.count() / 256;
  for (std::size_t taken = 0, walked = 0; taken < starts.size() && failures_left > 0;) {
    context.report("walking", static_cast<double>(taken), static_cast<double>(starts.size()));
    const std::size_t batch_size = std::min(1 + walked / 8, kLargestBatch);
    IndexSet batch;
    for (; taken < starts.size() && batch.size() < batch_size; ++taken) {
      if (!spent[starts[taken]] && cover.is_open(starts[taken])) batch.push_back(starts[taken]);
    }
    walked += batch.size();
    std::vector<Found> found(batch.size());
    const std::size_t tasks = (batch.size() + kStartsPerTask - 1) / kStartsPerTask;
    context.parallel_for(tasks, [&](std::size_t task, int worker) {
      auto& scanner = scanners[worker];
      if (!scanner) scanner.emplace(ones, context);
      for (std::size_t at = task; at < batch.size(); at += tasks) {
        found[at] = explore(*scanner, batch[at], options);
      }
    });
    for (auto& [visited, block] : found) {
      for (const Index one : visited) spent[one] = true;
      const std::int64_t fresh = block.ones == 0 ? 0 : cover.open_ones(block.sides);
      const bool is_new = 4 * fresh > block.ones;
      failures_left -= !is_new;
      if (fresh == 0) continue;
      if (std::optional<DenseBlock> whole = is_new ? grown(cover, block) : std::nullopt) {
        if (whole->ones > least_grown) {
          block = std::move(*whole);
        } else {
          blocks.push_back(std::move(*whole));
        }
      }
      blocks.push_back(std::move(block));
      cover.put(cover.blocks.slots(), blocks.back().sides);
    }
  }
  std::vector<bool> explained(ones.count());
  for (Index one = 0; one < ones.count(); ++one) explained[one] = !cover.is_open(one);
  return {std::move(blocks), std::move(explained)};
}

}  // namespace tallynet::boolean
