// Files often spell OR(a, b, c, d) as OR(a, OR(b, OR(c, d))). That chain forces one order on the
// planner, while one gate lets it bring the inputs in wherever they are at hand.
#include <optional>

#include "network/reduce/logic/gate_network.hpp"

namespace tallynet::engine {
namespace {

/// How an inner gate's amounts count in the outer gate.
struct Transfer {
  std::vector<int> amount_of_total;  ///< Under Max: for each row of the inner gate's output.
  int offset = 0;  ///< Under Sum: the inner total counts as offset + slope * total.
  std::int64_t slope = 0;
};

/// Empty unless the outer gate would reach the same total from the inner gate's inputs.
std::optional<Transfer> find_transfer(const GateNode& outer, const Contribution& link,
                                      const GateNode& inner) {
  if (inner.gate == nullptr || inner.parents.empty() ||
      inner.gate->combine != outer.gate->combine || !inner.output().is_function() ||
      !is_exact(link)) {
    return std::nullopt;
  }
  const Output output = inner.output();
  const auto brings = [&](int total) {
    return outer.combine(amount_of(link, output.state(output.row(total))), 0);
  };
  Transfer transfer;
  if (outer.gate->combine == Combine::Max) {
    for (int total = 0; total <= output.last_row(); ++total)
      transfer.amount_of_total.push_back(brings(total));
    if (!std::ranges::is_sorted(transfer.amount_of_total)) return std::nullopt;
    return transfer;
  }
  transfer.offset = brings(0);
  transfer.slope = brings(1) - brings(0);
  if (transfer.slope < 0) return std::nullopt;
  // If the inner total can pass its last row, then the outer gate must have stopped counting too.
  std::int64_t most = inner.gate->leak.amounts.back();
  for (const Input& input : inner.gate->inputs) most += input->amounts.back();
  for (int total = 2; total <= std::min<std::int64_t>(most, output.last_row() + 1); ++total) {
    if (brings(total) != outer.combine(transfer.offset, transfer.slope * total))
      return std::nullopt;
  }
  return transfer;
}

class ChainFolder {
 public:
  ChainFolder(std::vector<GateNode>& nodes, bool folds_targets)
      : nodes_(nodes), folds_targets_(folds_targets), list_(nodes.size()) {}

  std::vector<int> folded;

  void visit(GateNode& outer) {
    if (!outer.matters || outer.gate == nullptr) return;
    for (std::size_t i = 0; i < outer.parents.size(); ++i)
      list_.add(outer, outer.parents[i], outer.gate->inputs[i]);
    const std::size_t before = folded.size();
    for (std::size_t i = 0; i < list_.parents.size(); ++i) try_to_fold(outer, i);
    list_.finish(outer, folded.size() > before);
  }

 private:
  /// The inner gate's inputs join the end of the list, and so get their turn.
  void try_to_fold(GateNode& outer, std::size_t position) {
    const int variable = list_.parents[position];
    GateNode& inner = nodes_[variable];
    if (inner.children != 1 || inner.role != Role::Free || (inner.is_target && !folds_targets_))
      return;
    const std::optional<Transfer> found = find_transfer(outer, *list_.inputs[position], inner);
    if (!found) return;
    for (std::size_t i = 0; i < inner.parents.size(); ++i) {
      if (!list_.accepts(inner.parents[i], *inner.gate->inputs[i])) return;
    }

    const Transfer& transfer = *found;
    const auto change = [&](int amount) {
      return transfer.amount_of_total.empty()
                 ? outer.combine(transfer.slope * amount, 0)
                 : transfer.amount_of_total[inner.output().row(amount)];
    };
    list_.take(position);
    for (std::size_t i = 0; i < inner.parents.size(); ++i) {
      const Input& input = inner.gate->inputs[i];
      const bool same = std::ranges::all_of(input->amounts, [&](int a) { return change(a) == a; });
      list_.add(outer, inner.parents[i],
                same ? input : std::make_shared<const Contribution>(with_amounts(*input, change)));
    }
    Contribution leak = with_amounts(inner.gate->leak, [&](int amount) {
      return outer.combine(transfer.offset, change(amount));
    });
    if (!is_exact(leak)) {
      // Multiplying leaks could underflow. This one becomes an input from a node with one state.
      list_.add(outer, variable, std::make_shared<const Contribution>(std::move(leak)));
    } else if (const int constant = amount_of(leak); constant > 0) {
      outer.edit().leak = with_amounts(outer.gate->leak,
                                       [&](int amount) { return outer.combine(amount, constant); });
    }
    inner.states = 1;
    inner.become({}, {.state_of_total = {0}});
    folded.push_back(variable);
  }

  std::vector<GateNode>& nodes_;
  bool folds_targets_;
  InputList list_;
};

}  // namespace

std::vector<int> fold_chains(std::vector<GateNode>& nodes, std::span<const int> order,
                             bool folds_targets) {
  ChainFolder folder(nodes, folds_targets);
  // From the children up, each input is copied once however long its chain.
  for (std::size_t i = order.size(); i-- > 0;) folder.visit(nodes[order[i]]);
  return std::move(folder.folded);
}

}  // namespace tallynet::engine
