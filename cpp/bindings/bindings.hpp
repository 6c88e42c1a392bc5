// What the binding files share. Each area has one file, which converts, releases the GIL and calls
// the core.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tallynet/control.hpp"

namespace tallynet::bindings {

namespace py = pybind11;

template <class T>
using InputArray = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// The `threads=` of any call. Python's value is checked as it crosses; 0 stands for None.
struct Threads {
  int most = 0;
};

/// Throws ModelError for anything but None and a whole number of 1 or more.
Threads to_threads(py::handle given);

/// A control that obeys Ctrl-C and calls progress(stage, done, total) unless it is None.
/// It borrows `progress`, so it is safe to copy and destroy without the GIL.
Control make_control(Threads threads, py::handle progress);

/// Use these two in place of pybind11's guards, which abort the process if the interpreter exits
/// while a daemon thread is in the core.
struct ReleasedGil {
  ReleasedGil();
  ~ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
};

/// Takes the GIL back for a callback, on the thread that released it.
class HeldGil {
 public:
  HeldGil();
  ~HeldGil();
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

  /// function(*arguments), likewise safe while the interpreter exits.
  py::object call(py::handle function, const py::tuple& arguments) const;

 private:
  bool was_released_;
};

template <class Function>
auto without_gil(const Function& function) {
  const ReleasedGil released;
  return function();
}

/// Hands a vector to NumPy without copying. The default shape is flat.
template <class T, class Allocator>
py::array_t<T> to_array(std::vector<T, Allocator> values, std::vector<py::ssize_t> shape = {}) {
  using Vector = std::vector<T, Allocator>;
  if (shape.empty()) shape = {static_cast<py::ssize_t>(values.size())};
  auto owned = std::make_unique<Vector>(std::move(values));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Vector*>(held); });
  return py::array_t<T>(std::move(shape), owned.release()->data(), owner);
}

template <class T>
std::vector<T> to_vector(const InputArray<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// The array must outlive the result.
template <class T>
std::span<const T> to_span(const InputArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

void bind_model(py::module_& module);
void bind_network(py::module_& module);
void bind_cases(py::module_& module);
void bind_bulk(py::module_& module);
void bind_inference(py::module_& module);
void bind_learning(py::module_& module);
void bind_anytime(py::module_& module);
void bind_reliability(py::module_& module);
void bind_modelling(py::module_& module);
void bind_formats(py::module_& module);
void bind_rank_one(py::module_& module);
void bind_tables(py::module_& module);
void bind_tensor(py::module_& module);
void bind_poisson(py::module_& module);
void bind_boolean(py::module_& module);

}  // namespace tallynet::bindings

template <>
struct pybind11::detail::type_caster<tallynet::bindings::Threads> {
  PYBIND11_TYPE_CASTER(tallynet::bindings::Threads, const_name("int | None"));

  bool load(handle given, bool /*convert*/) {
    value = tallynet::bindings::to_threads(given);
    return true;
  }
};
