#include "tallynet/poisson.hpp"

#include <array>

#include "bindings.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;
using Array = InputArray<double>;
using GivenModel = std::pair<Array, std::vector<Array>>;

CpModel to_model(const GivenModel& given) {
  CpModel model{to_vector(given.first), {}};
  for (const auto& factor : given.second) model.factors.push_back(to_vector(factor));
  return model;
}

py::dict fit(const SparseTensor& tensor, int rank, bool accelerated, std::uint64_t seed, int starts,
             std::optional<int> screen_from, const std::optional<GivenModel>& init,
             std::optional<int> regroupings, int max_iterations, int inner_iterations,
             double tolerance, double time_limit, Threads threads, const py::object& progress) {
  const PoissonOptions options{
      .rank = rank,
      .method = accelerated ? PoissonMethod::Accelerated : PoissonMethod::Multiplicative,
      .seed = seed,
      .starts = starts,
      .screen_from = screen_from,
      .init = init ? std::optional(to_model(*init)) : std::nullopt,
      .regroupings = regroupings,
      .max_iterations = max_iterations,
      .inner_iterations = inner_iterations,
      .tolerance = tolerance,
      .time_limit = time_limit};
  const auto control = make_control(threads, progress);
  auto found = without_gil([&] { return cp_apr(tensor, options, control); });
  py::list factors;
  for (auto& factor : found.model.factors) {
    const auto rows = std::ssize(factor) / rank;
    factors.append(to_array(std::move(factor), {rows, rank}));
  }
  constexpr std::array kStops = {"converged", "stalled", "max_iterations", "time_limit",
                                 "screened"};
  const char* stop = kStops.at(static_cast<std::size_t>(found.stop));
  return py::dict("weights"_a = to_array(std::move(found.model.weights)), "factors"_a = factors,
                  "objective"_a = found.objective, "stop_reason"_a = stop,
                  "kkt_violation"_a = found.kkt_violation, "updates"_a = found.updates,
                  "history"_a = to_array(std::move(found.history)),
                  "seconds"_a = to_array(std::move(found.seconds)),
                  "start_objectives"_a = to_array(std::move(found.start_objectives)));
}

template <auto Score>
double score(const GivenModel& given, const SparseTensor& tensor, Threads threads,
             const py::object& progress) {
  const auto model = to_model(given);
  const auto control = make_control(threads, progress);
  return without_gil([&] { return Score(model, tensor, control); });
}

py::array_t<double> values_at(const GivenModel& given, const InputArray<std::int32_t>& cells,
                              Threads threads, const py::object& progress) {
  const auto model = to_model(given);
  const auto control = make_control(threads, progress);
  const std::span<const std::int32_t> indices(cells.data(), cells.size());
  return to_array(without_gil([&] { return predict(model, indices, control); }));
}

auto split(const SparseTensor& tensor, double held_out, std::uint64_t seed, Threads threads,
           const py::object& progress) {
  const auto control = make_control(threads, progress);
  return without_gil([&] { return split_counts(tensor, held_out, seed, control); });
}

}  // namespace

void bind_poisson(py::module_& module) {
  module.def("cp_apr", &fit, "tensor"_a, "rank"_a, "accelerated"_a, "seed"_a, "starts"_a,
             "screen_from"_a, "init"_a, "regroupings"_a, "max_iterations"_a, "inner_iterations"_a,
             "tolerance"_a, "time_limit"_a, "threads"_a, "progress"_a);
  module.def("poisson_predict", &values_at, "model"_a, "cells"_a, "threads"_a, "progress"_a);
  module.def("poisson_objective", &score<poisson_objective>, "model"_a, "tensor"_a, "threads"_a,
             "progress"_a);
  module.def("held_out_likelihood", &score<held_out_likelihood>, "model"_a, "tensor"_a, "threads"_a,
             "progress"_a);
  module.def("split_counts", &split, "tensor"_a, "held_out"_a, "seed"_a, "threads"_a, "progress"_a);
}

}  // namespace tallynet::bindings
