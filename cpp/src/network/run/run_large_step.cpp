// Shares a large step among threads.
#include <algorithm>
#include <atomic>
#include <type_traits>
#include <utility>
#include <vector>

#include "network/run/accumulate.hpp"
#include "network/run/buffer.hpp"
#include "network/run/large_step.hpp"
#include "network/run/range_watch.hpp"
#include "support/wide.hpp"

namespace tallynet::engine {
namespace {

/// A task this long still lets Ctrl-C through quickly.
constexpr double kMostTaskWork = 1e7;
constexpr double kMostPrivateEntries = 1 << 20;

/// Piece `index` of `count` of a range.
struct Share {
  std::size_t index = 0;
  std::size_t count = 1;

  [[nodiscard]] std::size_t begin(std::size_t size) const { return size * index / count; }
  [[nodiscard]] std::size_t end(std::size_t size) const { return size * (index + 1) / count; }
};

/// A task takes a share of the outer output rows, of the lanes or runs, and of each row's terms.
struct Task {
  Share rows;
  Share stretch;
  Share terms;
};

template <class Number>
class StepRunner {
 public:
  StepRunner(const LargeStep& step, const Number* x, const Number* y, Context& context)
      : step_(step),
        tile_(step.tile()),
        x_(step.swaps ? y : x),
        y_(step.swaps ? x : y),
        context_(context) {}

  /// `zeroed` says that the output needs no first write.
  double run(const Task& task, Number* out, bool zeroed) const {
    const std::size_t chunk = kernels_.chunk;
    double* scratch = find_scratch();
    const std::size_t chunks = (step_.lanes + chunk - 1) / chunk;
    const std::size_t first_lane = task.stretch.begin(chunks) * chunk;
    const std::size_t end_lane = std::min(task.stretch.end(chunks) * chunk, step_.lanes);
    const auto& [inside, outside] = step_.outer;
    const std::size_t rows = inside.rows.size() * outside.rows.size();
    const double call_work =
        step_.work / static_cast<double>(inside.pairs.size() * outside.pairs.size());
    double unpolled = 0;
    double largest = 0;
    for (std::size_t row = task.rows.begin(rows); row < task.rows.end(rows); ++row) {
      const std::size_t high = row / inside.rows.size();
      const std::size_t low = row % inside.rows.size();
      const std::span<const Pair> slow = outside.of(high);
      const std::span<const Pair> fast = inside.of(low);
      Number* to = out + outside.rows[high].out + inside.rows[low].out;
      const std::size_t terms = slow.size() * fast.size();
      const std::size_t first = task.terms.begin(terms);
      for (std::size_t term = first; term < task.terms.end(terms); ++term) {
        const Pair& a = slow[term / fast.size()];
        const Pair& b = fast[term % fast.size()];
        const Number* x = x_ + a.x + b.x;
        const Number* y = y_ + a.y + b.y;
        if (step_.lanes == 0) {
          add_along_runs(task.stretch, x, y, to, call_work);
        } else if constexpr (std::is_same_v<Number, double>) {
          if (step_.matrix) {
            add_matrix_rows(*step_.matrix, first_lane, end_lane, {x, y, to});
          } else {
            largest = std::max(largest, kernels_.tile(tile_, {x, y, to}, first_lane, end_lane,
                                                      zeroed || term != first, scratch));
          }
        }
        unpolled += call_work;
        if (unpolled < kMostTaskWork) continue;
        unpolled = 0;
        context_.poll();
        scratch = find_scratch();  // A progress callback may have run a query of its own.
      }
    }
    return largest;
  }

 private:
  [[nodiscard]] double* find_scratch() const {
    thread_local Buffer buffer;
    const std::size_t rows = tile_.x.count + tile_.y.count + tile_.out.count;
    return static_cast<double*>(buffer.reserve(rows * kernels_.chunk * sizeof(double)));
  }

  void add_matrix_rows(MatrixShape shape, std::size_t first, std::size_t end, Operands at) const {
    constexpr std::size_t kMostRows = 1024;  // Between polls.
    for (; first < end; first += shape.m) {
      shape.m = std::min(kMostRows, end - first);
      TALLYNET_FOR_ACTIVE_ISA(
          add_matrix_product(shape, {at.x + first * shape.x_step_m, at.y, at.out + first}));
      context_.poll();
    }
  }

  void add_along_runs(Share share, const Number* x, const Number* y, Number* out,
                      double work) const {
    const std::size_t all = step_.runs.size();
    const std::size_t at_once =
        work <= kMostTaskWork
            ? all
            : 1 + static_cast<std::size_t>(static_cast<double>(all) * kMostTaskWork / work);
    for (std::size_t first = share.begin(all); first < share.end(all); first += at_once) {
      const Run* runs = step_.runs.data() + first;
      const std::size_t count = std::min(at_once, share.end(all) - first);
      if constexpr (std::is_same_v<Number, double>) {
        kernels_.runs(tile_.terms, runs, count, x, y, out, step_.maximises);
      } else {
        kernels_.wide_runs(tile_.terms, runs, count, x, y, out, step_.maximises);
      }
      if (at_once < all) context_.poll();
    }
  }

  const Kernels& kernels_ = active_kernels();
  const LargeStep& step_;
  Tile tile_;
  const Number* x_;
  const Number* y_;
  Context& context_;
};

/// Whether some output entry of the outer loops has no product, and so would not be written.
bool has_empty_rows(const Terms& terms) {
  for (std::size_t row = 0; row < terms.rows.size(); ++row) {
    if (terms.of(row).empty()) return true;
  }
  return false;
}

/// How a step is cut into tasks.
struct Division {
  Task counts;
  /// Tasks that would add to the same entries get outputs of their own, which are summed at the
  /// end.
  std::size_t outputs = 1;

  [[nodiscard]] std::size_t tasks() const {
    return counts.rows.count * counts.stretch.count * counts.terms.count;
  }
  [[nodiscard]] Task task(std::size_t index) const {
    Task task = counts;
    task.terms.index = index % counts.terms.count;
    task.stretch.index = index / counts.terms.count % counts.stretch.count;
    task.rows.index = index / counts.terms.count / counts.stretch.count;
    return task;
  }
};

Division divide(const LargeStep& step, std::size_t threads) {
  if (threads == 1 || step.work < kLeastSharedWork) return {};
  const std::size_t wanted =
      std::min(16 * threads, static_cast<std::size_t>(4 * step.work / kLeastSharedWork));
  const std::size_t rows = step.outer[0].rows.size() * step.outer[1].rows.size();
  const std::size_t terms = step.outer[0].pairs.size() * step.outer[1].pairs.size() / rows;
  const bool stretches_are_apart = step.lanes > 0 && step.form != Form::Dotted;
  const std::size_t stretches = std::max<std::size_t>(
      1, step.lanes > 0 ? step.lanes / (step.matrix ? 256 : 128) : step.runs.size());

  Task counts{{0, std::min(rows, wanted)}};
  if (stretches_are_apart) counts.stretch.count = std::min(stretches, wanted / counts.rows.count);
  if (counts.rows.count * counts.stretch.count >= 2 * threads) return {counts};
  const double room =
      std::min(kMostPrivateEntries, step.work / 64) / static_cast<double>(step.out_entries);
  const bool by_terms = stretches_are_apart || terms >= stretches;
  const std::size_t outputs = std::max<std::size_t>(
      1, std::min({static_cast<std::size_t>(room), 2 * threads, by_terms ? terms : stretches}));
  (by_terms ? counts.terms : counts.stretch).count = outputs;
  return {counts, outputs};
}

/// Calls body(task) for each task. Each thread goes through a range of its own before it helps with
/// another's. Threads on neighbouring tasks would wait for the same fresh page, and both clear it.
template <class Body>
void for_each_in_ranges(std::size_t tasks, Context& context, const Body& body) {
  struct alignas(64) Range {
    std::atomic<std::size_t> taken = 0;
  };
  std::vector<Range> ranges(std::min<std::size_t>(tasks, context.threads()));
  context.parallel_for(tasks, [&](std::size_t /*turn*/, int worker) {
    for (std::size_t r = worker;; r = (r + 1) % ranges.size()) {
      const Share share{r, ranges.size()};
      const std::size_t task = share.begin(tasks) + ranges[r].taken++;
      if (task < share.end(tasks)) return body(task);
    }
  });
}

template <class Number>
void fill_with_zeros(Number* table, std::size_t entries, Context& context) {
  constexpr std::size_t kEntriesPerTask = 1 << 16;
  const std::size_t tasks = entries / kEntriesPerTask;
  if (tasks < 2) return clear(table, entries);
  for_each_in_ranges(tasks, context, [&](std::size_t task) {
    const Share share{task, tasks};
    std::fill(table + share.begin(entries), table + share.end(entries), Number{});
  });
}

}  // namespace

template <class Number>
double run_large_step(const LargeStep& step, const Number* x, const Number* y, Number* out,
                      Context& context, bool& out_of_range) {
  const StepRunner<Number> runner(step, x, y, context);
  const Division division = divide(step, context.threads());
  const bool zeroed = step.lanes == 0 || step.matrix || division.outputs > 1 ||
                      has_empty_rows(step.outer[0]) || has_empty_rows(step.outer[1]);
  if (zeroed) fill_with_zeros(out, step.out_entries, context);
  if (division.tasks() == 1) return runner.run({}, out, zeroed);

  const std::size_t entries = step.out_entries;
  std::vector<Number> own_outputs((division.outputs - 1) * entries);
  std::vector<double> largest(division.tasks());
  std::atomic<bool> tripped = false;
  for_each_in_ranges(division.tasks(), context, [&](std::size_t index) {
    const std::size_t output = index % division.outputs;
    const RangeWatch watch;
    largest[index] = runner.run(division.task(index),
                                output == 0 ? out : &own_outputs[(output - 1) * entries], zeroed);
    if (RangeWatch::tripped()) tripped = true;
  });
  out_of_range = out_of_range || tripped;
  for (std::size_t first = 0; first < own_outputs.size(); first += entries) {
    const Number* own = &own_outputs[first];
    for (std::size_t i = 0; i < entries; ++i)
      step.maximises ? accumulate<true>(out[i], own[i]) : accumulate<false>(out[i], own[i]);
  }
  return std::ranges::max(largest);
}

template double run_large_step(const LargeStep&, const double*, const double*, double*, Context&,
                               bool&);
template double run_large_step(const LargeStep&, const Wide*, const Wide*, Wide*, Context&, bool&);

}  // namespace tallynet::engine
