// The working copy of a network that the rewrites of this folder change.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "network/reduce/logic/amounts.hpp"
#include "network/reduce/structure.hpp"

namespace tallynet::engine {

struct GateNode {
  int original = 0;  ///< The variable that it is, or that it was made for.
  int states = 0;
  Role role = Role::Free;
  std::vector<int> parents;
  const Gate* gate = nullptr;  ///< Declared, found in the table, or `rewritten`. Null for a table.
  std::shared_ptr<Gate> rewritten;
  int known = -1;  ///< Its state, if that is certain or Fixed.
  bool is_target = false;
  int children = 0;  ///< As last counted, among the nodes that matter.
  bool matters = false;

  /// The gate, first copied so that it can change.
  Gate& edit() {
    if (!rewritten) gate = (rewritten = std::make_shared<Gate>(*gate)).get();
    return *rewritten;
  }
  /// Makes the node a function of one other node, or with no parents a constant.
  void become(std::vector<int> new_parents, Gate new_gate) {
    parents = std::move(new_parents);
    gate = (rewritten = std::make_shared<Gate>(std::move(new_gate))).get();
  }

  [[nodiscard]] Output output() const { return {*gate, states}; }
  /// The total of two amounts. All totals past the output's last row act alike.
  [[nodiscard]] int combine(std::int64_t a, std::int64_t b) const {
    return output().row(gate->combine == Combine::Sum ? a + b : std::max(a, b));
  }
  [[nodiscard]] bool has_exact_inputs() const {
    return std::ranges::all_of(gate->inputs, [](const Input& input) { return is_exact(*input); });
  }
  /// Whether its parents' states fix its own.
  [[nodiscard]] bool is_deterministic() const {
    return gate != nullptr && output().is_function() && is_exact(gate->leak) && has_exact_inputs();
  }
  /// The least and the greatest row of the output that can occur.
  [[nodiscard]] Bounds rows() const;
};

/// Gives a gate its inputs anew, and merges two exact inputs from one parent.
class InputList {
 public:
  explicit InputList(std::size_t nodes) : position_(nodes, -1) {}

  /// Whether `add` would take it. Two noisy inputs from one parent cannot be merged.
  [[nodiscard]] bool accepts(int parent, const Contribution& input) const {
    return position_[parent] < 0 || (is_exact(input) && is_exact(*inputs[position_[parent]]));
  }
  void add(const GateNode& node, int parent, Input input);
  /// Takes out the input at a position, leaving a gap there.
  Input take(std::size_t position);
  /// Empties the list, and writes it into the node if `changed`.
  void finish(GateNode& node, bool changed);

  std::vector<int> parents;
  std::vector<Input> inputs;

 private:
  std::vector<int> position_;  ///< By node; -1 for one that is not in the list.
};

/// The rewrites, in the order in which they run. `order` lists nodes parents first.
///
/// Takes constant inputs into the leak, reads a copy or a negation from its source, and makes the
/// second of two equal gates a copy of the first.
void fold_constants_and_copies(std::vector<GateNode>& nodes, std::span<const int> order);
/// Gives gates that tally the same inputs one new parent, which does that for all of them.
void share_tallies(std::vector<GateNode>& nodes);
/// Moves the inputs of a gate that only one other gate uses into that gate. Returns the nodes that
/// it folded away; they include targets only with `folds_targets`.
std::vector<int> fold_chains(std::vector<GateNode>& nodes, std::span<const int> order,
                             bool folds_targets);

/// Equal for two gates with exact inputs exactly when they tally the same amounts of the same
/// parents.
std::vector<int> tally_signature(const GateNode& node);

}  // namespace tallynet::engine
