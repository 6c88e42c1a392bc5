// Notices arithmetic that left a double's range, without disturbing the host.
#pragma once

#include <cfenv>

namespace tallynet::engine {

/// Clears this thread's floating-point flags and traps, and puts them back when it ends.
class RangeWatch {
 public:
  RangeWatch() { std::feholdexcept(&saved_); }
  ~RangeWatch() { std::fesetenv(&saved_); }
  RangeWatch(const RangeWatch&) = delete;
  RangeWatch& operator=(const RangeWatch&) = delete;

  [[nodiscard]] static bool tripped() { return std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0; }

 private:
  std::fenv_t saved_{};
};

}  // namespace tallynet::engine
