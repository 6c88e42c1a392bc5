// Work between a chain's turns, which gets up to a share of the time. It falls due by the count of
// turns, at a rate that the mean pace sets. If the clock picked its moments, it would favour the
// states in which the work is slow.
#pragma once

#include "network/anytime/deadline.hpp"

namespace tallynet::anytime {

class SideWork {
 public:
  explicit SideWork(double share) : share_(share) {}

  /// Call it once a turn.
  void run_if_due(const Deadline& deadline, double seconds_per_turn, const auto& work) {
    due_ += seconds_ > 0 ? seconds_per_turn * share_ * runs_ / seconds_ : 1;
    if (due_ < 1) return;
    const double start = deadline.spent();
    work();
    seconds_ += deadline.spent() - start;
    ++runs_;
    due_ = 0;
  }

 private:
  double share_;
  double seconds_ = 0;
  double runs_ = 0;
  double due_ = 0;
};

}  // namespace tallynet::anytime
