#include "learning/columns.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "network/model/checks.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::learning {

std::vector<Column> columns_of(const std::vector<Variable>& variables, const Cases& cases) {
  if (!cases.row_starts.empty() || cases.states.size() != cases.rows * cases.variables.size()) {
    throw EvidenceError("learning needs a table of cases with rows x columns cells");
  }
  if (const std::string fault = scope_fault(cases.variables, variables); !fault.empty()) {
    throw EvidenceError("the columns of the cases: " + fault);
  }
  std::vector<Column> columns(variables.size());
  for (std::size_t at = 0; at < cases.variables.size(); ++at) {
    const Variable& variable = variables[cases.variables[at]];
    const auto states = cases.states.subspan(at * cases.rows, cases.rows);
    std::int32_t least = 0;
    std::int32_t most = -1;
    for (const std::int32_t state : states) {
      least = std::min(least, state);
      most = std::max(most, state);
    }
    if (least < -1 || most >= variable.states.size()) {
      throw EvidenceError(in_quotes(variable.name) + " has no state number " +
                          std::to_string(least < -1 ? least : most));
    }
    columns[cases.variables[at]] = {states, least < 0, most >= 0};
  }
  return columns;
}

}  // namespace tallynet::learning
