// The rule for a tensor's values, shared by everything that reads them.
#pragma once

#include "tallynet/tensor.hpp"

namespace tallynet {

inline bool is_count(double value) {
  return value == 0 ||
         (value >= SparseTensor::kSmallestValue && value <= SparseTensor::kLargestValue);
}

inline constexpr const char* kCountRule =
    "a count must be finite and not negative (0, or from 1e-50 to 1e50)";

}  // namespace tallynet
