// Models and potentials.
#include <algorithm>
#include <string>
#include <variant>

#include "bindings.hpp"
#include "names.hpp"
#include "network/model/scope.hpp"
#include "tallynet/intervals.hpp"
#include "tallynet/network.hpp"
#include "tallynet/notes.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
/// A name, and the names or the number of its states.
using Declared = std::pair<std::string, std::variant<int, std::vector<std::string>>>;

std::vector<Variable> declared_variables(const std::vector<Declared>& declarations) {
  std::vector<Variable> variables;
  variables.reserve(declarations.size());
  for (const auto& [name, states] : declarations) {
    variables.push_back(
        {name, std::visit([](const auto& given) { return States(given); }, states)});
  }
  return variables;
}

Declared to_declaration(const Variable& variable) {
  if (variable.states.numbered()) return {variable.name, variable.states.size()};
  return {variable.name, variable.states.names()};
}

/// A table over no variables has no axis.
py::array_t<double> to_table(std::vector<double> entries, const std::vector<py::ssize_t>& shape) {
  if (shape.empty()) return py::array_t<double>(shape, entries.data());
  return to_array(std::move(entries), shape);
}

/// The state in which each number falls, or -1.
py::array_t<std::int32_t> states_of_numbers(const Model& model, int variable,
                                            const InputArray<double>& numbers) {
  const StateIntervals intervals(model.variables().at(variable).states);
  std::vector<std::int32_t> states(numbers.size());
  std::transform(numbers.data(), numbers.data() + numbers.size(), states.begin(),
                 [&](double number) { return intervals.holding({number, number}); });
  return to_array(std::move(states));
}

void bind_names(py::module_& module) {
  py::class_<States>(module, "States")
      .def(py::init<std::vector<std::string>>(), "names"_a)
      .def(py::init<int>(), "count"_a)
      .def("__len__", &States::size)
      .def("names", &States::names)
      .def("find", &find_label, "label"_a);
  py::class_<Positions>(module, "Positions")
      .def(py::init(
               [](const InputArray<int>& variables) { return Positions{to_vector(variables)}; }),
           "variables"_a);
  py::class_<Notes>(module, "Notes")
      .def(py::init<std::string, std::string, decltype(Notes::position),
                    decltype(Notes::properties)>(),
           "label"_a, "comment"_a, "position"_a, "properties"_a)
      .def_readonly("label", &Notes::label)
      .def_readonly("comment", &Notes::comment)
      .def_readonly("position", &Notes::position)
      .def_readonly("properties", &Notes::properties);
}

void bind_potential(py::module_& module) {
  py::class_<Potential>(module, "Potential")
      .def(py::init([](const std::vector<Declared>& variables, const InputArray<double>& values) {
             return Potential(declared_variables(variables), to_vector(values));
           }),
           "variables"_a, "values"_a)
      .def("declarations",
           [](const Potential& self) {
             std::vector<Declared> all(self.variables().size());
             std::ranges::transform(self.variables(), all.begin(), to_declaration);
             return all;
           })
      .def("values",
           [](const Potential& self) {
             std::vector<py::ssize_t> shape;
             for (const Variable& variable : self.variables())
               shape.push_back(variable.states.size());
             return to_table(self.values(), shape);
           })
      .def("axis", &Potential::axis, "name"_a)
      .def("times", &Potential::operator*, "other"_a, py::call_guard<ReleasedGil>())
      .def("sum_out", &Potential::sum_out, "names"_a, py::call_guard<ReleasedGil>())
      .def("observe", &Potential::observe, "name"_a, "state"_a)
      .def("weigh", &Potential::weigh, "name"_a, "likelihood"_a)
      .def("normalised", &Potential::normalised);
}

void bind_structure(py::module_& module) {
  py::class_<Model>(module, "Model")
      .def(py::init([](const std::vector<Potential>& potentials) -> Model {
             return MarkovNetwork(potentials);
           }),
           "potentials"_a)
      .def_static(
          "of_variables",
          [](const std::vector<Declared>& variables) -> Model {
            return MarkovNetwork(declared_variables(variables), {});
          },
          "variables"_a)
      .def_property_readonly("is_bayesian", &Model::is_bayesian)
      .def("__len__", [](const Model& self) { return self.variables().size(); })

      .def("factor_count", [](const Model& self) { return self.factors().size(); })
      .def("names",
           [](const Model& self) {
             std::vector<std::string_view> names;
             names.reserve(self.variables().size());
             for (const Variable& variable : self.variables()) names.push_back(variable.name);
             return names;
           })
      .def("find", &Model::find, "name"_a)
      .def("index", &variable_named, "name"_a)
      .def(
          "name", [](const Model& self, int i) { return self.variables().at(i).name; },
          "variable"_a)
      .def(
          "size", [](const Model& self, int i) { return self.variables().at(i).states.size(); },
          "variable"_a)
      .def(
          "states", [](const Model& self, int i) { return self.variables().at(i).states.names(); },
          "variable"_a)
      .def(
          "state_name",
          [](const Model& self, int i, int state) {
            const States& states = self.variables().at(i).states;
            if (state < 0 || state >= states.size()) throw py::index_error();
            return states[state];
          },
          "variable"_a, "state"_a)
      .def(
          "declaration",
          [](const Model& self, int i) { return to_declaration(self.variables().at(i)); },
          "variable"_a)
      .def(
          "find_state",
          [](const Model& self, int i, const py::object& value) {
            return find_state(self.variables().at(i).states, value);
          },
          "variable"_a, "value"_a)
      .def(
          "state",
          [](const Model& self, int i, const py::object& value) {
            return state_named(self.variables().at(i), value);
          },
          "variable"_a, "value"_a)
      .def(
          "states_of", [](const Model& self, int i) { return self.variables().at(i).states; },
          "variable"_a)
      .def("states_of_numbers", &states_of_numbers, "variable"_a, "numbers"_a)
      .def(
          "finding",
          [](const Model& self, int i, const py::object& value) {
            Finding found = to_finding(self, py::str(self.variables().at(i).name), value);
            return std::pair(found.state, std::move(found.likelihood));
          },
          "variable"_a, "value"_a)
      .def("notes", &Model::notes, "name"_a, py::return_value_policy::copy)
      .def("set_notes", &Model::set_notes, "name"_a, "notes"_a)
      .def("utilities",
           [](const Model& self) {
             std::vector<std::pair<std::string, std::vector<int>>> parents;
             parents.reserve(self.utilities().size());
             for (const UtilityTable& each : self.utilities()) {
               parents.emplace_back(each.name, each.parents);
             }
             return parents;
           })
      .def(
          "scope", [](const Model& self, int i) { return self.factors().at(i).scope; }, "factor"_a)
      .def(
          "parents",
          [](const Model& self, int i) {
            std::vector<std::string_view> names;
            for (const int member : self.factors().at(i).scope) {
              if (member != i) names.push_back(self.variables()[member].name);
            }
            return names;
          },
          "variable"_a)
      .def(
          "gate_kind",
          [](const Model& self, int i) {
            const auto& gate = self.factors().at(i).gate;
            return gate ? std::optional(gate->kind) : std::nullopt;
          },
          "factor"_a)
      .def(
          "table",
          [](const Model& self, int i) {
            const auto shape = sizes_of<py::ssize_t>(self.factors().at(i).scope, self.variables());
            const auto table = [snapshot = self, i] { return snapshot.table(i); };
            return to_table(self.factors()[i].gate ? without_gil(table) : table(), shape);
          },
          "factor"_a);
}

}  // namespace

void bind_model(py::module_& module) {
  py::enum_<GateKind>(module, "GateKind")
      .value("Custom", GateKind::Custom)
      .value("Count", GateKind::Count)
      .value("Exactly", GateKind::Exactly)
      .value("AtLeast", GateKind::AtLeast)
      .value("And", GateKind::And)
      .value("Or", GateKind::Or)
      .value("Not", GateKind::Not)
      .value("NoisyOr", GateKind::NoisyOr)
      .value("NoisyAnd", GateKind::NoisyAnd)
      .value("NoisyMax", GateKind::NoisyMax)
      .value("NoisyMin", GateKind::NoisyMin)
      .value("Sum", GateKind::Sum)
      .value("Decision", GateKind::Decision);
  bind_names(module);
  bind_potential(module);
  bind_structure(module);
}

}  // namespace tallynet::bindings
