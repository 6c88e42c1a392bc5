// Many threads on one network, and many threads in one call.
#include <doctest/doctest.h>

#include <algorithm>
#include <exception>
#include <future>
#include <numeric>
#include <string>
#include <thread>

#include "networks.hpp"
#include "oracle.hpp"
#include "support/context.hpp"
#include "support/random.hpp"

using namespace tallynet;
using namespace tallynet::testing;

TEST_SUITE_BEGIN("threads");

namespace {

struct Stop : std::exception {};

/// Runs job(0), job(1), ... at once.
template <class Job>
auto at_once(int threads, const Job& job) {
  std::vector<std::future<decltype(job(0))>> futures(threads);
  for (int at = 0; at < threads; ++at) futures[at] = std::async(std::launch::async, job, at);
  std::vector<decltype(job(0))> results(threads);
  std::ranges::transform(futures, results.begin(), [](auto& future) { return future.get(); });
  return results;
}

/// The numbers from every kind of query, under evidence that changes.
std::vector<double> ask_everything(const Model& model, Evidence evidence, int rounds) {
  std::vector<double> numbers;
  for (int round = 0; round < rounds; ++round) {
    evidence[round % evidence.size()].state = round % 3;
    const Posterior posterior = infer(model, evidence);
    numbers.insert(numbers.end(), posterior.probabilities.begin(), posterior.probabilities.end());
    if (round % 8 != 0) continue;
    const std::vector<std::int32_t> states{0, 1, -1};
    numbers.insert(numbers.end(),
                   {joint(model, {0, 1}, evidence).probabilities[1],
                    mpe(model, evidence).log_probability, gradient(model, evidence).value,
                    infer(model, evidence, {.method = Method::Moral}).log_evidence,
                    infer_batch(model, {{model.index("v9")}, 3, states}).log_evidence[1],
                    static_cast<double>(sample(model, 5, 0, evidence).size())});
  }
  return numbers;
}

}  // namespace

TEST_CASE("threads query one network at once") {
  const Problem alone = noisy_counts(9, 4, 5);
  const std::vector<double> expected = ask_everything(alone.model, alone.evidence, 40);
  const Problem shared = noisy_counts(9, 4, 5);
  const auto ask = [&](int) { return ask_everything(shared.model, shared.evidence, 40); };
  for (const auto& numbers : at_once(4, ask)) CHECK(gap(numbers, expected) < 1e-11);
}

TEST_CASE("copies of a network grow while it is queried") {
  const Problem problem = noisy_counts(9, 4, 5);
  const double before = infer(problem.model, problem.evidence).log_evidence;
  const auto grow_and_ask = [&](int thread) {
    Network copy(problem.model);
    if (thread % 2 == 0) copy.add("extra", Or{{"v0", "v1"}});
    return infer(copy, problem.evidence).log_evidence;
  };
  CHECK(gap(at_once(4, grow_and_ask), std::vector<double>(4, before)) < 1e-11);
}

TEST_CASE("large queries compete for the pool") {
  const Model model = grid(5, 12);
  const auto ask = [&](int thread) {
    QueryOptions options;
    options.threads = 3 - thread;
    return infer(model, {}, options);
  };
  const std::vector<Posterior> answers = at_once(3, ask);
  for (const Posterior& answer : answers) CHECK(gap(answer, answers.back()) < 1e-11);
}

TEST_CASE("nested loops run each task once, and a failure stops only its own loop") {
  constexpr std::size_t kOuter = 3;
  constexpr std::size_t kInner = 200;
  const Control control{4};
  Context context(control);
  for (int round = 0; round < 20; ++round) {
    std::vector<int> runs(kOuter * kInner);
    bool caught = false;
    context.parallel_for(kOuter, [&](std::size_t outer, int /*worker*/) {
      try {
        if (outer == 1) context.parallel_for(kInner, [](std::size_t, int) { throw Stop(); });
      } catch (const Stop&) {
        caught = true;
      }
      std::vector<std::size_t> by_worker(control.threads);
      context.parallel_for(kInner, [&](std::size_t inner, int worker) {
        ++runs[outer * kInner + inner];
        ++by_worker.at(worker);
        std::this_thread::yield();
      });
      if (std::reduce(by_worker.begin(), by_worker.end()) != kInner) throw Stop();
    });
    CHECK(caught);
    CHECK(runs == std::vector(runs.size(), 1));
  }
}

TEST_CASE("a failure stops the loops inside the other tasks") {
  const Control control{3};
  Context context(control);
  const auto fail_or_wait = [&](std::size_t task, int /*worker*/) {
    if (task == 0) throw Stop();
    context.parallel_for(2, [&](std::size_t, int) {
      for (;;) context.poll();
    });
  };
  CHECK_THROWS_AS(context.parallel_for(3, fail_or_wait), Stop);
}

TEST_CASE("groups of targets are planned and run side by side, to the same plans") {
  Random random(3);
  Network network;
  const auto root = [](std::uint32_t number) { return "root" + std::to_string(number); };
  for (int v = 0; v < 40; ++v) network.add(root(v), Bernoulli{random.uniform()});
  for (int v = 0; v < 400; ++v) {
    std::vector<std::string> parents(8);
    for (std::uint32_t i = 0; i < 8; ++i) parents[i] = root(5 * i + random.below(5));
    network.add("count" + std::to_string(v), AtLeast{3, parents, 0.9, 0.9});
  }
  const auto ask = [&](int threads) {
    QueryOptions options;
    options.threads = threads;
    return prepare(network, {}, options).infer({});
  };
  const Posterior alone = ask(1);
  const Posterior shared = ask(3);
  CHECK(shared.stats.multiply_adds == alone.stats.multiply_adds);
  CHECK(gap(shared, alone) < 1e-12);
}

TEST_CASE("the thread count changes no factorisation") {
  const SparseTensor counts = cubes(4, 24);
  const PoissonOptions brief{.rank = 4, .starts = 2, .max_iterations = 4};
  CHECK(cp_apr(counts, brief, {3}).model.factors == cp_apr(counts, brief, {1}).model.factors);
  const SparseTensor ones = cubes(4, 5);
  CHECK(boolean_cp(ones, {}, {3}).model.factors == boolean_cp(ones, {}, {1}).model.factors);
  CHECK(boolean_tucker(ones, {}, {3}).model.core == boolean_tucker(ones, {}, {1}).model.core);
}

TEST_CASE("throwing from the progress callback stops a call") {
  const Control control{3, [caller = std::this_thread::get_id()](const Progress&) {
                          CHECK((std::this_thread::get_id() == caller));
                          throw Stop();
                        }};
  const Model model = grid(7, 12);
  CHECK_THROWS_AS(infer(model, {}, {control, {}, 1 << 26}), Stop);
  CHECK_THROWS_AS(cp_apr(cubes(4, 10), {.starts = 100'000}, control), Stop);
  CHECK_THROWS_AS(boolean_cp(cubes(4, 5), {.search = {.starts = 100'000}}, control), Stop);
}
