// The UAI format, which has no names: variables and states are numbered in their order.
#include <vector>

#include "formats/listing.hpp"
#include "formats/printer.hpp"

namespace tallynet::formats {

void print_uai(const Model& model, Printer& out) {
  require_chance_nodes(model, "UAI");
  require_small_gates(model, "UAI");
  const std::vector<Variable>& variables = model.variables();
  out << (model.is_bayesian() ? "BAYES\n" : "MARKOV\n") << variables.size() << '\n';
  for (const Variable& variable : variables) {
    out << (&variable == variables.data() ? "" : " ") << variable.states.size();
  }
  out << '\n' << model.factors().size() << '\n';
  for (const Factor& factor : model.factors()) {
    out << factor.scope.size() << ' ';
    out.join(factor.scope) << '\n';
  }
  std::vector<double> storage;
  for (int factor = 0; factor < std::ssize(model.factors()); ++factor) {
    const std::span<const double> table = entries_of(model, factor, storage);
    out << '\n' << table.size() << '\n';
    out.join(table) << '\n';
  }
}

}  // namespace tallynet::formats
