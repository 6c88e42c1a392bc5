// Answers a request on deterministic gates above independent events from a decision diagram.
//
// A join tree pays for every state of the variables that cross a cut. A diagram pays only for the
// different functions that are left, which in a fault tree can be far fewer.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "network/diagram/logic.hpp"
#include "network/run/runner.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::engine {

/// P(evidence), and its derivatives by the model's numbers. The inputs of And, Or and Not, which
/// are no parameters, are left out.
struct Derivatives {
  struct Entry {
    int factor = 0;
    int part = 0;  ///< As in model/parameter_layout.hpp.
    std::size_t place = 0;
    Wide value;
  };
  Wide total;
  std::vector<Entry> entries;

  void add_to(std::span<FactorGradient> factors, const Wide& scale) const;
};

/// A run reads the roots' present numbers. The diagram holds for as long as the model's zeros do.
/// Any thread may run it.
class Diagram {
 public:
  /// For marginals or derivatives. Null if the request is of another kind, or the diagram would
  /// pass the budget or cost more than `most_cost` to build.
  static std::shared_ptr<const Diagram> compile(const Model& model, const Request& request,
                                                double most_cost, const Budget& budget,
                                                Context& context);
  Diagram(const Model& model, const Request& request, diagram::Logic logic,
          diagram::Effort& effort);

  /// Adds each target's marginal to the zeros at out[target], unless the total is zero.
  /// Returns the total, P(evidence).
  Wide find_marginals(const Model& model, const Case& evidence, std::span<double* const> out,
                      Context& context) const;
  Derivatives derivatives(const Model& model, const Case& evidence, Context& context) const;

  diagram::Bdd bdd;
  diagram::Answers answers;
  Stats stats;
  double cost = 0;  ///< Of one run.
  double building_cost = 0;

 private:
  std::vector<int> target_events_;
};

}  // namespace tallynet::engine
