// A query's budget on its way in, and its cost on its way out.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>

#include "bindings.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::bindings {

/// The `memory=` of any call; 0 for None.
inline std::size_t to_budget(py::handle memory) {
  if (memory.is_none()) return 0;
  const double bytes = PyFloat_AsDouble(memory.ptr());  // -1 for what is no number.
  if (!(bytes >= 1)) {
    PyErr_Clear();
    throw ModelError("memory must be a positive number of bytes, such as 2e9, not " +
                     std::string(py::repr(memory)));
  }
  return static_cast<std::size_t>(std::min(bytes, 0x1p62));
}

using Figures = std::tuple<double, double, double, double, double>;

inline Figures figures(const Stats& stats) {
  return {stats.multiply_adds, stats.peak_bytes, stats.input_entries, stats.largest_table,
          stats.slices};
}

}  // namespace tallynet::bindings
