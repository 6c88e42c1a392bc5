#include "tallynet/bulk.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <valarray>

#include "bindings.hpp"
#include "costs.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;

template <class T>
std::span<const T> view(const InputArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

CellNames names_of(const std::string& prefix, const py::array& cells) {
  return {prefix, std::vector<int>(cells.shape(), cells.shape() + cells.ndim())};
}

/// For small arrays a copy is quicker than the capsule of to_array.
py::array_t<int> copied(const std::vector<int>& values) {
  py::array_t<int> array(std::ssize(values));
  std::ranges::copy(values, array.mutable_data());
  return array;
}

/// The last two axes of `grids` make one problem, whose cells show a count or else are unknown.
/// The log evidence and the figures are the last problem's.
std::tuple<py::array_t<double>, double, Figures> infer_grids(
    const std::string& cell_prefix, const std::string& count_prefix,
    const InputArray<std::int8_t>& grids, const InputArray<int>& rows, double probability,
    std::optional<int> total, Threads threads, const py::object& memory,
    const py::object& progress) {
  const QueryOptions options{make_control(threads, progress), {}, to_budget(memory)};
  const std::vector shape{static_cast<int>(grids.shape(grids.ndim() - 2)),
                          static_cast<int>(grids.shape(grids.ndim() - 1))};
  std::vector<int> counts(static_cast<std::size_t>(shape[0]) * shape[1]);
  std::valarray<bool> unknown(counts.size());
  const ExactCounts given{{cell_prefix, shape},
                          {begin(unknown), end(unknown)},
                          {count_prefix, shape},
                          counts,
                          view(rows),
                          probability,
                          total};
  py::array_t<double> probabilities(std::vector(grids.shape(), grids.shape() + grids.ndim()));
  CellPosterior found;
  without_gil([&, all = view(grids), out = probabilities.mutable_data()] {
    for (std::size_t at = 0; at < all.size(); at += counts.size()) {
      std::ranges::copy(all.subspan(at, counts.size()), counts.begin());
      std::ranges::transform(counts, begin(unknown), [](int count) { return count < 0; });
      found = infer_cells(given, options);
      std::ranges::copy(found.probabilities, out + at);
    }
  });
  return {std::move(probabilities), found.log_evidence, figures(found.stats)};
}

}  // namespace

void bind_bulk(py::module_& module) {
  module.def("infer_grids", &infer_grids, "cell_prefix"_a, "count_prefix"_a, "grids"_a, "rows"_a,
             "probability"_a, "total"_a, "threads"_a, "memory"_a, "progress"_a);
  // These keep the GIL, which is what guards a network while it changes.
  module.def(
      "add_bernoullis",
      [](Network& network, const std::string& prefix, const InputArray<bool>& unknown,
         const InputArray<double>& probabilities) {
        return copied(
            add_bernoullis(network, names_of(prefix, unknown), view(unknown), view(probabilities)));
      },
      "network"_a, "prefix"_a, "unknown"_a, "probabilities"_a);
  module.def(
      "add_observed_counts",
      [](Network& network, const std::string& prefix, const InputArray<int>& counts,
         const InputArray<int>& sources, const InputArray<int>& rows, double sensitivity,
         double specificity) {
        return copied(add_observed_counts(network, names_of(prefix, counts), view(counts),
                                          {view(sources), view(rows), sensitivity, specificity}));
      },
      "network"_a, "prefix"_a, "counts"_a, "sources"_a, "rows"_a, "sensitivity"_a, "specificity"_a);
}

}  // namespace tallynet::bindings
