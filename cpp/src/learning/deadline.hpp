// The time limit of a search for arcs.
#pragma once

#include <chrono>

#include "support/context.hpp"

namespace tallynet::learning {

class Deadline {
 public:
  Deadline(double seconds, Context& context) : seconds_(seconds), context_(context) {}

  /// Also polls, so that the caller can stop the search.
  [[nodiscard]] bool passed() const {
    context_.poll();
    return seconds_left() <= 0;
  }
  [[nodiscard]] double seconds_left() const {
    return seconds_ - std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double seconds_;
  Context& context_;
};

}  // namespace tallynet::learning
