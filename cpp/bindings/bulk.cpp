// Many like nodes from arrays.
#include "tallynet/bulk.hpp"

#include <string>

#include "bindings.hpp"

namespace tallynet::bindings {
namespace {

using namespace py::literals;

CellNames names_of(const std::string& prefix, const py::array& cells) {
  return {prefix, std::vector<int>(cells.shape(), cells.shape() + cells.ndim())};
}

}  // namespace

void bind_bulk(py::module_& module) {
  // These keep the GIL, which is what guards a network while it changes.
  module.def(
      "add_bernoullis",
      [](Network& network, const std::string& prefix, const InputArray<bool>& unknown,
         const InputArray<double>& probabilities) {
        return to_array(add_bernoullis(network, names_of(prefix, unknown), to_span(unknown),
                                       to_span(probabilities)));
      },
      "network"_a, "prefix"_a, "unknown"_a, "probabilities"_a);
  module.def(
      "add_observed_counts",
      [](Network& network, const std::string& prefix, const InputArray<int>& counts,
         const InputArray<int>& sources, const InputArray<int>& rows, double sensitivity,
         double specificity) {
        return to_array(
            add_observed_counts(network, names_of(prefix, counts), to_span(counts),
                                {to_span(sources), to_span(rows), sensitivity, specificity}));
      },
      "network"_a, "prefix"_a, "counts"_a, "sources"_a, "rows"_a, "sensitivity"_a, "specificity"_a);
}

}  // namespace tallynet::bindings
