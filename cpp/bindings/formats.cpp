// Network files. Python opens them; the core sees only bytes.
#include "tallynet/formats.hpp"

#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "bindings.hpp"
#include "formats/file_io.hpp"
#include "formats/identifiers.hpp"
#include "formats/node_list.hpp"
#include "formats/note_text.hpp"
#include "network/model/messages.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using formats::Draft;
using formats::NodeList;
using formats::NodeType;
using formats::path_named;

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void raise_os_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    // On Windows the code itself may be the system's own, which is no errno.
    const std::error_condition code = error.code().default_error_condition();
    const std::string cause = code == std::errc::invalid_argument
                                  ? "cannot replace what is not a regular file"
                                  : code.message();
    const py::object file =
        py::module_::import("os").attr("fsdecode")(py::bytes(formats::utf8_of(error.path1())));
    py::set_error(PyExc_OSError, py::make_tuple(code.value(), cause, file));
  }
}

Model parse(const py::bytes& data, Format format, const py::bytes& file, EntryOrder order,
            bool normalise, const py::object& progress) {
  const Control control = make_control({}, progress);
  const std::string_view text = data;
  const std::string_view name = file;
  return without_gil([&] { return parse_model(text, format, name, control, {order, normalise}); });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is a snapshot for other threads.
void print(Model model, Format format, const py::object& write, bool gates,
           const py::object& progress) {
  const Control control = make_control({}, progress);
  const TextSink sink = [&](std::string_view text) {
    const HeldGil held;
    held.call(write, py::make_tuple(py::bytes(text)));
  };
  without_gil([&] { print_model(model, format, sink, control, {gates}); });
}

std::vector<std::pair<int, int>> findings(const py::bytes& data, const py::bytes& file) {
  std::vector<std::pair<int, int>> pairs;
  for (const Finding& finding : parse_evidence(data, file)) {
    pairs.emplace_back(finding.variable, finding.state);
  }
  return pairs;
}

Model markov_network(const std::vector<std::pair<std::string, std::vector<std::string>>>& declared,
                     const std::vector<std::pair<std::vector<int>, InputArray<double>>>& tables) {
  std::vector<Variable> variables;
  variables.reserve(declared.size());
  for (const auto& [name, states] : declared) variables.push_back({name, States(states)});
  std::vector<Factor> factors;
  factors.reserve(tables.size());
  for (const auto& [scope, values] : tables) factors.push_back({scope, to_vector(values)});
  return MarkovNetwork(std::move(variables), std::move(factors));
}

std::string suggest_name(std::string_view name, const std::vector<std::string>& known) {
  return suggestion(name, static_cast<int>(known.size()), [&](int at) { return known[at]; });
}

void bind_node_list(py::module_& module) {
  py::enum_<NodeType>(module, "NodeType")
      .value("Chance", NodeType::Chance)
      .value("Decision", NodeType::Decision)
      .value("Utility", NodeType::Utility);
  py::class_<NodeList>(module, "NodeList")
      .def(py::init<bool>(), "weights"_a)
      .def("declare", &NodeList::declare, "name"_a, "type"_a, "states"_a, "reversed"_a)
      .def(
          "add_notes",
          [](NodeList& self, int node, const formats::NoteEntries& entries) {
            for (const auto& [key, value] : entries)
              formats::add_note(self.notes(node), key, value);
          },
          "node"_a, "entries"_a)
      .def(
          "add_property",
          [](NodeList& self, int node, std::string_view text) {
            formats::add_property(self.notes(node), text);
          },
          "node"_a, "text"_a)
      .def(
          "set_table",
          [](NodeList& self, int node, std::vector<int> parents,
             const InputArray<double>& entries) {
            self.set_table(node, std::move(parents), to_vector(entries));
          },
          "node"_a, "parents"_a, "entries"_a)
      .def("parse_table", &NodeList::parse_table, "node"_a, "parents"_a, "entries"_a, "order"_a)
      .def("parse_utility", &NodeList::parse_utility, "node"_a, "parents"_a, "values"_a, "weight"_a)
      .def("set_deterministic", &NodeList::set_deterministic, "node"_a, "parents"_a, "results"_a)
      .def("set_noisy_max", &NodeList::set_noisy_max, "node"_a, "parents"_a, "strengths"_a,
           "rows"_a)
      .def("previous", &NodeList::previous, "node"_a)
      .def("later", &NodeList::later, "node"_a)
      .def("hold", &NodeList::hold, "node"_a)
      .def("finish", &NodeList::finish);
}

}  // namespace

void bind_formats(py::module_& module) {
  py::register_local_exception_translator(raise_os_error);
  py::class_<Draft>(module, "Draft")
      .def(py::init([](const py::bytes& path) {
             return std::make_unique<Draft>(path_named(std::string(path)));
           }),
           "path"_a)
      .def("descriptor", &Draft::descriptor)
      .def("commit", &Draft::commit, py::call_guard<ReleasedGil>())
      .def("discard", &Draft::discard);
  py::enum_<Format>(module, "Format")
      .value("Bif", Format::Bif)
      .value("Net", Format::Net)
      .value("Uai", Format::Uai)
      .value("Tnet", Format::Tnet)
      .value("XmlBif", Format::XmlBif)
      .value("Xdsl", Format::Xdsl)
      .value("Dne", Format::Dne)
      .value("Dsc", Format::Dsc);
  py::enum_<EntryOrder>(module, "EntryOrder")
      .value("Unstated", EntryOrder::Unstated)
      .value("Standard", EntryOrder::Standard)
      .value("PyAgrum", EntryOrder::PyAgrum)
      .value("Pgmpy", EntryOrder::Pgmpy);
  module.def(
      "format_of", [](const py::bytes& path) { return format_of(path_named(std::string(path))); },
      "path"_a);
  module.def("parse_model", &parse, "data"_a, "format"_a, "file"_a, "order"_a, "normalise"_a,
             "progress"_a);
  module.def("print_model", &print, "model"_a, "format"_a, "write"_a, "gates"_a, "progress"_a);
  module.def("parse_evidence", &findings, "data"_a, "file"_a);
  module.def(
      "parse_query",
      [](const py::bytes& data, const py::bytes& file) { return parse_query(data, file); },
      "data"_a, "file"_a);
  module.def(
      "interval_names",
      [](const std::vector<double>& bounds) { return formats::interval_names(bounds); },
      "bounds"_a);
  module.def("to_identifier", &formats::to_identifier, "name"_a);
  module.def("suggest_name", &suggest_name, "name"_a, "known"_a);
  module.def("markov_network", &markov_network, "variables"_a, "tables"_a);
  bind_node_list(module);
}

}  // namespace tallynet::bindings
