// Runs the starts and keeps the best.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>

#include "poisson/checks.hpp"
#include "poisson/regroup.hpp"
#include "poisson/start.hpp"
#include "support/machine.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

using namespace poisson;

/// Past this many cells, one start keeps the threads busy.
constexpr std::size_t kFewCells = 1 << 21;

/// How many starts fit in memory at once; refuses the job if none does. This process keeps `held`
/// of the nonzeros, and shards keep the rest.
double starts_that_fit(Shape shape, std::size_t nonzeros, std::size_t held,
                       const PoissonOptions& options) {
  constexpr double kCopiesOfFactors = 7;
  const auto cells = static_cast<double>(nonzeros);
  const auto order = static_cast<double>(shape.size());
  const auto missing = static_cast<double>(options.missing.cells.size());
  const double wide = regroupings(options, nonzeros) > 0 ? widest_rank(options.rank) : 0;
  double shared = (static_cast<double>(held) * order + missing) * (4 * order + 4);
  double each = 8 * wide * (wide + std::min(cells, kMostSampledEvents));
  for (const double slices : shape) {
    shared += slices * (8.0 * options.rank + 8);
    each +=
        std::min(slices, cells) * 8 * (std::max<double>(wide, options.rank) + 7) * kCopiesOfFactors;
  }
  if (shared + each < 1 << 20) return 1024;  // Asking the system would take longer than the fit.
  const auto budget = static_cast<double>(free_memory());
  if (shared + each <= budget) return (budget - shared) / each;
  const auto mebibytes = [](double bytes) {
    return std::to_string(std::llround(bytes / (1 << 20)));
  };
  throw TooLarge("rank " + std::to_string(options.rank) + " on a tensor whose longest mode has " +
                     std::to_string(std::ranges::max(shape)) + " slices needs " +
                     mebibytes(shared + each) + " MiB, but " + mebibytes(budget) + " MiB are free",
                 shared + each, budget);
}

PoissonFit best_start(const Job& job, bool side_by_side) {
  const auto& options = job.options;
  const bool screening = options.starts > 1 || options.screen_from;
  std::vector<double> objectives(options.starts, std::nan(""));
  std::optional<Outcome> best;
  std::size_t winner = 0;
  std::mutex mutex;
  const auto run = [&](std::size_t start, int /*worker*/) {
    if (start > 0 && job.out_of_time()) return;
    const int number = options.screen_from.value_or(0) + static_cast<int>(start);
    auto outcome = run_start(job, number, screening);
    job.advance(options.max_iterations + 1 - static_cast<int>(outcome.fit.history.size()));
    const std::scoped_lock lock(mutex);
    objectives[start] = outcome.fit.objective;
    if (!best || std::pair(objectives[start], start) < std::pair(best->fit.objective, winner)) {
      best = std::move(outcome);
      winner = start;
    }
  };
  if (side_by_side) {
    job.context.parallel_for(objectives.size(), run);
  } else {
    for (std::size_t start = 0; start < objectives.size(); ++start) run(start, 0);
  }
  auto& [state, fit] = best.value();  // NOLINT(bugprone-unchecked-optional-access): start 0 ran.
  fit.model = model_of(job.layout, state);
  std::erase_if(objectives, [](double objective) { return std::isnan(objective); });
  fit.start_objectives = std::move(objectives);
  return std::move(fit);
}

PoissonFit finish(const Job& job, PoissonFit screened) {
  auto rest = job.options;
  rest.starts = 1;
  rest.init = std::move(screened.model);
  rest.regroupings = 0;
  rest.max_iterations -= static_cast<int>(screened.history.size()) - 1;
  auto fit = best_start({job.layout, rest, job.context, job.began, job.advance}, false);
  fit.history.insert(fit.history.begin(), screened.history.begin(), screened.history.end() - 1);
  fit.seconds.front() = screened.seconds.back();
  fit.seconds.insert(fit.seconds.begin(), screened.seconds.begin(), screened.seconds.end() - 1);
  fit.updates += screened.updates;
  fit.start_objectives = std::move(screened.start_objectives);
  return fit;
}

PoissonFit fit_layout(const Layout& layout, const PoissonOptions& options, bool side_by_side,
                      std::chrono::steady_clock::time_point began, Context& context) {
  if (layout.cells == 0) {
    throw ModelError(std::string("the tensor holds no events") +
                     (layout.missing ? " outside its missing cells" : "") +
                     ", so nothing can be fit");
  }
  const bool finishing = options.starts > 1 && !options.screen_from;
  const double total = (options.starts + (finishing ? 1.0 : 0.0)) * options.max_iterations;
  std::atomic<std::int64_t> done = 0;
  const Job job{layout, options, context, began, [&](int iterations) {
                  context.report("fitting", static_cast<double>(done += iterations), total);
                }};
  auto fit = best_start(job, side_by_side);
  if (finishing) fit = finish(job, std::move(fit));
  return fit;
}

ShardMargins sum_of(std::span<const ShardMargins> shards) {
  if (shards.empty() || shards[0].events.size() < 2) {
    throw ModelError("a fit needs a shard of two or more modes");
  }
  ShardMargins sum = shards[0];
  const auto sizes = [](const std::vector<double>& slices) { return slices.size(); };
  for (const ShardMargins& shard : shards) {
    for (const auto member : {&ShardMargins::events, &ShardMargins::nonzeros}) {
      if (!std::ranges::equal(shard.*member, sum.events, {}, sizes, sizes)) {
        throw ModelError("the shards differ in shape");
      }
      for (std::size_t mode = 0; mode < sum.events.size() && &shard != shards.data(); ++mode) {
        auto& totals = (sum.*member)[mode];
        std::ranges::transform(totals, (shard.*member)[mode], totals.begin(), std::plus());
      }
    }
    sum.least_count = std::min(sum.least_count, shard.least_count);
  }
  const auto total = [](const std::vector<double>& cells) {
    return std::reduce(cells.begin(), cells.end());
  };
  const double cells = total(sum.nonzeros[0]);
  if (!(cells >= 0) || std::ranges::count(sum.nonzeros, cells, total) != std::ssize(sum.nonzeros)) {
    throw ModelError("the shards' margins must count the same nonzeros in every mode");
  }
  return sum;
}

}  // namespace

PoissonFit cp_apr(const SparseTensor& tensor, const PoissonOptions& options,
                  const Control& control) {
  const auto began = std::chrono::steady_clock::now();
  Context context(control);
  check_options(options, tensor.shape());
  const auto cells = tensor.nonzeros();
  const bool side_by_side =
      starts_that_fit(tensor.shape(), cells, cells, options) >= 2 * context.threads() &&
      options.starts >= context.threads() && cells < kFewCells;
  return fit_layout({tensor, options.missing, context}, options, side_by_side, began, context);
}

PoissonFit cp_apr(std::span<const ShardMargins> margins, const AskShards& ask,
                  const PoissonOptions& options, const Control& control) {
  const auto began = std::chrono::steady_clock::now();
  Context context(control);
  if (!ask) throw ModelError("a fit on shards needs a function that asks them");
  const Layout layout(sum_of(margins), ask, options.missing, context);
  check_options(options, layout.shape);
  starts_that_fit(layout.shape, layout.cells, 0, options);
  return fit_layout(layout, options, false, began, context);
}

}  // namespace tallynet
