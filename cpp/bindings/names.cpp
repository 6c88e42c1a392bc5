#include "names.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/evidence.hpp"
#include "tallynet/intervals.hpp"

namespace tallynet::bindings {
namespace {

/// Past this a double no longer tells whole numbers apart.
constexpr double kMostExactWhole = 1e15;

std::string_view utf8(py::handle text) {
  py::ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw py::error_already_set();
  return {bytes, static_cast<std::size_t>(size)};
}

/// A pandas Interval, or text with brackets. Text that spells one number is only a name.
std::optional<Interval> to_interval(py::handle value) {
  if (!PyUnicode_Check(value.ptr()) && !py::hasattr(value, "closed_left")) return std::nullopt;
  const py::str text(value);
  const bool has_ends = utf8(text).find_first_of(",;") != std::string_view::npos;
  return has_ends ? parse_interval(utf8(text)) : std::nullopt;
}

/// A variable with no state named true or false takes True as the state in which it is on.
int state_of_flag(const States& states, bool flag) {
  const int named = flag ? states.true_state() : states.false_state();
  const int on = states.declared_on();
  if (named >= 0 || on < 0 || on == states.false_state() || states.true_state() >= 0) return named;
  if (flag) return on;
  return states.size() == 2 ? 1 - on : -1;
}

/// NumPy's float32 0.1 stands for 0.1, as in a column, not for the 0.10000000149 that it widens to.
double as_printed(py::handle value, double widened) {
  const bool is_narrow = !PyFloat_Check(value.ptr()) && !PyIndex_Check(value.ptr()) &&
                         py::isinstance(value, py::module_::import("numpy").attr("floating"));
  return is_narrow ? static_cast<double>(py::float_(py::str(value))) : widened;
}

int match(const States& states, py::handle value, bool may_hold) {
  const auto by_value = [&](const Interval& numbers) {
    if (states.numbered()) return -1;
    const StateIntervals intervals(states);
    return may_hold ? intervals.holding(numbers) : intervals.equal_to(numbers);
  };
  const bool is_text = PyUnicode_Check(value.ptr());
  if (!is_text) {
    // Without conversion this accepts exactly Python's and NumPy's Booleans.
    if (py::detail::make_caster<bool> flag; flag.load(value, false)) {
      return state_of_flag(states, static_cast<bool>(flag));
    }
    if (value.is_none() || PySequence_Check(value.ptr()) != 0) return -1;
    if (py::detail::make_caster<double> caster; caster.load(value, true)) {
      const double number = as_printed(value, static_cast<double>(caster));
      if (std::isnan(number)) return -1;
      const bool exact = std::abs(number) < kMostExactWhole;
      int state = -1;
      if (exact && number == std::trunc(number)) {
        state = states.find(std::to_string(static_cast<std::int64_t>(number)));
      }
      if (state < 0) state = states.find(utf8(py::str(value)));
      return state < 0 && (exact || !PyIndex_Check(value.ptr())) ? by_value({number, number})
                                                                 : state;
    }
  }
  // States are named by `str` of what the user gave, so a date or an enum's member finds its own.
  if (const int state = states.find(utf8(py::str(value))); state >= 0) return state;
  const std::optional<Interval> interval = to_interval(value);
  return interval ? by_value(*interval) : -1;
}

/// The states that one state's name, a number or an interval stands for.
std::vector<int> states_of(const Variable& variable, py::handle value) {
  if (const int state = find_state(variable.states, value); state >= 0) return {state};
  if (const auto interval = to_interval(value)) return states_in(variable, *interval);
  return {state_named(variable, value)};
}

/// Refuses an array that a cast would change, such as one of fractions or of Booleans.
InputArray<std::int32_t> to_positions(const py::array& given) {
  InputArray<std::int32_t> positions(given);
  if (!positions.is(given) && (given.dtype().kind() == 'b' ||
                               !positions.attr("__eq__")(given).attr("all")().cast<bool>())) {
    throw EvidenceError("evidence in arrays must hold whole positions of variables and states");
  }
  return positions;
}

}  // namespace

int variable_named(const Model& model, py::handle name) {
  if (PyUnicode_Check(name.ptr())) return model.index(utf8(name));
  if (PyIndex_Check(name.ptr())) return model.index(utf8(py::str(name)));
  throw EvidenceError("a variable's name must be a string, not " + std::string(py::repr(name)));
}

std::vector<int> to_variables(const Model& model, py::handle given) {
  if (py::isinstance<Positions>(given)) return given.cast<const Positions&>().variables;
  if (py::isinstance<py::str>(given) || !py::isinstance<py::iterable>(given)) {
    return {variable_named(model, given)};
  }
  std::vector<int> variables;
  for (const py::handle name : given) variables.push_back(variable_named(model, name));
  // A set has no order, so it takes the declared one.
  if (PyAnySet_Check(given.ptr())) std::ranges::sort(variables);
  return variables;
}

int find_label(const States& states, py::handle label) { return match(states, label, false); }

int find_state(const States& states, py::handle value) { return match(states, value, true); }

int state_named(const Variable& variable, py::handle value) {
  const int state = find_state(variable.states, value);
  if (state >= 0) return state;
  std::string message = unknown_state(utf8(py::str(value)), variable);
  if (value.is_none() ||
      (PyFloat_Check(value.ptr()) && std::isnan(PyFloat_AS_DOUBLE(value.ptr())))) {
    message += "; leave an unobserved variable out";
  } else if (py::isinstance<py::dict>(value) ||
             (!PyUnicode_Check(value.ptr()) && PySequence_Check(value.ptr()) != 0)) {
    message += "; give weights as Likelihood([...]), and a choice of states as a set";
  }
  throw EvidenceError(message);
}

Finding to_finding(const Model& model, py::handle name, py::handle value) {
  const int index = variable_named(model, name);
  const Variable& variable = model.variables()[index];
  if (PyAnySet_Check(value.ptr()) || PyRange_Check(value.ptr())) {
    std::vector<int> states;
    for (const py::handle member : value) {
      for (const int state : states_of(variable, member)) states.push_back(state);
    }
    return in_states(model, index, states);
  }
  if (!PyUnicode_Check(value.ptr()) && !PyLong_Check(value.ptr()) &&
      py::hasattr(value, "_weights_for")) {
    const py::object weights = value.attr("_weights_for")(variable.name, States(variable.states));
    return {index, -1, weights.cast<std::vector<double>>()};
  }
  if (const int state = find_state(variable.states, value); state >= 0) return {index, state, {}};
  return in_states(model, index, states_of(variable, value));
}

Evidence to_evidence(const Model& model, py::handle given) {
  Evidence evidence;
  if (given.is_none()) return evidence;
  if (py::isinstance<py::dict>(given) || py::hasattr(given, "keys")) {
    const py::dict findings(py::reinterpret_borrow<py::object>(given));
    if (!findings.is(given) && findings.size() < py::len(py::list(given.attr("keys")()))) {
      throw EvidenceError("a variable is named twice");
    }
    evidence.reserve(findings.size());
    for (const auto& [name, value] : findings) evidence.push_back(to_finding(model, name, value));
    return evidence;
  }
  if (py::isinstance<py::tuple>(given) && py::len(given) == 2) {
    const auto pair = py::reinterpret_borrow<py::tuple>(given);
    if (py::isinstance<py::array>(pair[0]) && py::isinstance<py::array>(pair[1])) {
      const auto variables = to_positions(pair[0]);
      const auto states = to_positions(pair[1]);
      if (variables.size() != states.size()) throw EvidenceError("each variable needs one state");
      evidence.resize(variables.size());
      for (std::size_t i = 0; i < evidence.size(); ++i) {
        evidence[i] = {variables.data()[i], states.data()[i], {}};
      }
      return evidence;
    }
  }
  throw EvidenceError("evidence must be a mapping from variables to their states");
}

}  // namespace tallynet::bindings
