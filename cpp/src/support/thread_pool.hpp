// The process's worker threads. Use them through Context::parallel_for.
#pragma once

#include <atomic>
#include <functional>

namespace tallynet {

/// Touches this thread's thread-local data, ours and the C++ runtime's. In a library loaded at run
/// time glibc allocates it at first use, and ends the process if memory has run out by then, as it
/// has when that use is the throwing of std::bad_alloc.
void claim_thread_storage();

/// A parallel loop, as the pool sees it.
struct Job {
  /// Takes tasks until none is left, as the worker with this number. It may not throw.
  std::function<void(int)> work;
  int workers = 1;  ///< The most that may join in, with the thread that runs the job.
  int threads = 1;  ///< Of the whole call, which keeps to the pool's first threads.
  const void* call = nullptr;
  const Job* outer = nullptr;  ///< The job from one of whose tasks this one was started.
  std::atomic<bool> failed = false;
};

/// The job that this thread is working on, or null.
const Job* current_job();

/// Whether a job that was started now might get any help.
bool help_is_likely();

/// Runs work(0) on this thread, while idle threads join in, and then waits for those. Meanwhile it
/// helps with any jobs that they start, and calls `while_waiting`, which may not throw.
void run_on_pool(const Job& job, const std::function<void()>& while_waiting);

}  // namespace tallynet
