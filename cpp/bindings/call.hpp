// The arguments of a query on their way in, and the answers that several queries share on their way
// out. Answers cross as plain tuples, from which Python makes its views only when asked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "costs.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::bindings {

using Indices = InputArray<std::int32_t>;
using Starts = InputArray<std::size_t>;

/// A query's arguments. It holds a snapshot of the model, so the network may be edited meanwhile.
struct Call {
  Model model;
  Evidence evidence;
  py::object progress;  ///< The options borrow it.
  QueryOptions options;
};

/// From a row of states for each variable, or with `row_starts` from a list of cells. The arrays of
/// states and starts must outlive the result.
inline Cases to_cases(const Indices& variables, const Indices& states,
                      const std::optional<Starts>& row_starts = {}) {
  Cases cases{to_vector(variables), 0, to_span(states)};
  if (row_starts && row_starts->size() > 0) {
    cases.row_starts = to_span(*row_starts);
    cases.rows = cases.row_starts.size() - 1;
  } else if (states.ndim() == 2 && states.shape(0) == variables.size()) {
    cases.rows = states.shape(1);
  } else {
    throw EvidenceError("cases need a row of states for each variable");
  }
  return cases;
}

using PosteriorTuple = std::tuple<py::array_t<int>, py::array_t<std::size_t>, py::array_t<double>,
                                  double, Figures, bool, std::vector<std::string>>;

inline PosteriorTuple to_tuple(Posterior found) {
  return {to_array(std::move(found.variables)),
          to_array(std::move(found.offsets)),
          to_array(std::move(found.probabilities)),
          found.log_evidence,
          figures(found.stats),
          found.approximate,
          std::move(found.failures)};
}

using BatchTuple =
    std::tuple<std::vector<int>, std::vector<py::array_t<double>>, py::array_t<double>, Figures>;

inline BatchTuple to_tuple(const Model& model, BatchPosterior found) {
  std::vector<py::array_t<double>> tables;
  tables.reserve(found.variables.size());
  for (std::size_t i = 0; i < found.variables.size(); ++i) {
    const py::ssize_t width = model.variables()[found.variables[i]].states.size();
    tables.push_back(
        to_array(std::move(found.probabilities[i]), {std::ssize(found.log_evidence), width}));
  }
  return {std::move(found.variables), std::move(tables), to_array(std::move(found.log_evidence)),
          figures(found.stats)};
}

}  // namespace tallynet::bindings
