// The top event of a fault tree.
#include "tallynet/reliability.hpp"

#include <string>
#include <tuple>

#include "bindings.hpp"
#include "costs.hpp"
#include "tallynet/evidence.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using Chances = InputArray<double>;

/// The keywords that every call takes. It keeps `progress` alive for the options to borrow.
struct Options {
  Options(Threads threads, const py::object& memory, const py::object& time_limit,
          py::object callback)
      : progress(std::move(callback)),
        options{make_control(threads, progress),
                {},
                to_budget(memory),
                Method::Tally,
                to_seconds(time_limit),
                warn_of_long_run} {}

  py::object progress;
  QueryOptions options;
};

py::array_t<double> probabilities(TopEvent& top, const Chances& chances, const Options& given) {
  const std::size_t rows = chances.shape(0);
  return to_array(
      without_gil([&] { return top.probabilities(to_span(chances), rows, given.options); }));
}

std::tuple<double, py::array_t<double>, py::array_t<double>, py::array_t<double>> importance(
    TopEvent& top, const Chances& chances, const Options& given) {
  Importance found = without_gil([&] { return top.importance(to_span(chances), given.options); });
  return {found.probability, to_array(std::move(found.if_absent)),
          to_array(std::move(found.if_occurs)), to_array(std::move(found.birnbaum))};
}

CutSets cut_sets(TopEvent& top, const Chances& chances, std::optional<int> max_order, double cutoff,
                 const Options& given) {
  return without_gil(
      [&] { return top.cut_sets(to_span(chances), max_order, cutoff, given.options); });
}

std::vector<std::vector<std::uint32_t>> count_by_order(const CutSets& sets) {
  const Control control = make_control({}, py::none());
  return without_gil([&] { return sets.count_by_order(control); });
}

std::vector<std::pair<std::vector<int>, double>> likeliest(const CutSets& sets, std::size_t count) {
  const Control control = make_control({}, py::none());
  std::vector<std::pair<std::vector<int>, double>> pairs;
  for (CutSet& set : without_gil([&] { return sets.likeliest(count, control); })) {
    pairs.emplace_back(std::move(set.events), set.probability);
  }
  return pairs;
}

}  // namespace

void bind_reliability(py::module_& module) {
  py::class_<Options>(module, "PlantOptions")
      .def(py::init<Threads, const py::object&, const py::object&, py::object>(),
           "threads"_a = py::none(), "memory"_a = py::none(), "time_limit"_a = py::none(),
           "progress"_a = py::none());
  py::class_<CutSets>(module, "CutSets")
      .def("count_by_order", &count_by_order)
      .def("likeliest", &likeliest, "count"_a);
  py::class_<TopEvent>(module, "TopEvent")
      .def(py::init([](const Model& model, const std::string& top,
                       const std::vector<std::string>& events) {
             return TopEvent(model, model.index(top), indices(model, events));
           }),
           "network"_a, "top"_a, "events"_a)
      .def("probabilities", &probabilities, "chances"_a, "options"_a)
      .def("importance", &importance, "chances"_a, "options"_a)
      .def("cut_sets", &cut_sets, "chances"_a, "max_order"_a, "cutoff"_a, "options"_a);
}

}  // namespace tallynet::bindings
