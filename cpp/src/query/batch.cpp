// A table of cases runs on one general route if that is cheaper than planning for each row, and on
// packs of rows if all its steps are small.
#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>
#include <string>

#include "query/reuse.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/inference.hpp"

namespace tallynet {
namespace {

using engine::Pack;
using engine::Role;
using engine::Route;

class Batch {
 public:
  Batch(const Model& model, const Cases& cases, const QueryOptions& options)
      : query_(model, options),
        cases_(cases),
        request_(query_.request(engine::Goal::Marginals, {}, query_.targets())) {
    if (options.method != Method::Tally)
      throw ModelError("a table of cases is answered by the tally method only");
    query_.check_variables(cases.variables);
    if (cases.states.size() != cases.rows * cases.variables.size()) {
      throw EvidenceError("the table of cases has " + std::to_string(cases.states.size()) +
                          " cells, not rows x columns");
    }
    for (std::size_t c = 0; c < cases.variables.size() && cases.rows > 0; ++c) {
      const auto [least, most] =
          std::ranges::minmax(cases.states.subspan(c * cases.rows, cases.rows));
      for (const int state : {least, most}) {
        if (state != -1) query_.check_finding({cases.variables[c], state});
      }
      request_.roles[cases.variables[c]] = most < 0    ? Role::Free
                                           : least < 0 ? Role::Soft
                                                       : Role::Late;
    }
  }

  BatchPosterior run() {
    result_.variables = request_.targets;
    double bytes = 0;
    for (const int target : request_.targets)
      bytes += sizeof(double) * static_cast<double>(query_.structure.states(target) * cases_.rows);
    // The answer is not one of the query's tables, but it must fit in the machine.
    if (const Budget machine(0); !machine.allows(bytes))
      machine.refuse("the answer for all rows at once", bytes, {});
    for (const int target : request_.targets)
      result_.probabilities.emplace_back(query_.structure.states(target) * cases_.rows);
    result_.log_evidence.resize(cases_.rows);
    if (cases_.rows == 0) return std::move(result_);

    choose_route();
    const engine::Plan* plan =
        route_ && route_->is_one_plan() ? route_->parts[0].plan.get() : nullptr;
    const auto threads = static_cast<double>(query_.context.threads());
    if (plan != nullptr && cases_.rows / Pack::kLanes >= 2 &&
        plan->stats.multiply_adds <= kMostPackedWork && engine::can_compile(*plan)) {
      packed_ = engine::compile(*plan, Pack::kLanes, true, query_.context);
      const double need =
          threads *
          (packed_->schedule.arena_entries + 2 * static_cast<double>(packed_->nodes.size())) *
          sizeof(Pack);
      if (!packed_->all_listed || packed_->cost > route_->cost || !query_.budget.allows(need))
        packed_.reset();
    }
    // Rows share the threads only while each thread can have a plan's worth of memory.
    const bool side_by_side =
        packed_ || (plan != nullptr && query_.budget.allows(2 * threads * plan->stats.peak_bytes));
    const double row_cost = packed_ ? packed_->cost : route_ ? route_->cost : kCostPerTask;
    const std::size_t rows_a_task =
        (1 + static_cast<std::size_t>(kCostPerTask / row_cost / Pack::kLanes)) *
        (packed_ ? Pack::kLanes : 1);
    const std::size_t tasks = (cases_.rows + rows_a_task - 1) / rows_a_task;
    std::vector<Stats> stats(query_.context.threads());
    std::atomic<std::size_t> done = 0;
    const auto run_task = [&](std::size_t task, int worker) {
      const std::size_t first = task * rows_a_task;
      const std::size_t end = std::min(first + rows_a_task, cases_.rows);
      packed_ ? run_packs(*plan, first, end, stats[worker]) : run_rows(first, end, stats[worker]);
      query_.context.report("cases", static_cast<double>(done += end - first),
                            static_cast<double>(cases_.rows));
    };
    query_.context.report_only("cases");
    if (side_by_side) {
      query_.context.parallel_for(tasks, run_task);
    } else {
      for (std::size_t task = 0; task < tasks; ++task) run_task(task, 0);
    }
    for (const Stats& own : stats) engine::add_stats(result_.stats, own);
    return std::move(result_);
  }

 private:
  static constexpr double kCostPerTask = 4e6;
  static constexpr double kMostPackedWork = 2e7;

  [[nodiscard]] int state(std::size_t column, std::size_t row) const {
    return cases_.states[column * cases_.rows + row];
  }

  [[nodiscard]] engine::Request exact_request(std::size_t row) const {
    engine::Request exact = request_;
    for (std::size_t c = 0; c < cases_.variables.size(); ++c) {
      exact.states[cases_.variables[c]] = state(c, row);
      exact.roles[cases_.variables[c]] = state(c, row) < 0 ? Role::Free : Role::Fixed;
    }
    return exact;
  }

  /// The first row that is not plainly impossible tells what planning for each row would cost.
  void choose_route() {
    for (std::size_t row = 0; row < cases_.rows && cases_.rows > 1; ++row) {
      try {
        const auto exact = exact_route(query_, exact_request(row), 0);
        route_ = general_route(query_, request_, static_cast<double>(cases_.rows),
                               exact->cost + exact->planning_cost);
        return;
      } catch (const ImpossibleEvidence&) {
        query_.context.poll();
      }
    }
  }

  [[nodiscard]] double* cell(std::size_t target, std::size_t row) {
    return result_.probabilities[target].data() +
           row * query_.structure.states(request_.targets[target]);
  }

  void mark_impossible(std::size_t row) {
    result_.log_evidence[row] = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < request_.targets.size(); ++i) {
      std::fill(cell(i, row), cell(i, row + 1), std::numeric_limits<double>::quiet_NaN());
    }
  }

  void run_rows(std::size_t first, std::size_t end, Stats& stats) {
    std::vector<double*> out(request_.roles.size());
    for (std::size_t row = first; row < end; ++row) {
      for (std::size_t i = 0; i < request_.targets.size(); ++i)
        out[request_.targets[i]] = cell(i, row);
      const engine::Request exact = exact_request(row);
      try {
        const auto route = route_ ? route_ : exact_route(query_, exact, 1);
        result_.log_evidence[row] =
            follow_route(query_, *route, {exact.states.data()}, out, stats).log();
      } catch (const ImpossibleEvidence&) {
        mark_impossible(row);
      }
    }
  }

  void run_packs(const engine::Plan& plan, std::size_t first, std::size_t end, Stats& stats) {
    constexpr int kLanes = Pack::kLanes;
    std::vector<int> states(request_.roles.size() * kLanes, -1);
    std::vector<double> marginals(plan.results * kLanes);
    const engine::Case given{states.data()};
    std::optional<engine::Machine<Pack>> machine;
    for (; first < end; first += kLanes) {
      const auto lanes = static_cast<int>(std::min<std::size_t>(kLanes, end - first));
      for (std::size_t c = 0; c < cases_.variables.size(); ++c) {
        for (int lane = 0; lane < kLanes; ++lane) {
          states[cases_.variables[c] * kLanes + lane] = state(c, first + std::min(lane, lanes - 1));
        }
      }
      if (!machine) machine.emplace(plan, packed_ ? &*packed_ : nullptr, query_.context);
      std::array<Wide, kLanes> totals;
      bool in_range = machine->collect(given, {});
      for (int lane = 0; in_range && lane < lanes; ++lane) totals[lane] = machine->total(lane);
      in_range = in_range && machine->distribute([&](const engine::Step& step) {
        machine->read_marginal(step, &marginals[plan.readings[step.index].offset * kLanes]);
      });
      if (!in_range) {
        machine.reset();
        run_rows(first, first + lanes, stats);
        continue;
      }
      for (std::size_t i = 0; i < request_.targets.size(); ++i) {
        write_marginal(plan, i, marginals.data(), given, {lanes, kLanes, cell(i, 1) - cell(i, 0)},
                       cell(i, first));
      }
      for (int lane = 0; lane < lanes; ++lane) {
        engine::add_stats(stats, plan.stats);
        if (totals[lane].mantissa == 0) {
          mark_impossible(first + lane);
        } else {
          result_.log_evidence[first + lane] = totals[lane].log();
        }
      }
    }
  }

  engine::Query query_;
  const Cases& cases_;
  engine::Request request_;
  std::shared_ptr<const Route> route_;  ///< Null if each row gets a route of its own.
  std::optional<engine::Program> packed_;
  BatchPosterior result_;
};

}  // namespace

BatchPosterior infer_batch(const Model& model, const Cases& cases, const QueryOptions& options) {
  return Batch(model, cases, options).run();
}

}  // namespace tallynet
