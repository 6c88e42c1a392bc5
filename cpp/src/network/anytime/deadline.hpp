// A stretch of time that began when it was made.
#pragma once

#include <algorithm>
#include <chrono>

namespace tallynet::anytime {

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(std::max(seconds, kShortest)) {}

  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] double spent() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// Never 0, which as a time limit would mean none.
  [[nodiscard]] double left() const { return std::max(seconds_ - spent(), kShortest); }
  [[nodiscard]] double share_spent() const { return spent() / seconds_; }
  [[nodiscard]] bool passed() const { return spent() >= seconds_; }

 private:
  static constexpr double kShortest = 1e-6;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_;
};

}  // namespace tallynet::anytime
