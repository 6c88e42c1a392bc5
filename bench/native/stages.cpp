#include "stages.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "network/query/marginals.hpp"
#include "network/reduce/reduce.hpp"
#include "report.hpp"

namespace tallynet::bench {
namespace {

void expect_near(const Workload& workload, const char* what, double found, double expected) {
  if (near(found, expected)) return;
  throw std::runtime_error(workload.name + ": " + what + " is " + std::to_string(found) + ", not " +
                           std::to_string(expected));
}

/// A posterior comes from the backward pass. Observing it gives the same number from the forward
/// pass of another plan, as P(state, evidence) / P(evidence).
void check(const Workload& workload, const engine::Plan& plan, const engine::Outcome& outcome,
           const engine::Case& given) {
  const double log_evidence = outcome.total.log();
  if (workload.log_evidence)
    expect_near(workload, "log P(evidence)", log_evidence, *workload.log_evidence);
  const auto target =
      std::ranges::find_if(plan.readout_of_target, [](int readout) { return readout >= 0; });
  if (target == plan.readout_of_target.end()) return;
  const auto variable = static_cast<int>(target - plan.readout_of_target.begin());
  std::vector<double> marginal(workload.model.variables()[variable].states.size());
  engine::write_marginal(plan, variable, outcome.results.data(), given, {}, marginal.data());
  const auto likeliest = static_cast<int>(std::ranges::max_element(marginal) - marginal.begin());
  Evidence more = workload.evidence;
  more.push_back({variable, likeliest});
  QueryOptions options;
  options.targets.emplace();
  expect_near(workload, "a posterior", marginal[likeliest],
              std::exp(infer(workload.model, more, options).log_evidence - log_evidence));
}

}  // namespace

void print_stage_header() {
  std::printf("%-38s %9s %9s %9s %9s %9s %8s %8s %8s\n", "all marginals (times in ms)", "reduce",
              "plan", "run", "mult-adds", "peak MiB", "G/s", "of Eigen", "threads");
}

void time_stages(const Workload& workload, int threads, double budget, double peak_rate) {
  QueryOptions one;
  one.threads = 1;
  QueryOptions many;
  many.threads = threads;
  engine::Query query(workload.model, one);
  engine::Query threaded(workload.model, many);
  const engine::Request request =
      query.request(engine::Goal::Marginals, workload.evidence, query.targets());
  const engine::CaseOfEvidence given(query.structure.variable_count(), workload.evidence);

  engine::Problem problem;
  engine::PlanSet::Part part;
  engine::Outcome outcome;
  const double reducing = best_time(budget / 4, [&] {
    problem = engine::reduce(query.structure, request, query.budget, query.context);
  });
  const double planning = best_time(budget, [&] {
    part.plan = std::make_shared<const engine::Plan>(
        query.finish(engine::start_search(problem, engine::kHopelessSize, query.context)));
  });
  const engine::Plan& plan = *part.plan;
  const double running = best_time(3 * budget, [&] { outcome = query.run(part, given.view()); });
  query.require_possible(plan, outcome, given.view());
  check(workload, plan, outcome, given.view());
  const double alone = outcome.total.log();
  const double shared = best_time(3 * budget, [&] { outcome = threaded.run(part, given.view()); });
  expect_near(workload, "log P(evidence) on all threads", outcome.total.log(), alone);

  const double rate = plan.stats.multiply_adds / running;
  std::printf("%-38s %9.3f %9.3f %9.3f %9.2e %9.1f %8.2f %7.1f%% %7.2fx\n", workload.name.c_str(),
              1e3 * reducing, 1e3 * planning, 1e3 * running, plan.stats.multiply_adds,
              plan.stats.peak_bytes / (1 << 20), rate / 1e9, 100 * rate / peak_rate,
              running / shared);
}

}  // namespace tallynet::bench
