// Which arcs a search may add and must keep, and the graph that it starts from.
#pragma once

#include <cstddef>
#include <vector>

#include "learning/complete_rows.hpp"
#include "tallynet/learning.hpp"

namespace tallynet::learning {

class ArcRules {
 public:
  /// Refuses rules that contradict each other. A constant variable gets no arc unless required.
  ArcRules(const std::vector<Variable>& variables, const std::vector<bool>& constant,
           const StructureOptions& options);

  [[nodiscard]] bool allows(int parent, int child) const { return allowed_[child][parent]; }
  [[nodiscard]] const VariableSet& required(int child) const { return required_[child]; }
  [[nodiscard]] bool is_required(int parent, int child) const;
  [[nodiscard]] bool has_room(std::size_t parents) const { return parents < max_parents_; }
  /// The order that the search starts from. Required parents come before their children. After that
  /// the starting graph decides, then the tiers, and then chance.
  [[nodiscard]] const std::vector<int>& first_order() const { return first_order_; }
  /// The parents in the starting graph, as far as the rules allow them.
  [[nodiscard]] const std::vector<VariableSet>& first_parents() const { return first_parents_; }

 private:
  std::vector<std::vector<bool>> allowed_;
  std::vector<VariableSet> required_;
  std::size_t max_parents_;
  std::vector<int> first_order_;
  std::vector<VariableSet> first_parents_;
};

}  // namespace tallynet::learning
