// Boolean factorisations and link prediction.
#include "tallynet/boolean.hpp"

#include <array>
#include <tuple>

#include "bindings.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/links.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;
using Integers = py::array_t<std::int32_t>;

/// Sets of indices pass to and from Python as (where each set starts, all their indices).
using PackedSets = std::pair<py::array_t<std::int64_t>, Integers>;
using GivenSets = std::pair<InputArray<std::int64_t>, InputArray<std::int32_t>>;
/// Density, effort, seed, starts and the first start.
using GivenSearch = std::tuple<double, double, std::uint64_t, int, int>;

std::vector<PackedSets> pack(const std::vector<std::vector<IndexSet>>& factors) {
  std::vector<PackedSets> packed;
  for (const auto& sets : factors) {
    std::vector<std::int64_t> starts{0};
    IndexSet indices;
    for (const IndexSet& set : sets) {
      indices.insert(indices.end(), set.begin(), set.end());
      starts.push_back(std::ssize(indices));
    }
    packed.emplace_back(to_array(std::move(starts)), to_array(std::move(indices)));
  }
  return packed;
}

auto pack(const BooleanFit& fit) {
  IndexSet core;
  for (const Cell& cell : fit.model.core) core.insert(core.end(), cell.begin(), cell.end());
  return std::tuple(pack(fit.model.factors), to_array(std::move(core)), fit.errors.missed_ones,
                    fit.errors.false_ones, fit.description_length, fit.objective);
}

BooleanModel unpack(const std::vector<GivenSets>& factors, const InputArray<std::int32_t>& core) {
  BooleanModel model;
  for (const auto& [starts, indices] : factors) {
    std::vector<IndexSet>& columns = model.factors.emplace_back();
    for (py::ssize_t set = 1; set < starts.size(); ++set) {
      const std::int64_t first = starts.data()[set - 1];
      const std::int64_t last = starts.data()[set];
      if (first < 0 || last < first || last > indices.size()) {
        throw ModelError("a factor's columns are out of order");
      }
      columns.emplace_back(indices.data() + first, indices.data() + last);
    }
  }
  const py::ssize_t order = std::max<py::ssize_t>(std::ssize(factors), 1);
  for (py::ssize_t at = 0; at + order <= core.size(); at += order) {
    model.core.emplace_back(core.data() + at, core.data() + at + order);
  }
  return model;
}

BooleanSearch unpack(const GivenSearch& search) {
  const auto [density, effort, seed, starts, first_start] = search;
  return {density, effort, seed, starts, first_start};
}

auto fit_cp(const SparseTensor& tensor, std::optional<int> rank, int method,
            const GivenSearch& search, Threads threads, const py::object& progress) {
  const BooleanCpOptions options{rank, static_cast<BooleanMethod>(method), unpack(search)};
  const auto control = make_control(threads, progress);
  return pack(without_gil([&] { return boolean_cp(tensor, options, control); }));
}

auto fit_tucker(const SparseTensor& tensor, std::optional<std::vector<int>> core_shape,
                const GivenSearch& search, Threads threads, const py::object& progress) {
  const BooleanTuckerOptions options{std::move(core_shape), unpack(search)};
  const auto control = make_control(threads, progress);
  return pack(without_gil([&] { return boolean_tucker(tensor, options, control); }));
}

auto find_blocks(const SparseTensor& tensor, double density, int walks, int walk_length,
                 int min_ones, std::uint64_t seed, Threads threads, const py::object& progress) {
  const WalkOptions options{density, walks, walk_length, min_ones, seed};
  const auto control = make_control(threads, progress);
  std::vector<std::vector<IndexSet>> sides(tensor.order());
  std::vector<std::int64_t> ones;
  for (DenseBlock& block : without_gil([&] { return walk_and_merge(tensor, options, control); })) {
    for (int mode = 0; mode < tensor.order(); ++mode)
      sides[mode].push_back(std::move(block.sides[mode]));
    ones.push_back(block.ones);
  }
  return std::pair(pack(sides), to_array(std::move(ones)));
}

auto compare(const std::vector<GivenSets>& factors, const InputArray<std::int32_t>& core,
             const SparseTensor& tensor, Threads threads, const py::object& progress) {
  const BooleanModel model = unpack(factors, core);
  const auto control = make_control(threads, progress);
  const BooleanErrors errors = without_gil([&] { return count_errors(model, tensor, control); });
  return std::pair(errors.missed_ones, errors.false_ones);
}

auto evaluate(const std::vector<GivenSets>& factors, const InputArray<std::int32_t>& core,
              const InputArray<std::int32_t>& cells, Threads threads, const py::object& progress) {
  const BooleanModel model = unpack(factors, core);

  const auto control = make_control(threads, progress);
  return to_array(without_gil([&] { return predict(model, to_span(cells), control); }));
}

LinkScorer make_scorer(const std::vector<GivenSets>& factors, const InputArray<std::int32_t>& core,
                       const SparseTensor& tensor, Threads threads, const py::object& progress) {
  const BooleanModel model = unpack(factors, core);
  const auto control = make_control(threads, progress);
  return without_gil([&] { return LinkScorer(model, tensor, control); });
}

auto score(const LinkScorer& scorer, const InputArray<std::int32_t>& cells, Threads threads,
           const py::object& progress) {
  const auto control = make_control(threads, progress);
  return to_array(without_gil([&] { return scorer.score(to_span(cells), control); }));
}

auto suggest(const LinkScorer& scorer, std::size_t count, Threads threads,
             const py::object& progress) {
  const auto control = make_control(threads, progress);
  Suggestions best = without_gil([&] { return scorer.suggest(count, control); });
  return std::pair(to_array(std::move(best.cells)), to_array(std::move(best.scores)));
}

auto multiply(const InputArray<std::uint8_t>& a, const InputArray<std::uint8_t>& b) {
  const auto view = [](const InputArray<std::uint8_t>& matrix) {
    return BooleanMatrix{to_span(matrix), static_cast<std::size_t>(matrix.shape(0)),
                         static_cast<std::size_t>(matrix.shape(1))};
  };
  const std::array matrices{view(a), view(b)};
  const auto control = make_control({}, py::none());
  return to_array(without_gil([&] { return boolean_product(matrices[0], matrices[1], control); }),
                  {a.shape(0), b.shape(1)});
}

}  // namespace

void bind_boolean(py::module_& module) {
  py::class_<LinkScorer>(module, "LinkScorer")
      .def(py::init(&make_scorer), "factors"_a, "core"_a, "tensor"_a, "threads"_a, "progress"_a)
      .def("score", &score, "cells"_a, "threads"_a, "progress"_a)
      .def("suggest", &suggest, "count"_a, "threads"_a, "progress"_a,
           "The cells, and their scores.");
  module.def("boolean_product", &multiply, "a"_a, "b"_a);
  module.def("boolean_cp", &fit_cp, "tensor"_a, "rank"_a, "method"_a, "search"_a, "threads"_a,
             "progress"_a, "Factors, core, missed ones, false ones, bits and objective.");
  module.def("boolean_tucker", &fit_tucker, "tensor"_a, "core_shape"_a, "search"_a, "threads"_a,
             "progress"_a, "Factors, core, missed ones, false ones, bits and objective.");
  module.def("walk_and_merge", &find_blocks, "tensor"_a, "density"_a, "walks"_a, "walk_length"_a,
             "min_ones"_a, "seed"_a, "threads"_a, "progress"_a,
             "The blocks' sides, and their ones.");
  module.def("boolean_errors", &compare, "factors"_a, "core"_a, "tensor"_a, "threads"_a,
             "progress"_a, "Missed ones and false ones.");
  module.def("boolean_predict", &evaluate, "factors"_a, "core"_a, "cells"_a, "threads"_a,
             "progress"_a);
}

}  // namespace tallynet::bindings
