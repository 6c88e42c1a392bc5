// Fitting parameters and learning structure.
#include "tallynet/learning.hpp"

#include <cstdint>
#include <exception>
#include <string>
#include <tuple>

#include "bindings.hpp"
#include "call.hpp"
#include "costs.hpp"
#include "support/indices.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::bindings {
namespace {

using Numbers = InputArray<double>;

/// Python's ImpossibleEvidence, with the attribute `row`.
void translate_impossible_row(std::exception_ptr thrown) {  // NOLINT(performance-*)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ImpossibleRow& fault) {
    const py::object kind = py::module_::import("tallynet.errors").attr("ImpossibleEvidence");
    const py::object error =
        fault.variable.empty() ? kind(fault.what()) : kind(fault.what(), fault.variable);
    error.attr("row") = fault.row;
    py::set_error(kind, error);
  }
}

std::vector<std::tuple<int, std::string, int>> blocks_of(const Model& model) {
  std::vector<std::tuple<int, std::string, int>> listed;
  for (const ParameterBlock& block : parameter_blocks(model)) {
    listed.emplace_back(block.factor, block.name, block.parent);
  }
  return listed;
}

std::tuple<py::array_t<double>, py::array_t<std::size_t>, py::array_t<double>> count_rows(
    const Network& network, const Indices& variables, const Indices& states, const Numbers& weights,
    Threads threads) {
  const Cases cases = to_cases(variables, states);
  const Control control = make_control(threads, py::none());
  CompleteCounts found = without_gil([&, snapshot = network] {
    return count_complete_rows(snapshot, cases, to_span(weights), control);
  });
  return {to_array(std::move(found.counts)), to_array(std::move(found.other_rows)),
          to_array(std::move(found.other_weights))};
}

std::pair<py::array_t<double>, double> expect_rows(const Network& network, const Indices& variables,
                                                   const Indices& states, const Numbers& weights,
                                                   const py::object& memory, Threads threads,
                                                   const py::object& progress) {
  const Cases cases = to_cases(variables, states);
  QueryOptions options{make_control(threads, progress)};
  options.memory = to_budget(memory);
  Expectation found = without_gil(
      [&, snapshot = network] { return expect(snapshot, cases, to_span(weights), options); });
  return {to_array(std::move(found.counts)), found.log_likelihood};
}

std::tuple<Network, double, std::vector<double>, bool> fit_data(
    const Maximiser& maximiser, double rows, const Numbers& counts, const py::object& expect_others,
    std::vector<int> hidden, int starts, int max_iterations, double tolerance, std::uint64_t seed) {
  TrainingData data{rows, to_vector(counts), {}, std::move(hidden)};
  if (!expect_others.is_none()) {
    data.expect = [&](const Network& network) {
      const HeldGil held;
      const auto answer = held.call(expect_others, py::make_tuple(Network(network)))
                              .cast<std::pair<Numbers, double>>();
      return Expectation{to_vector(answer.first), answer.second};
    };
  }
  const FitOptions options{{make_control({}, py::none())}, starts, max_iterations, tolerance, seed};
  Fit found = without_gil([&] { return fit(maximiser, data, options); });
  return {std::move(found.network), found.log_likelihood, std::move(found.history),
          found.converged};
}

std::tuple<Network, double, bool> learn(
    const std::vector<std::pair<std::string, std::vector<std::string>>>& declared,
    const Indices& states, bool bdeu, double sample_size, std::vector<Arc> required,
    std::vector<Arc> forbidden, std::vector<std::vector<int>> tiers, int max_parents,
    std::vector<Arc> start, bool gates, double effort, const py::object& time_limit, double prior,
    std::uint64_t seed, const py::object& memory, Threads threads, const py::object& progress) {
  std::vector<Variable> variables;
  variables.reserve(declared.size());
  for (const auto& [name, names] : declared) variables.push_back({name, States(names)});
  const Cases cases = to_cases(to_array(indices_below(variables.size())), states);
  const StructureOptions options{
      make_control(threads, progress),
      bdeu ? StructureScore::Bdeu : StructureScore::Bic,
      sample_size,
      std::move(required),
      std::move(forbidden),
      std::move(tiers),
      max_parents,
      std::move(start),
      gates,
      effort,
      time_limit.is_none() ? StructureOptions().time_limit : to_seconds(time_limit),
      prior,
      seed,
      to_budget(memory)};
  LearnedStructure found = without_gil([&] { return learn_structure(variables, cases, options); });
  return {std::move(found.network), found.score, found.timed_out};
}

}  // namespace

void bind_learning(py::module_& module) {
  using namespace py::literals;
  py::register_local_exception_translator(translate_impossible_row);
  module.attr("MOST_LEARNED_STATES") = kMostLearnedStates;
  module.def("parameter_blocks", &blocks_of, "model"_a,
             "The variable, the name and the parent (or -1) of each block of parameters.");
  py::class_<Maximiser>(module, "Maximiser")
      .def(py::init([](const Network& network, double prior, bool prior_from_network,
                       std::vector<int> fixed, std::vector<std::vector<int>> tied) {
             return Maximiser(network,
                              {prior, prior_from_network, std::move(fixed), std::move(tied)});
           }),
           "network"_a, "prior"_a, "prior_from_network"_a, "fixed"_a, "tied"_a)
      .def("fit", &fit_data, "rows"_a, "counts"_a, "expect"_a, "hidden"_a, "starts"_a,
           "max_iterations"_a, "tolerance"_a, "seed"_a,
           "`counts` are those of the complete rows. expect(network) gives the counts and\n"
           "the log-likelihood of the others, if there are any.");
  module.def("count_complete_rows", &count_rows, "network"_a, "variables"_a, "states"_a,
             "weights"_a, "threads"_a);
  module.def("expect", &expect_rows, "network"_a, "variables"_a, "states"_a, "weights"_a,
             "memory"_a, "threads"_a, "progress"_a);
  module.def("learn_structure", &learn, "variables"_a, "states"_a, "bdeu"_a, "sample_size"_a,
             "required"_a, "forbidden"_a, "tiers"_a, "max_parents"_a, "start"_a, "gates"_a,
             "effort"_a, "time_limit"_a, "prior"_a, "seed"_a, "memory"_a, "threads"_a,
             "progress"_a);
}

}  // namespace tallynet::bindings
