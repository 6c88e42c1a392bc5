// The loops over every cell or header of a table of cases, which would be slow in Python.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "bindings.hpp"
#include "network/model/messages.hpp"
#include "support/random.hpp"

namespace tallynet::bindings {
namespace {

/// Remembers a value for some recent objects. Most labels and cells of a table are the very objects
/// seen a moment ago, which saves looking them up in a dict.
template <class Value>
class Recent {
 public:
  template <class Find>
  Value value_of(py::handle object, const Find& find) {
    const auto address = reinterpret_cast<std::uintptr_t>(object.ptr());
    auto& [seen, value] = slots_[scramble(address) % slots_.size()];
    if (!seen.is(object)) {
      seen = py::reinterpret_borrow<py::object>(object);
      value = find();
    }
    return value;
  }

 private:
  std::array<std::pair<py::object, Value>, 256> slots_{};
};

/// Numbers the distinct cells of a column. None and NaN get -1, and True differs from 1.
std::pair<py::array_t<std::int32_t>, py::list> distinct_cells(const py::list& cells) {
  py::list distinct;
  const py::dict numbers;
  numbers[py::none()] = -1;
  const py::dict flags;
  Recent<std::int32_t> recent;
  std::vector<std::int32_t> codes(cells.size(), -1);
  for (std::size_t row = 0; row < codes.size() && row < cells.size(); ++row) {
    PyObject* const cell = PyList_GET_ITEM(cells.ptr(), row);
    if (PyFloat_Check(cell) && std::isnan(PyFloat_AS_DOUBLE(cell))) continue;
    codes[row] = recent.value_of(cell, [&] {
      const py::dict& known = PyBool_Check(cell) ? flags : numbers;
      if (PyObject* const number = PyDict_GetItemWithError(known.ptr(), cell)) {
        return static_cast<std::int32_t>(PyLong_AsLong(number));
      }
      if (PyErr_Occurred() != nullptr) throw py::error_already_set();
      const auto code = static_cast<std::int32_t>(distinct.size());
      known[py::handle(cell)] = code;
      distinct.append(py::handle(cell));
      return code;
    });
  }
  return {to_array(std::move(codes)), distinct};
}

std::vector<int> nearest_names(const std::vector<std::pair<std::string, int>>& wanted,
                               const std::vector<std::string>& candidates) {
  std::vector<int> found;
  found.reserve(wanted.size());
  for (const auto& [name, most_edits] : wanted) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    found.push_back(nearest_name(name, most_edits, static_cast<int>(candidates.size()),
                                 [&](int i) { return candidates[i]; }));
  }
  return found;
}

}  // namespace

void bind_cases(py::module_& module) {
  module.def("distinct_cells", &distinct_cells, py::arg("cells"));
  module.def("nearest_names", &nearest_names, py::arg("wanted"), py::arg("candidates"),
             "For each (name, most edits), the position of the nearest candidate, or -1.");
}

}  // namespace tallynet::bindings
