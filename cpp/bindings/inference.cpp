// The exact queries.
#include "tallynet/inference.hpp"

#include <numeric>
#include <string>
#include <tuple>
#include <variant>

#include "bindings.hpp"
#include "call.hpp"
#include "names.hpp"
#include "network/model/messages.hpp"
#include "tallynet/diagnosis.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using Numbers = py::array_t<double>;
using Edges = std::vector<std::pair<int, int>>;

Method to_method(py::handle given) {
  const std::string name = py::str(given);
  if (name == "tally") return Method::Tally;
  if (name == "moral") return Method::Moral;
  if (name == "rank-one") return Method::RankOne;
  throw ModelError("the method must be 'tally', 'moral' or 'rank-one', not " + in_quotes(name));
}

/// The derivatives by each factor's parameters. Python makes its arrays only when they are read.
struct Derivatives {
  std::vector<std::vector<ParameterGradient>> factors;

  /// For each factor its parameters, as (name, parent or -1, derivatives).
  using Parameters = std::vector<std::tuple<std::string, int, std::variant<double, Numbers>>>;

  [[nodiscard]] std::vector<Parameters> lists() const {
    std::vector<Parameters> all;
    all.reserve(factors.size());
    for (const std::vector<ParameterGradient>& factor : factors) {
      Parameters& parameters = all.emplace_back();
      for (const auto& [name, parent, shape, values] : factor) {
        auto& slopes = std::get<2>(parameters.emplace_back(name, parent, values.at(0)));
        if (!shape.empty()) slopes = to_array(values, {shape.begin(), shape.end()});
      }
    }
    return all;
  }
};

class Query : public Call {
 public:
  Query(const Model& queried, const py::object& findings, const py::object& names,
        const py::object& method, const py::object& memory, Threads threads,
        const py::object& report, const py::object& time_limit)
      : Call{queried,
             to_evidence(queried, findings),
             report,
             {make_control(threads, report),
              {},
              to_budget(memory),
              to_method(method),
              to_seconds(time_limit),
              warn_of_long_run}} {
    if (!names.is_none()) options.targets = to_variables(model, names);
  }

  [[nodiscard]] Model variables() const { return model.without_factors(); }

  PosteriorTuple infer() const {
    return to_tuple(without_gil([&] { return tallynet::infer(model, evidence, options); }));
  }

  std::tuple<Figures, std::vector<int>, std::vector<std::vector<int>>, Edges, Edges, double> plan()
      const {
    PlanSummary found = without_gil([&] { return tallynet::plan(model, evidence, options); });
    return {figures(found.stats),   std::move(found.order),      std::move(found.cliques),
            std::move(found.edges), std::move(found.fill_edges), found.total_clique_size};
  }

  std::vector<int> split(int parts) const {
    return without_gil([&] { return split_variables(model, evidence, parts, options); });
  }

  std::optional<std::vector<int>> targets() const { return options.targets; }

  std::vector<std::tuple<int, int, std::vector<double>>> findings() const {
    std::vector<std::tuple<int, int, std::vector<double>>> all;
    all.reserve(evidence.size());
    for (const auto& [variable, state, weights] : evidence) {
      all.emplace_back(variable, state, weights);
    }
    return all;
  }

  BatchTuple infer_batch(const Indices& variables, const Indices& states,
                         const std::optional<Starts>& row_starts) const {
    const Cases cases = to_cases(variables, states, row_starts);
    return to_tuple(model,
                    without_gil([&] { return tallynet::infer_batch(model, cases, options); }));
  }

  std::tuple<std::vector<int>, Numbers, double, Figures> joint(const py::object& names) const {
    const std::vector<int> variables = to_variables(model, names);
    JointPosterior found =
        without_gil([&] { return tallynet::joint(model, variables, evidence, options); });
    return {variables, to_array(std::move(found.probabilities)), found.log_evidence,
            figures(found.stats)};
  }

  /// The best joint states of the targets.
  std::vector<std::tuple<py::dict, double, Figures>> explain(std::size_t count) const {
    std::vector<int> all(options.targets ? 0 : model.variables().size());
    std::iota(all.begin(), all.end(), 0);
    const std::vector<int>& variables = options.targets ? *options.targets : all;
    std::vector<std::tuple<py::dict, double, Figures>> answers;
    for (const Explanation& found : without_gil(
             [&] { return best_explanations(model, variables, count, evidence, options); })) {
      const py::dict assignment;
      for (std::size_t i = 0; i < variables.size(); ++i) {
        const auto& [name, states] = model.variables()[variables[i]];
        assignment[py::str(name)] = py::str(states[found.states[i]]);
      }
      answers.emplace_back(assignment, found.log_probability, figures(found.stats));
    }
    return answers;
  }

  py::array_t<std::int32_t> sample(py::ssize_t count, std::uint64_t seed) const {
    const py::ssize_t rows =
        options.targets ? std::ssize(*options.targets) : std::ssize(model.variables());
    return to_array(
        without_gil([&] { return tallynet::sample(model, count, seed, evidence, options); }),
        {rows, count});
  }

  std::tuple<double, Derivatives, Figures> gradient(
      const std::optional<std::pair<py::object, py::object>>& of) const {
    std::optional<Finding> event;
    if (of) event = to_finding(model, of->first, of->second);
    Gradient found =
        without_gil([&] { return tallynet::gradient(model, evidence, event, options); });
    Derivatives derivatives;
    derivatives.factors.reserve(found.factors.size());
    for (int factor = 0; factor < std::ssize(found.factors); ++factor) {
      const Factor& declared = model.factors()[factor];
      if (declared.gate) {
        derivatives.factors.push_back(parameter_gradients(model, found, factor));
        continue;
      }
      // A table's derivatives are already laid out as its parameters, and can be large.
      ParameterGradient& table = derivatives.factors.emplace_back(1).front();
      table = {"table", -1, {}, std::move(found.factors[factor].values)};
      table.shape.reserve(declared.scope.size());
      for (const int member : declared.scope)
        table.shape.push_back(model.variables()[member].states.size());
    }
    return {found.value, std::move(derivatives), figures(found.stats)};
  }
};

}  // namespace

void bind_inference(py::module_& module) {
  py::class_<Derivatives>(module, "Derivatives").def("lists", &Derivatives::lists);
  const py::class_<Call> call(module, "Call");
  py::class_<Query>(module, "Query", call)
      .def(py::init<const Model&, const py::object&, const py::object&, const py::object&,
                    const py::object&, Threads, const py::object&, const py::object&>(),
           "model"_a, "evidence"_a, "targets"_a, "method"_a, "memory"_a, "threads"_a, "progress"_a,
           "time_limit"_a = py::none())
      .def("variables", &Query::variables)
      .def("infer", &Query::infer)
      .def("plan", &Query::plan)
      .def("split", &Query::split, "parts"_a)
      .def("targets", &Query::targets)
      .def("findings", &Query::findings)
      .def("infer_batch", &Query::infer_batch, "variables"_a, "states"_a,
           "row_starts"_a = py::none())
      .def("joint", &Query::joint, "names"_a)
      .def("explain", &Query::explain, "count"_a)
      .def("sample", &Query::sample, "count"_a, "seed"_a)
      .def("gradient", &Query::gradient, "of"_a);
}

}  // namespace tallynet::bindings
