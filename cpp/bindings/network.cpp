// Growing and changing a Bayesian network.
#include "tallynet/network.hpp"

#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "bindings.hpp"
#include "names.hpp"
#include "network/model/lower.hpp"
#include "nodes.hpp"
#include "tallynet/compress.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

/// The name of the state with this label. The core refuses a name that it does not know.
std::string state_name(const States* states, const py::object& label) {
  if (label.is_none()) return {};
  const int state = states == nullptr ? -1 : find_label(*states, label);
  return state < 0 ? std::string(py::str(label)) : std::string((*states)[state]);
}

/// Takes the numbers out of `kind`, which Python made for this one call.
Declaration to_declaration(Kind& kind, const std::optional<States>& states, std::string on) {
  return {std::move(kind.node), states, std::move(on)};
}

/// Adds or replaces a table that is a plain array, in one call since most nodes are that. If the
/// array's shape does not fit, it returns false and leaves Python to say why.
bool put_table(Network& net, std::string name, const InputArray<double>& values, Names parents,
               std::optional<Names> state_names, const py::object& on, bool replaces) {
  const py::ssize_t axes = values.ndim() - 1;
  bool has_parent_axes = std::cmp_equal(axes, parents.size());
  double rows = 1;
  for (py::ssize_t axis = 0; const std::string& parent : parents) {
    const int variable = net.find(parent);
    if (variable < 0) return false;
    const int size = net.variables()[variable].states.size();
    has_parent_axes = has_parent_axes && values.shape(axis++) == size;
    rows *= size;
  }
  const bool is_matrix = axes == 1 && static_cast<double>(values.shape(0)) == rows;
  if (values.size() == 0 || !(has_parent_axes || is_matrix)) return false;

  std::optional<States> named;
  if (state_names) named.emplace(std::move(*state_names));
  const int old = replaces ? net.find(name) : -1;
  const States* states = old < 0 ? nullptr : &net.variables()[old].states;
  if (named) states = &*named;
  if (states != nullptr && states->size() != values.shape(axes)) return false;
  Declaration table{Table{to_vector(values), std::move(parents)}, named, state_name(states, on)};
  if (replaces) {
    net.replace(name, std::move(table));
  } else {
    net.add(std::move(name), std::move(table));
  }
  return true;
}

std::tuple<Network, std::vector<int>, Numbers, double> compress_network(
    const Network& net, double tolerance, Threads threads, const py::object& progress) {
  const Control control = make_control(threads, progress);
  Compression found =
      without_gil([&, snapshot = net] { return compress(snapshot, tolerance, control); });
  return {found.network, found.variables, found.errors, found.probability_error};
}

}  // namespace

void bind_network(py::module_& module) {
  bind_kinds(module);
  module.def(
      "state_name",
      [](const std::optional<States>& states, const py::object& label) {
        return state_name(states ? &*states : nullptr, label);
      },
      "states"_a, "label"_a);
  py::class_<Network, Model>(module, "Network")
      .def(py::init<>())
      .def(py::init<Model>(), "model"_a)
      .def("put_table", &put_table, "name"_a, "values"_a, "parents"_a, "states"_a, "on"_a,
           "replaces"_a)
      .def(
          "parent_states",
          [](const Network& self, std::string name, const std::string& parent) {
            return NodeDraft(self, std::move(name), std::nullopt, {}).add_parent(parent).states;
          },
          "name"_a, "parent"_a)
      .def(
          "totals",
          [](const Network& self, std::string name, const Kind& kind) {
            return lower(self, std::move(name), {kind.node}).states;
          },
          "name"_a, "kind"_a)
      .def(
          "add",
          [](Network& self, std::string name, Kind& kind, const std::optional<States>& states,
             std::string on) {
            self.add(std::move(name), to_declaration(kind, states, std::move(on)));
          },
          "name"_a, "kind"_a, "states"_a, "on"_a)
      .def(
          "replace",
          [](Network& self, const std::string& name, Kind& kind,
             const std::optional<States>& states,
             std::string on) { self.replace(name, to_declaration(kind, states, std::move(on))); },
          "name"_a, "kind"_a, "states"_a, "on"_a)
      .def("node", &describe_node, "name"_a)
      .def("children", &Network::children, "name"_a)
      .def("topological_order", [](const Network& self) { return topological_order(self); })
      .def("remove", &Network::remove, "name"_a)
      .def(
          "add_arc",
          [](Network& self, const Mention& parent, const std::string& child) {
            self.add_arc(to_parent(self, parent), child);
          },
          "parent"_a, "child"_a)
      .def("remove_arc", &Network::remove_arc, "parent"_a, "child"_a)
      .def("rename", &Network::rename, "names"_a)
      .def("rename_states", &Network::rename_states, "name"_a, "names"_a)
      .def("intervene", &Network::intervene, "settings"_a)
      .def("compress", &compress_network, "tolerance"_a, "threads"_a, "progress"_a);
}

}  // namespace tallynet::bindings
