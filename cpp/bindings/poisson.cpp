// CP-APR, and the questions that a count model answers.
#include "tallynet/poisson.hpp"

#include <array>
#include <tuple>
#include <variant>

#include "bindings.hpp"
#include "tallynet/poisson_events.hpp"
#include "tallynet/poisson_shards.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;
using Array = InputArray<double>;
using Indices = InputArray<std::int32_t>;
using GivenModel = std::pair<Array, std::vector<Array>>;
using GivenMissing = std::pair<std::vector<MissingCells::Block>, Indices>;
using GivenMargins = std::tuple<std::vector<Array>, std::vector<Array>, double>;
/// Each shard's margins, and the function of (model, mode) that gives each one's sums.
using GivenShards = std::pair<std::vector<GivenMargins>, py::function>;

std::vector<std::vector<double>> to_vectors(const std::vector<Array>& arrays) {
  std::vector<std::vector<double>> vectors;
  vectors.reserve(arrays.size());
  for (const auto& array : arrays) vectors.push_back(to_vector(array));
  return vectors;
}

/// Flat arrays, or matrices if `columns` is given.
py::list to_arrays(std::vector<std::vector<double>> vectors, py::ssize_t columns = 0) {
  py::list arrays;
  for (auto& values : vectors) {
    std::vector<py::ssize_t> shape;
    if (columns > 0) shape = {std::ssize(values) / columns, columns};
    arrays.append(to_array(std::move(values), shape));
  }
  return arrays;
}

CpModel to_model(const GivenModel& given) {
  return {to_vector(given.first), to_vectors(given.second)};
}

MissingCells to_missing(const GivenMissing& given) {
  return {given.first, to_vector(given.second)};
}

PoissonFit fit_shards(const GivenShards& shards, const PoissonOptions& options,
                      const Control& control) {
  std::vector<ShardMargins> margins;
  margins.reserve(shards.first.size());
  for (const auto& [events, nonzeros, least] : shards.first) {
    margins.push_back({to_vectors(events), to_vectors(nonzeros), least});
  }
  const AskShards ask = [&](const CpModel& model, int mode) {
    const HeldGil held;
    const auto sent = py::make_tuple(to_array(model.weights), to_arrays(model.factors));
    std::vector<ShardSums> sums;
    for (const auto answer : held.call(shards.second, py::make_tuple(sent, mode))) {
      const auto [ratios, logs] = answer.cast<std::pair<Array, double>>();
      sums.push_back({to_vector(ratios), logs});
    }
    return sums;
  };
  return without_gil([&] { return cp_apr(margins, ask, options, control); });
}

py::dict fit(const std::variant<const SparseTensor*, GivenShards>& counts, int rank,
             bool accelerated, std::uint64_t seed, int starts, std::optional<int> screen_from,
             const std::optional<GivenModel>& init, std::optional<int> regroupings,
             int max_iterations, int inner_iterations, double tolerance, double time_limit,
             const GivenMissing& missing, Threads threads, const py::object& progress) {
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
      .time_limit = time_limit,
      .missing = to_missing(missing)};
  const auto control = make_control(threads, progress);
  const auto* shards = std::get_if<GivenShards>(&counts);
  auto found = shards != nullptr
                   ? fit_shards(*shards, options, control)
                   : without_gil([&] { return cp_apr(*std::get<0>(counts), options, control); });
  constexpr std::array kStops = {"converged", "stalled", "max_iterations", "time_limit",
                                 "screened"};
  const char* stop = kStops.at(static_cast<std::size_t>(found.stop));
  return py::dict("weights"_a = to_array(std::move(found.model.weights)),
                  "factors"_a = to_arrays(std::move(found.model.factors), rank),
                  "objective"_a = found.objective, "stop_reason"_a = stop,
                  "kkt_violation"_a = found.kkt_violation, "updates"_a = found.updates,
                  "history"_a = to_array(std::move(found.history)),
                  "seconds"_a = to_array(std::move(found.seconds)),
                  "start_objectives"_a = to_array(std::move(found.start_objectives)));
}

double objective(const GivenModel& given, const SparseTensor& tensor, const GivenMissing& missing,
                 Threads threads, const py::object& progress) {
  const auto model = to_model(given);
  const auto hidden = to_missing(missing);
  const auto control = make_control(threads, progress);
  return without_gil([&] { return poisson_objective(model, tensor, control, hidden); });
}

double held_out(const GivenModel& given, const SparseTensor& tensor, Threads threads) {
  const auto model = to_model(given);
  const auto control = make_control(threads, py::none());
  return without_gil([&] { return held_out_likelihood(model, tensor, control); });
}

/// The model's values, or with a `smoothing` its scores.
py::array_t<double> at_cells(const GivenModel& given, const Indices& cells,
                             std::optional<double> smoothing, Threads threads,
                             const py::object& progress) {
  const auto model = to_model(given);
  const auto control = make_control(threads, progress);
  const auto indices = to_span(cells);
  return to_array(without_gil([&] {
    return smoothing ? score_events(model, indices, *smoothing, control)
                     : predict(model, indices, control);
  }));
}

py::array_t<double> slices(const GivenModel& given, const SparseTensor& tensor, int mode,
                           const GivenMissing& missing, Threads threads,
                           const py::object& progress) {
  const auto model = to_model(given);
  const auto hidden = to_missing(missing);
  const auto control = make_control(threads, progress);
  auto events = without_gil([&] { return fit_slices(model, tensor, mode, hidden, control); });
  return to_array(std::move(events), {tensor.shape()[mode], std::ssize(model.weights)});
}

/// The anomalies' slices, and their observed events, expected events and deviance; both flat.
auto anomalies(const GivenModel& given, const SparseTensor& tensor, const std::vector<int>& by,
               std::size_t count, const GivenMissing& missing, Threads threads,
               const py::object& progress) {
  const auto model = to_model(given);
  const AnomalyOptions options{by, count, to_missing(missing)};
  const auto control = make_control(threads, progress);
  std::vector<std::int32_t> groups;
  std::vector<double> figures;
  for (const auto& found :
       without_gil([&] { return find_anomalies(model, tensor, options, control); })) {
    groups.insert(groups.end(), found.slices.begin(), found.slices.end());
    figures.insert(figures.end(), {found.observed, found.expected, found.deviance});
  }
  return std::pair(to_array(std::move(groups)), to_array(std::move(figures)));
}

auto split(const SparseTensor& tensor, double held_out, std::uint64_t seed, Threads threads,
           const py::object& progress) {
  const auto control = make_control(threads, progress);
  return without_gil([&] { return split_counts(tensor, held_out, seed, control); });
}

PoissonShard make_shard(const SparseTensor& tensor, const GivenMissing& missing, Threads threads) {
  const auto hidden = to_missing(missing);
  const auto control = make_control(threads, py::none());
  return without_gil([&] { return PoissonShard(tensor, hidden, control); });
}

auto margins_of(const PoissonShard& shard) {
  ShardMargins margins = shard.margins();
  return std::tuple(to_arrays(std::move(margins.events)), to_arrays(std::move(margins.nonzeros)),
                    margins.least_count);
}

auto sums_of(const PoissonShard& shard, const GivenModel& given, int mode, Threads threads) {
  const auto model = to_model(given);
  const auto control = make_control(threads, py::none());
  ShardSums sums = without_gil([&] { return shard.sums(model, mode, control); });
  return std::pair(to_array(std::move(sums.ratios)), sums.logs);
}

}  // namespace

void bind_poisson(py::module_& module) {
  module.def("cp_apr", &fit, "counts"_a.none(false), "rank"_a, "accelerated"_a, "seed"_a,
             "starts"_a, "screen_from"_a, "init"_a, "regroupings"_a, "max_iterations"_a,
             "inner_iterations"_a, "tolerance"_a, "time_limit"_a, "missing"_a, "threads"_a,
             "progress"_a);
  module.def("poisson_at_cells", &at_cells, "model"_a, "cells"_a, "smoothing"_a, "threads"_a,
             "progress"_a);
  module.def("poisson_objective", &objective, "model"_a, "tensor"_a, "missing"_a, "threads"_a,
             "progress"_a);
  module.def("held_out_likelihood", &held_out, "model"_a, "tensor"_a, "threads"_a);
  module.def("fit_slices", &slices, "model"_a, "tensor"_a, "mode"_a, "missing"_a, "threads"_a,
             "progress"_a);
  module.def("find_anomalies", &anomalies, "model"_a, "tensor"_a, "by"_a, "count"_a, "missing"_a,
             "threads"_a, "progress"_a);
  module.def("split_counts", &split, "tensor"_a, "held_out"_a, "seed"_a, "threads"_a, "progress"_a);
  py::class_<PoissonShard>(module, "PoissonShard")
      .def(py::init(&make_shard), "tensor"_a, "missing"_a, "threads"_a)
      .def("margins", &margins_of)
      .def("sums", &sums_of, "model"_a, "mode"_a, "threads"_a);
}

}  // namespace tallynet::bindings
