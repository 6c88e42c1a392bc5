#include "network/query/batch.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <string>

#include "network/query/reuse.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::engine {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

}  // namespace

Batch::Batch(const Model& model, const Cases& cases, const QueryOptions& options, Goal goal)
    : query_(model, options),
      cases_(cases),
      request_(query_.request(goal, {},
                              goal == Goal::Marginals ? query_.targets() : std::vector<int>())) {
  if (options.method != Method::Tally)
    throw ModelError("a table of cases is answered by the tally method only");
  cases.row_starts.empty() ? find_roles_of_columns() : find_roles_of_cells();
}

template <class Visit>
void Batch::for_each_cell(std::size_t row, Visit visit) const {
  if (cases_.row_starts.empty()) {
    for (std::size_t c = 0; c < cases_.variables.size(); ++c)
      visit(cases_.variables[c], cases_.states[c * cases_.rows + row]);
    return;
  }
  for (std::size_t cell = cases_.row_starts[row]; cell < cases_.row_starts[row + 1]; ++cell)
    visit(cases_.variables[cell], cases_.states[cell]);
}

void Batch::find_roles_of_columns() {
  query_.check_variables(cases_.variables);
  if (cases_.states.size() != cases_.rows * cases_.variables.size()) {
    throw EvidenceError("the table of cases has " + std::to_string(cases_.states.size()) +
                        " cells, not rows x columns");
  }
  for (std::size_t c = 0; c < cases_.variables.size() && cases_.rows > 0; ++c) {
    const auto [least, most] =
        std::ranges::minmax(cases_.states.subspan(c * cases_.rows, cases_.rows));
    for (const int state : {least, most}) {
      if (state != -1) query_.check_finding({cases_.variables[c], state});
    }
    request_.roles[cases_.variables[c]] = most < 0    ? Role::Free
                                          : least < 0 ? Role::Soft
                                                      : Role::Observed;
  }
}

void Batch::find_roles_of_cells() {
  const std::span<const std::size_t> starts = cases_.row_starts;
  if (starts.size() != cases_.rows + 1 || !std::ranges::is_sorted(starts) ||
      starts.back() != cases_.states.size() || starts.back() != cases_.variables.size()) {
    throw EvidenceError("the starts of the rows must rise to the number of cells");
  }
  std::vector<std::size_t> rows_with(request_.roles.size());
  std::vector<std::size_t> last_row(request_.roles.size(), cases_.rows);
  for (std::size_t row = 0; row < cases_.rows; ++row) {
    for_each_cell(row, [&](int variable, int state) {
      query_.check_finding({variable, state == -1 ? 0 : state});
      if (std::exchange(last_row[variable], row) == row)
        query_.check_variables(std::array{variable, variable});
      if (state == -1) return;
      request_.roles[variable] = ++rows_with[variable] == cases_.rows ? Role::Observed : Role::Soft;
    });
  }
}

std::shared_ptr<const PlanSet> Batch::plans_for_row(std::size_t row, double uses) {
  std::ranges::for_each(observed_, [&](int variable) { row_states_[variable] = -1; });
  observed_.clear();
  row_states_.resize(request_.roles.size(), -1);
  for_each_cell(row, [&](int variable, int state) {
    row_states_[variable] = state;
    if (state >= 0) observed_.push_back(variable);
  });
  // A few findings in a large network should cost what their ancestors do, and no more.
  if (!ancestors_ && query_.structure.bayesian) ancestors_.emplace(query_.structure, request_);
  if (const auto excerpt = ancestors_ ? ancestors_->cut(observed_, row_states_) : nullptr) {
    TreeSearch search = query_.start(*excerpt);
    if (search.run_cost() < kCostPerVariable * static_cast<double>(request_.roles.size()))
      return plans_of(query_.finish(std::move(search)));
  }
  Request exact{request_.flags, std::vector(request_.roles.size(), Role::Free), row_states_,
                request_.targets};
  for (const int variable : observed_) exact.roles[variable] = Role::Fixed;
  return exact_plans(query_, exact, uses);
}

/// Returns the cost of a row. The first row that is not plainly impossible tells what planning for
/// each would cost.
double Batch::choose_shared_plans() {
  for (std::size_t row = 0; row < cases_.rows; ++row) {
    try {
      const auto exact = plans_for_row(row, 0);
      const double rival_cost = exact->cost + exact->planning_cost;
      if (cases_.rows > 1)
        shared_ = general_plans(query_, request_, static_cast<double>(cases_.rows), rival_cost);
      (shared_ ? shared_ : exact)->admit(query_, 0);
      return shared_ ? shared_->cost : rival_cost;
    } catch (const ImpossibleEvidence&) {
      query_.context.poll();
    }
  }
  return kCostPerTask;
}

void Batch::compile_for_packs(const Plan& plan) {
  constexpr double kMostPackedWork = 2e7;
  if (cases_.rows / Pack::kRows < 2 || plan.stats.multiply_adds > kMostPackedWork ||
      !can_compile(plan)) {
    return;
  }
  CompiledPlan packed = compile(plan, Pack::kRows, true, query_.context);
  const double entries =
      packed.schedule.arena_entries + 2 * static_cast<double>(packed.nodes.size());
  if (packed.all_listed && packed.cost <= shared_->cost &&
      query_.budget.allows(query_.context.threads() * entries * sizeof(Pack))) {
    packed_ = std::move(packed);
  }
}

void Batch::run() {
  log_evidence.resize(cases_.rows);
  if (cases_.rows == 0) return;
  double row_cost = choose_shared_plans();
  const Plan* plan = shared_ && shared_->is_one_plan() ? shared_->parts[0].plan.get() : nullptr;
  if (plan != nullptr) compile_for_packs(*plan);
  if (packed_) row_cost = packed_->cost;
  query_.admit(row_cost * static_cast<double>(cases_.rows));

  // Each task also sets up an array over all variables.
  const double task_cost =
      kCostPerTask + kCostPerVariable * static_cast<double>(request_.roles.size());
  const std::size_t rows_a_task =
      (1 + static_cast<std::size_t>(task_cost / row_cost / Pack::kRows)) *
      (packed_ ? Pack::kRows : 1);
  const std::size_t tasks = (cases_.rows + rows_a_task - 1) / rows_a_task;
  std::vector<Stats> costs(query_.context.threads());
  std::atomic<std::size_t> done = 0;
  const auto run_task = [&](std::size_t task, int worker) {
    const std::size_t first = task * rows_a_task;
    const std::size_t end = std::min(first + rows_a_task, cases_.rows);
    if (!packed_ || !run_packs(first, end, worker, costs[worker]))
      run_rows(first, end, worker, costs[worker]);
    query_.context.report("cases", static_cast<double>(done += end - first),
                          static_cast<double>(cases_.rows));
  };
  query_.context.report_only("cases");
  // Rows share the threads only while each thread can have a plan's worth of memory.
  if (packed_ || (plan != nullptr &&
                  query_.budget.allows(2.0 * query_.context.threads() * plan->stats.peak_bytes))) {
    query_.context.parallel_for(tasks, run_task);
  } else {
    for (std::size_t task = 0; task < tasks; ++task) run_task(task, 0);
  }
  for (const Stats& own : costs) add_stats(stats, own);
  stats.seconds = row_cost * static_cast<double>(cases_.rows) * kSecondsPerCost;
  stats.reused = query_.reused();
}

void Batch::run_rows(std::size_t first, std::size_t end, int worker, Stats& cost) {
  std::vector<int> states(request_.roles.size(), -1);
  for (std::size_t row = first; row < end; ++row) {
    for_each_cell(row, [&](int variable, int state) { states[variable] = state; });
    try {
      const auto plans = shared_ ? shared_ : plans_for_row(row, 1);
      log_evidence[row] = answer_row(row, *plans, {states.data()}, worker, cost).log();
    } catch (const ImpossibleEvidence&) {
      log_evidence[row] = kImpossible;
    }
    for_each_cell(row, [&](int variable, int /*state*/) { states[variable] = -1; });
  }
}

bool Batch::run_packs(std::size_t first, std::size_t end, int worker, Stats& cost) {
  const Plan& plan = *shared_->parts[0].plan;
  std::vector<int> states(request_.roles.size() * Pack::kRows, -1);
  const bool one_for_each_row = plan.problem->flags.answer == Answer::Marginals;
  std::vector<double> results(plan.results * (one_for_each_row ? Pack::kRows : 1));
  const Case given{states.data()};
  Runner<Pack> runner(plan, packed_ ? &*packed_ : nullptr, query_.context);
  for (std::size_t at = first; at < end; at += Pack::kRows) {
    PackOfRows pack{runner, given, at,
                    static_cast<int>(std::min<std::size_t>(Pack::kRows, end - at))};
    if (!cases_.row_starts.empty()) std::ranges::fill(states, -1);
    for (int row = 0; row < Pack::kRows; ++row) {  // A short pack repeats its last row.
      for_each_cell(at + std::min(row, pack.count - 1),
                    [&](int variable, int state) { states[variable * Pack::kRows + row] = state; });
    }
    if (!runner.collect(given, {})) return false;
    for (int row = 0; row < pack.count; ++row) {
      const Wide& total = pack.totals[row] = runner.total(row);
      log_evidence[at + row] = total.mantissa == 0 ? kImpossible : total.log();
    }
    if (!answer_pack(plan, pack, results)) return false;
  }
  end_packs(plan, results, first, end, worker);
  for (std::size_t row = first; row < end; ++row) add_stats(cost, plan.stats);
  return true;
}

}  // namespace tallynet::engine
