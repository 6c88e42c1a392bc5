// The threads, progress reports and cancellation of one call.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>
#include <thread>

#include "tallynet/control.hpp"

namespace tallynet {

class Context {
 public:
  /// `control` must outlive the context. Refuses a negative thread count.
  explicit Context(const Control& control);

  [[nodiscard]] const Control& control() const { return control_; }
  [[nodiscard]] int threads() const;

  /// Throws if the call should stop. Costs a clock reading; any thread may call it, and long
  /// loops should every few milliseconds.
  void poll();

  /// Records how far the call has come, and polls. `stage` must be a literal.
  void report(const char* stage, double done, double total);

  /// From now on other stages only poll: they are small parts of this one.
  void report_only(const char* stage) { only_stage_ = stage; }

  /// Runs body(task, worker) for each task, with worker < threads(), and polls between tasks.
  /// Loops may be nested: threads that have run out of tasks help with the inner ones. A worker's
  /// number is its own only within one loop. Rethrows the first exception.
  void parallel_for(std::size_t tasks, const std::function<void(std::size_t, int)>& body);

 private:
  const Control& control_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_report_;
  std::string_view only_stage_;
  std::atomic<const char*> stage_ = "working";
  std::atomic<double> done_ = 0;
  std::atomic<double> total_ = 0;
};

}  // namespace tallynet
