// Tables, and the kinds whose gates take a maximum.
#include "network/model/lower.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/model/checks.hpp"
#include "network/model/messages.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

NodeDraft::NodeDraft(const Model& model, std::string name, const std::optional<States>& states,
                     std::string on)
    : node{std::move(name), states.value_or(States())},
      model_(model),
      has_states_(states.has_value()),
      on_(std::move(on)) {
  // Some kinds allocate by the number of states, before the network checks the node.
  if (node.states.size() < 1 || node.states.size() > kMostStates)
    check_variable({node.name, node.states});
}

void NodeDraft::refuse(const std::string& fault) const {
  throw ModelError("node " + in_quotes(node.name) + ": " + fault);
}

const Variable& NodeDraft::add_parent(const std::string& name) {
  const int parent = model_.find(name);
  if (name == node.name) refuse("it cannot be its own parent; that is a cycle");
  if (parent < 0) refuse("among its parents: " + no_variable(name, model_));
  node.parents.push_back(parent);
  return model_.variables()[parent];
}

int NodeDraft::counted_state(const Parent& parent, const Variable& variable) const {
  const States& states = variable.states;
  const int state = parent.state ? states.find(*parent.state) : states.on_state();
  if (state >= 0) return state;
  if (parent.state) refuse(unknown_state(*parent.state, variable));
  refuse("its parent " + in_quotes(parent.name) +
         " has no single true state; name the state that counts, as in (" + in_quotes(parent.name) +
         ", " + in_quotes(states[states.size() - 1]) + "), or give that parent on=");
}

int NodeDraft::named_states() const { return has_states_ ? node.states.size() : 0; }

void NodeDraft::set_states(int count) {
  if (named_states() == 0) {
    if (node.states.size() != count) node.states = States(count);
  } else if (named_states() != count) {
    refuse("it has " + std::to_string(count) + " states, but " + std::to_string(named_states()) +
           " are named");
  }
}

int NodeDraft::set_two_states() {
  set_states(2);
  set_on();
  if (node.states.on_state() >= 0) return node.states.on_state();
  check_variable({node.name, node.states});
  refuse("neither " + in_quotes(node.states[0]) + " nor " + in_quotes(node.states[1]) +
         " is its one true state; say in which it is on: on=" + in_quotes(node.states[0]) +
         " or on=" + in_quotes(node.states[1]));
}

void NodeDraft::set_on() {
  if (on_.empty()) return;
  const int state = node.states.find(on_);
  if (state < 0) refuse("it cannot be on, since " + unknown_state(on_, {node.name, node.states}));
  node.states = node.states.with_on(state);
}

void NodeDraft::check_probability(double value, const char* what) const {
  if (value >= 0 && value <= 1) return;
  refuse(std::string(what) + " must be between 0 and 1, not " +
         (std::isnan(value) ? "NaN" : number_text(value)));
}

int NodeDraft::check_rows(std::vector<double>& values, std::size_t rows, int width,
                          const std::string& what) const {
  if (width == 0) width = static_cast<int>(std::max<std::size_t>(values.size() / rows, 1));
  clear_negative_rounding(values);
  const std::string fault = entries_fault(values, static_cast<double>(rows) * width);
  if (!fault.empty()) refuse(what + " " + fault + " (" + std::to_string(rows) + " rows)");
  const RowSums sums = normalise_rows(values, width, Rows::Check);
  if (sums.bad_row >= 0) {
    refuse("row " + std::to_string(sums.bad_row) + " of " + what + " sums to " +
           number_text(sums.bad_sum) + ", not 1");
  }
  return width;
}

void add_binary_input(Gate& gate, int states, int counted, Chances if_counted, Chances otherwise) {
  std::vector<double> rows(2 * static_cast<std::size_t>(states));
  for (int state = 0; state < states; ++state) {
    std::ranges::copy(state == counted ? if_counted : otherwise, &rows[2 * state]);
  }
  auto& inputs = gate.inputs;
  if (!inputs.empty() && inputs.back()->counted_state == counted &&
      inputs.back()->probabilities == rows) {
    inputs.push_back(inputs.back());
  } else {
    inputs.push_back(
        std::make_shared<const Contribution>(Contribution{{0, 1}, std::move(rows), counted}));
  }
}

std::vector<Link> certain_links(const Parents& parents) {
  std::vector<Link> links;
  links.reserve(parents.size());
  for (const Parent& parent : parents) links.push_back({parent});
  return links;
}

void reverse_rows(std::vector<double>& rows, int width) {
  for (auto row = rows.begin(); row != rows.end(); row += width) std::reverse(row, row + width);
}

namespace {

void lower_kind(NodeDraft& draft, Bernoulli kind) {
  draft.check_probability(kind.probability, "the probability");
  draft.node.table.assign(2, 1 - kind.probability);
  draft.node.table[draft.set_two_states()] = kind.probability;
  draft.node.bernoulli = true;
}

void lower_kind(NodeDraft& draft, Table kind) {
  double rows = 1;
  for (const std::string& parent : kind.parents) rows *= draft.add_parent(parent).states.size();
  if (draft.named_states() == 0) {
    const double width = std::ceil(static_cast<double>(kind.values.size()) / rows);
    draft.set_states(static_cast<int>(std::clamp<double>(width, 1, kMostStates + 1)));
  }
  draft.node.table = std::move(kind.values);
}

/// Total 1 means that some input fired. For the ORs an input fires when its parent counts, and
/// that turns the node on; for the ANDs it fires when the parent does not, and turns the node off.
void lower_logic(NodeDraft& draft, GateKind kind, const std::vector<Link>& links, double leak = 0) {
  const bool is_and = kind == GateKind::And || kind == GateKind::NoisyAnd;
  Gate gate{kind, Combine::Max};
  gate.inputs.reserve(links.size());
  for (const auto& [parent, link] : links) {
    const Variable& variable = draft.add_parent(parent.name);
    draft.check_probability(link, "a link");
    const Chances fires{1 - link, link};
    const Chances rests{1, 0};
    add_binary_input(gate, variable.states.size(), draft.counted_state(parent, variable),
                     is_and ? rests : fires, is_and ? fires : rests);
  }
  draft.check_probability(leak, "the leak");
  if (kind == GateKind::NoisyOr || kind == GateKind::NoisyAnd) {
    gate.leak = {{0, 1}, {1 - leak, leak}};
  }
  const int on = draft.set_two_states();
  const int if_fired = is_and || kind == GateKind::Not ? 1 - on : on;
  gate.state_of_total = {1 - if_fired, if_fired};
  draft.node.gate = std::make_shared<const Gate>(std::move(gate));
}

void lower_kind(NodeDraft& draft, const And& kind) {
  lower_logic(draft, GateKind::And, certain_links(kind.parents));
}

void lower_kind(NodeDraft& draft, const Or& kind) {
  lower_logic(draft, GateKind::Or, certain_links(kind.parents));
}

void lower_kind(NodeDraft& draft, Not kind) {
  lower_logic(draft, GateKind::Not, {{std::move(kind.parent)}});
}

void lower_kind(NodeDraft& draft, const NoisyOr& kind) {
  lower_logic(draft, GateKind::NoisyOr, kind.links, kind.leak);
}

void lower_kind(NodeDraft& draft, const NoisyAnd& kind) {
  lower_logic(draft, GateKind::NoisyAnd, kind.links, kind.leak);
}

/// An amount is a state's position: from the first for NoisyMax, and from the last for NoisyMin.
void lower_graded(NodeDraft& draft, GateKind kind, std::vector<GradedLink> links,
                  std::vector<double> leak) {
  int width = draft.named_states();
  const auto proposals = [&](std::vector<double> table, int rows, const std::string& what) {
    width = draft.check_rows(table, rows, width, what);
    if (kind == GateKind::NoisyMin) reverse_rows(table, width);
    return Contribution{indices_below(width), std::move(table)};
  };
  Gate gate{kind, Combine::Max};
  for (auto& [parent, table] : links) {
    const int rows = draft.add_parent(parent).states.size();
    gate.inputs.push_back(std::make_shared<const Contribution>(
        proposals(std::move(table), rows, "the link from " + in_quotes(parent))));
  }
  if (leak.empty()) {
    if (width == 0) draft.refuse("it needs a link, a leak or named states");
    leak.resize(width);
    (kind == GateKind::NoisyMin ? leak.back() : leak.front()) = 1;
  }
  gate.leak = proposals(std::move(leak), 1, "the leak");
  gate.state_of_total = gate.leak.amounts;
  if (kind == GateKind::NoisyMin) std::ranges::reverse(gate.state_of_total);
  draft.set_states(width);
  draft.node.gate = std::make_shared<const Gate>(std::move(gate));
}

void lower_kind(NodeDraft& draft, NoisyMax kind) {
  lower_graded(draft, GateKind::NoisyMax, std::move(kind.links), std::move(kind.leak));
}

void lower_kind(NodeDraft& draft, NoisyMin kind) {
  lower_graded(draft, GateKind::NoisyMin, std::move(kind.links), std::move(kind.leak));
}

void lower_kind(NodeDraft& draft, const Decision& kind) {
  std::vector<int> sizes;
  sizes.reserve(kind.parents.size());
  for (const std::string& parent : kind.parents) {
    sizes.push_back(draft.add_parent(parent).states.size());
  }
  draft.node.gate = decision_gate(sizes, draft.node.states.size());
}

/// Leaves the values in the draft's table, from which `lower_utility` takes them.
void lower_kind(NodeDraft& draft, Utility kind) {
  double entries = 1;
  for (const std::string& parent : kind.parents) entries *= draft.add_parent(parent).states.size();
  if (static_cast<double>(kind.values.size()) != entries) {
    draft.refuse("it has " + std::to_string(kind.values.size()) +
                 " values where its parents need " + number_text(entries));
  }
  if (!std::ranges::all_of(kind.values, [](double value) { return std::isfinite(value); })) {
    draft.refuse("a utility must be a finite number");
  }
  draft.node.table = std::move(kind.values);
}

}  // namespace

std::shared_ptr<const Gate> decision_gate(const std::vector<int>& parent_states, int states) {
  check_range("the number of choices", states, 1, kMostStates);
  Gate gate{GateKind::Decision};
  for (const int size : parent_states) {
    check_range("a parent's number of states", size, 1, kMostStates);
    gate.inputs.push_back(
        std::make_shared<const Contribution>(Contribution{{0}, {}, -1, std::vector<int>(size)}));
  }
  gate.output_table.assign(states, 1.0 / states);
  return std::make_shared<const Gate>(std::move(gate));
}

Node lower(const Model& model, std::string name, Declaration declaration) {
  NodeDraft draft(model, std::move(name), declaration.states, std::move(declaration.on));
  std::visit([&](auto& chosen) { lower_kind(draft, std::move(chosen)); }, declaration.kind);
  draft.set_on();
  return std::move(draft.node);
}

UtilityTable lower_utility(const Model& model, std::string name, Declaration declaration) {
  if (declaration.states || !declaration.on.empty()) {
    throw ModelError("the utility " + in_quotes(name) + " can have no states");
  }
  Node node = lower(model, std::move(name), std::move(declaration));
  if (const std::string fault = scope_fault(node.parents, model.variables()); !fault.empty()) {
    throw ModelError("the parents of " + in_quotes(node.name) + ": " + fault);
  }
  return {std::move(node.name), std::move(node.parents), std::move(node.table)};
}

}  // namespace tallynet
