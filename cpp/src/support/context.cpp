#include "support/context.hpp"

#include <algorithm>
#include <cfenv>
#include <exception>
#include <string>
#include <utility>

#include "support/machine.hpp"
#include "support/thread_pool.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

constexpr std::chrono::milliseconds kReportInterval{50};
constexpr int kMostThreads = 1024;

/// Unwinds the other threads once one has failed; the first exception is the one rethrown.
struct Stopped : std::exception {};

}  // namespace

Context::Context(const Control& control)
    : control_(control), next_report_(std::chrono::steady_clock::now() + kReportInterval) {
  claim_thread_storage();
  if (control.threads < 0 || control.threads > kMostThreads) {
    throw ModelError("threads must be from 1 to " + std::to_string(kMostThreads) + ", not " +
                     std::to_string(control.threads));
  }
}

int Context::threads() const { return control_.threads > 0 ? control_.threads : usable_cores(); }

void Context::poll() {
  for (const Job* job = current_job(); job != nullptr; job = job->outer) {
    if (job->call == this && job->failed) throw Stopped();
  }
  if (!control_.progress || std::this_thread::get_id() != caller_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_) return;
  next_report_ = now + kReportInterval;
  // The engine reads the underflow flag, which the host's code may set or clear.
  std::fenv_t flags;
  std::fegetenv(&flags);
  control_.progress(Progress{stage_.load(), done_.load(), total_.load()});
  std::fesetenv(&flags);
}

void Context::report(const char* stage, double done, double total) {
  if (!only_stage_.empty() && only_stage_ != stage) return poll();
  stage_.store(stage, std::memory_order_relaxed);
  done_.store(done, std::memory_order_relaxed);
  total_.store(total, std::memory_order_relaxed);
  poll();
}

void Context::parallel_for(std::size_t tasks, const std::function<void(std::size_t, int)>& body) {
  std::size_t first = 0;
  for (; first < tasks && (first + 1 == tasks || threads() == 1 || !help_is_likely()); ++first) {
    poll();
    body(first, 0);
  }
  if (first == tasks) return;

  Job job{.workers = static_cast<int>(std::min(tasks - first, static_cast<std::size_t>(threads()))),
          .threads = threads(),
          .call = this,
          .outer = current_job()};
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (!job.failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::atomic<std::size_t> next = first;
  job.work = [&, share = memory_share()](int worker) {
    const MemoryShare own = std::exchange(memory_share(), share);
    guarded([&] {
      for (std::size_t task = next++; task < tasks; task = next++) {
        poll();
        body(task, worker);
      }
    });
    memory_share() = own;
  };
  run_on_pool(job, [&] { guarded([&] { poll(); }); });
  if (failure) std::rethrow_exception(failure);
  poll();
}

}  // namespace tallynet
