// Diagnosis, time and decisions.
#include "call.hpp"
#include "names.hpp"
#include "tallynet/decisions.hpp"
#include "tallynet/diagnosis.hpp"
#include "tallynet/dynamic.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::bindings {
namespace {

using namespace pybind11::literals;
using Numbers = py::array_t<double>;
using Sequence = std::pair<Indices, Indices>;

/// Each block is (node, name, parent, width, offset, size, whether it is a single probability).
auto find_sensitivity(const Call& call, const py::object& variable, const py::object& state) {
  const Finding of = to_finding(call.model, variable, state);
  Sensitivity found =
      without_gil([&] { return sensitivity(call.model, of, call.evidence, call.options); });
  std::vector<std::tuple<int, std::string, int, int, std::size_t, std::size_t, bool>> blocks;
  for (const ParameterBlock& block : parameter_blocks(call.model))
    blocks.emplace_back(block.factor, block.name, block.parent, block.width, block.offset,
                        block.size, block.single);
  return std::tuple(found.value, std::move(blocks), to_array(parameter_values(call.model)),
                    to_array(std::move(found.slopes)), to_array(std::move(found.evidence_slopes)));
}

auto find_strategy(const Call& call) {
  Strategy found =
      without_gil([&] { return decide(Network(call.model), call.evidence, call.options); });
  std::vector<std::tuple<int, std::vector<int>, py::array_t<int>>> policies;
  policies.reserve(found.policies.size());
  for (Policy& policy : found.policies)
    policies.emplace_back(policy.decision, std::move(policy.given),
                          to_array(std::move(policy.choices)));
  return std::tuple(found.expected_utility, std::move(policies), std::move(found.network));
}

Numbers find_expected_utilities(const Call& call) {
  return to_array(without_gil([&] {
    return expected_utilities(Network(call.model),
                              call.options.targets.value_or(std::vector<int>()), call.evidence,
                              call.options);
  }));
}

BatchTuple follow(const Dynamic& chain, const Call& call, const Sequence& steps, bool smooths) {
  const Cases cases = to_cases(steps.first, steps.second);
  return to_tuple(call.model, without_gil([&] {
                    return smooths ? chain.smooth(cases, call.options)
                                   : chain.filter(cases, call.options);
                  }));
}

std::tuple<Network, double, std::vector<double>, bool> fit_sequences(
    const Dynamic& chain, const Call& call, const std::vector<Sequence>& sequences,
    const Maximiser& maximiser, int starts, int max_iterations, double tolerance,
    std::uint64_t seed) {
  std::vector<Cases> all;
  all.reserve(sequences.size());
  for (const auto& [variables, states] : sequences) all.push_back(to_cases(variables, states));
  const FitOptions options{call.options, starts, max_iterations, tolerance, seed};
  Fit found = without_gil([&] { return chain.fit(all, maximiser, options); });
  return {std::move(found.network), found.log_likelihood, std::move(found.history),
          found.converged};
}

/// An update changes the tracker without the GIL, so another thread must not use it meanwhile.
class GuardedTracker {
 public:
  explicit GuardedTracker(const Dynamic& chain) : tracker_(chain) {}

  [[nodiscard]] std::unique_ptr<GuardedTracker> copy() const {
    refuse_if_busy();
    return std::make_unique<GuardedTracker>(*this);
  }

  PosteriorTuple update(const Call& call) {
    refuse_if_busy();
    const auto running = std::make_shared<bool>();
    running_ = running;
    return to_tuple(without_gil([&] { return tracker_.update(call.evidence, call.options); }));
  }

 private:
  void refuse_if_busy() const {
    if (!running_.expired()) throw Error("the tracker is in the middle of another update");
  }

  Tracker tracker_;
  std::weak_ptr<bool> running_;  ///< Expires when the update ends, by an exception too.
};

}  // namespace

void bind_modelling(py::module_& module) {
  module.def(
      "independent",
      [](const Model& model, const py::object& a, const py::object& b, const py::object& given) {
        return independent(model, to_variables(model, a), to_variables(model, b),
                           to_variables(model, given));
      },
      "model"_a, "a"_a, "b"_a, "given"_a);
  module.def("sensitivity", &find_sensitivity, "call"_a, "variable"_a, "state"_a);
  module.def("decide", &find_strategy, "call"_a);
  module.def("expected_utilities", &find_expected_utilities, "call"_a, "Given the call's targets.");
  py::class_<Dynamic>(module, "Dynamic")
      .def(py::init<Network, std::vector<std::pair<int, int>>>(), "step"_a, "previous"_a)
      .def(
          "unroll",
          [](const Dynamic& chain, py::ssize_t steps) {
            Dynamic::Unrolled whole = without_gil([&] { return chain.unroll(steps); });
            return std::pair(std::move(whole.network),
                             to_array(std::move(whole.variables),
                                      {steps, std::ssize(chain.step().variables())}));
          },
          "steps"_a)
      .def("follow", &follow, "call"_a, "steps"_a, "smooths"_a)
      .def("fit", &fit_sequences, "call"_a, "sequences"_a, "maximiser"_a, "starts"_a,
           "max_iterations"_a, "tolerance"_a, "seed"_a);
  py::class_<GuardedTracker>(module, "Tracker")
      .def(py::init<const Dynamic&>(), "chain"_a)
      .def("copy", &GuardedTracker::copy)
      .def("update", &GuardedTracker::update, "call"_a);
}

}  // namespace tallynet::bindings
