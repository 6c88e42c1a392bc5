#include "network/model/detect_gate.hpp"

namespace tallynet {

std::shared_ptr<const Gate> detect_gate(const DenseTable& table, Tolerance tolerance) {
  if (table.parent_states.size() < 2 || table.states < 2) return nullptr;
  // An OR is both; as a maximum its tally is narrower.
  const std::shared_ptr<const Gate> gate = detect_max(table, tolerance);
  return gate ? gate : detect_count(table, tolerance);
}

}  // namespace tallynet
