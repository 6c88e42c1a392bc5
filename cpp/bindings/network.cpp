// Growing and changing a Bayesian network.
#include "tallynet/network.hpp"

#include <string>
#include <tuple>

#include "bindings.hpp"
#include "model/messages.hpp"
#include "names.hpp"
#include "tallynet/compress.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;
/// A name, and the value that names its counted state or None.
using Mention = std::pair<std::string, py::object>;

/// What does not match is passed on as text, for the core to refuse.
Parents to_parents(const Model& model, const std::vector<Mention>& mentions) {
  Parents parents;
  parents.reserve(mentions.size());
  for (const auto& [name, value] : mentions) {
    Parent& parent = parents.emplace_back(name);
    const int variable = value.is_none() ? -1 : model.find(name);
    if (variable < 0) continue;
    const States& states = model.variables()[variable].states;
    const int state = find_state(states, value);
    parent.state = state < 0 ? std::string(py::str(value)) : states[state];
  }
  return parents;
}

/// Accepts an axis for each parent and the node, or a row for each joint state of the parents.
void add_table(Network& net, const std::string& name, Names states, Names parents,
               const InputArray<double>& values) {
  const std::vector<py::ssize_t> given(values.shape(), values.shape() + values.ndim());
  std::vector<py::ssize_t> needed;
  double rows = 1;
  for (const std::string& parent : parents) {
    const int variable = net.find(parent);
    if (variable < 0) break;  // The core names it.
    rows *= needed.emplace_back(net.variables()[variable].states.size());
  }
  if (needed.size() == parents.size()) {
    needed.push_back(states.empty() ? (given.empty() ? 2 : given.back()) : std::ssize(states));
    if (given != needed && !(given.size() == 2 && given[0] == rows && given[1] == needed.back())) {
      const auto text = [](const auto& shape) {
        return std::string(py::str(py::tuple(py::cast(shape))));
      };
      throw ModelError("the table of " + in_quotes(name) + " has shape " + text(given) +
                       " but needs " + text(needed) + ": the parents in order, then the node");
    }
  }
  net.add(name, Table{to_vector(values), std::move(parents)}, std::move(states));
}

void add_count(Network& net, std::string name, Names states, GateKind kind, int count,
               const std::vector<Mention>& mentions, const Numbers& sensitivity,
               const Numbers& specificity, const Numbers& leak, const Numbers& output) {
  const Parents parents = to_parents(net, mentions);
  NodeKind node;
  if (kind == GateKind::Count) node = Count{parents, sensitivity, specificity, leak, output};
  if (kind == GateKind::Exactly) node = Exactly{count, parents, sensitivity, specificity, leak};
  if (kind == GateKind::AtLeast) node = AtLeast{count, parents, sensitivity, specificity, leak};
  net.add(std::move(name), std::move(node), std::move(states));
}

void add_logic(Network& net, std::string name, Names states, GateKind kind,
               const std::vector<Mention>& mentions, const Numbers& chances, double leak) {
  const Parents parents = to_parents(net, mentions);
  std::vector<Link> links;
  links.reserve(chances.size());
  for (std::size_t i = 0; i < chances.size(); ++i) links.push_back({parents.at(i), chances[i]});
  NodeKind node;
  if (kind == GateKind::And) node = And{parents};
  if (kind == GateKind::Or) node = Or{parents};
  if (kind == GateKind::Not) node = Not{parents.at(0)};
  if (kind == GateKind::NoisyOr) node = NoisyOr{links, leak};
  if (kind == GateKind::NoisyAnd) node = NoisyAnd{links, leak};
  net.add(std::move(name), std::move(node), std::move(states));
}

void add_graded(Network& net, std::string name, Names states, GateKind kind,
                const std::vector<std::pair<std::string, Numbers>>& tables, const Numbers& leak) {
  std::vector<GradedLink> links;
  links.reserve(tables.size());
  for (const auto& [parent, table] : tables) links.push_back({parent, table});
  net.add(std::move(name),
          kind == GateKind::NoisyMax ? NodeKind(NoisyMax{links, leak}) : NoisyMin{links, leak},
          std::move(states));
}

void add_sum(Network& net, std::string name, Names states, const std::vector<Mention>& mentions,
             const std::vector<std::tuple<int, std::vector<int>, Numbers>>& details,
             const std::vector<int>& thresholds, const Numbers& leak, const Numbers& output) {
  const Parents parents = to_parents(net, mentions);
  Sum sum{{}, thresholds, leak, output};
  for (const auto& [weight, values, noise] : details) {
    sum.terms.push_back({parents.at(sum.terms.size()), weight, values, noise});
  }
  net.add(std::move(name), std::move(sum), std::move(states));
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
  py::class_<Network, Model>(module, "Network")
      .def(py::init<>())
      .def(py::init<Model>(), "model"_a)
      .def(
          "add_bernoulli",
          [](Network& self, std::string name, Names states, double probability) {
            self.add(std::move(name), Bernoulli{probability}, std::move(states));
          },
          "name"_a, "states"_a, "probability"_a)
      .def("add_table", &add_table, "name"_a, "states"_a, "parents"_a, "values"_a)
      .def("add_count", &add_count, "name"_a, "states"_a, "kind"_a, "count"_a, "parents"_a,
           "sensitivity"_a, "specificity"_a, "leak"_a, "output"_a)
      .def("add_logic", &add_logic, "name"_a, "states"_a, "kind"_a, "parents"_a, "links"_a,
           "leak"_a)
      .def("add_graded", &add_graded, "name"_a, "states"_a, "kind"_a, "links"_a, "leak"_a)
      .def("add_sum", &add_sum, "name"_a, "states"_a, "parents"_a, "details"_a, "thresholds"_a,
           "leak"_a, "output"_a)
      .def("intervene", &Network::intervene, "settings"_a)
      .def("compress", &compress_network, "tolerance"_a, "threads"_a, "progress"_a);
}

}  // namespace tallynet::bindings
