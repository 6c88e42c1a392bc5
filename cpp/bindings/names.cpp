#include "names.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/messages.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::bindings {
namespace {

std::string_view utf8(py::handle text) {
  py::ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw py::error_already_set();
  return {bytes, static_cast<std::size_t>(size)};
}

/// The state that spells this number the shortest way, or else the one whose name reads as it, such
/// as "0.50" for 0.5.
int state_of_number(const States& states, double number) {
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  const bool whole = number == std::trunc(number) && std::abs(number) < 1e15;
  const auto written = whole ? std::to_chars(text.data(), last, static_cast<std::int64_t>(number))
                             : std::to_chars(text.data(), last, number);
  const int spelled = std::isnan(number) ? -1 : states.find({text.data(), written.ptr});
  if (spelled >= 0) return spelled;
  int found = -1;
  for (int state = 0; !states.numbered() && state < states.size(); ++state) {
    const std::string name = states[state];
    const char* const end = name.data() + name.size();
    double value = 0;
    const auto [stop, fault] = std::from_chars(name.data() + (name[0] == '+' ? 1 : 0), end, value);
    if (fault != std::errc() || stop != end || value != number) continue;
    if (found >= 0) return -1;
    found = state;
  }
  return found;
}

}  // namespace

int variable_named(const Model& model, py::handle name) {
  if (PyUnicode_Check(name.ptr())) return model.index(utf8(name));
  if (PyIndex_Check(name.ptr())) return model.index(utf8(py::str(name)));
  throw EvidenceError("a variable's name must be a string, not " + std::string(py::repr(name)));
}

int find_state(const States& states, py::handle value) {
  if (PyUnicode_Check(value.ptr())) return states.find(utf8(value));
  // Without conversion this accepts exactly Python's and NumPy's Booleans.
  if (py::detail::make_caster<bool> flag; flag.load(value, false)) {
    return static_cast<bool>(flag) ? states.true_state() : states.false_state();
  }
  if (PySequence_Check(value.ptr()) != 0) return -1;
  py::detail::make_caster<double> number;
  if (!number.load(value, true)) return -1;
  // Past 1e15 a double no longer tells whole numbers apart.
  if (std::abs(static_cast<double>(number)) >= 1e15 && PyIndex_Check(value.ptr())) {
    return states.find(utf8(py::str(value)));
  }
  return state_of_number(states, static_cast<double>(number));
}

int state_named(const Variable& variable, py::handle value) {
  const int state = find_state(variable.states, value);
  if (state >= 0) return state;
  std::string message = unknown_state(utf8(py::str(value)), variable);
  if (value.is_none()) {
    message += "; leave an unobserved variable out";
  } else if (!PyUnicode_Check(value.ptr()) && PySequence_Check(value.ptr()) != 0) {
    message += "; give weights as Likelihood([...])";
  }
  throw EvidenceError(message);
}

}  // namespace tallynet::bindings
