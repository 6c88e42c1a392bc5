#include "formats/node_list.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include "formats/entry_order.hpp"
#include "formats/limits.hpp"
#include "formats/note_text.hpp"
#include "formats/scanner.hpp"
#include "network/model/checks.hpp"
#include "support/indices.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax(",", "", 0);

/// A deterministic gate's total has a value for each row, and a query's work can grow with the
/// square of that. Past this many rows a table is much the faster.
constexpr std::size_t kMostGateRows = 128;

/// All the items in an element's text.
template <class ReadItem>
auto read_all(const std::string& node, std::string_view text, const ReadItem& read_item) {
  const Control control;
  try {
    Scanner in(text, "", kSyntax, control);
    std::vector<decltype(read_item(in))> items;
    while (in.peek() != Scanner::kEnd) items.push_back(read_item(in));
    return items;
  } catch (const FormatError& error) {
    const std::string message = error.what();
    throw ModelError("the table of " + in_quotes(node) + message.substr(message.find(": ")));
  }
}

std::vector<double> read_numbers(const std::string& node, std::string_view text) {
  return read_all(node, text, [](Scanner& in) { return in.number(); });
}

double product(const std::vector<Axis>& axes) {
  double entries = 1;
  for (const Axis& axis : axes) entries *= axis.size;
  return entries;
}

int declared_state(const Axis& axis, int state) {
  return axis.reversed ? axis.size - 1 - state : state;
}

}  // namespace

int NodeList::declare(std::string name, NodeType type, std::vector<std::string> states,
                      bool reversed) {
  if (reversed) std::ranges::reverse(states);
  Variable variable{std::move(name),
                    type == NodeType::Utility ? States(1) : States(std::move(states))};
  check_variable(variable);
  axes_.push_back({variable.states.size(), reversed});
  nodes_.push_back({{std::move(variable.name), std::move(variable.states)}, type});
  return static_cast<int>(nodes_.size()) - 1;
}

std::vector<Axis> NodeList::connect(int node, std::vector<int> parents) {
  FileNode& own = nodes_.at(node);
  if (std::exchange(own.defined, true)) throw ModelError(in_quotes(own.name) + " has two tables");
  std::vector<Axis> axes;
  axes.reserve(parents.size() + 1);
  for (const int parent : parents) axes.push_back(axes_.at(parent));
  own.parents = std::move(parents);
  return axes;
}

void NodeList::count_implied(int node, double entries) {
  implied_ += entries;
  if (implied_ > kMostImpliedEntries) refuse_implied("", nodes_[node].name, implied_);
}

void NodeList::check_count(int node, const char* what, std::size_t found, double needed) const {
  if (static_cast<double>(found) == needed) return;
  throw ModelError("the table of " + in_quotes(nodes_[node].name) + " has " +
                   std::to_string(found) + " " + what + " but needs " + number_text(needed));
}

void NodeList::set_table(int node, std::vector<int> parents, std::vector<double> entries) {
  std::vector<Axis> axes = connect(node, std::move(parents));
  if (nodes_[node].type == NodeType::Decision) return;
  axes.push_back(axes_[node]);
  check_count(node, "entries", entries.size(), product(axes));
  reverse_axes(entries, axes);
  nodes_[node].table = std::move(entries);
}

void NodeList::parse_table(int node, std::vector<int> parents, std::string_view entries,
                           EntryOrder order) {
  const std::string& name = nodes_.at(node).name;
  std::vector<double> table = read_numbers(name, entries);
  if (order == EntryOrder::PyAgrum || order == EntryOrder::Unstated) {
    std::vector<int> sizes;
    sizes.reserve(parents.size() + 1);
    for (const int parent : parents) sizes.push_back(axes_.at(parent).size);
    sizes.push_back(axes_[node].size);
    check_count(node, "entries", table.size(),
                std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies()));
    std::vector<double> reordered =
        in_standard_order(table, sizes, fastest_first(EntryOrder::PyAgrum, sizes.size()));
    if (order == EntryOrder::Unstated && reordered != table) {
      refuse_pyagrum_order("the table of " + in_quotes(name));
    }
    table = std::move(reordered);
  }
  set_table(node, std::move(parents), std::move(table));
}

void NodeList::parse_utility(int node, std::vector<int> parents, std::string_view values,
                             double weight) {
  set_table(node, std::move(parents), read_all(nodes_.at(node).name, values, [&](Scanner& in) {
              return weight * in.signed_number();
            }));
}

// As a gate, each parent adds its state times its stride. The total is then the number of the row.
void NodeList::set_deterministic(int node, std::vector<int> parents, std::vector<int> results) {
  const std::vector<Axis> axes = connect(node, std::move(parents));
  check_count(node, "resulting states", results.size(), product(axes));
  reverse_axes(results, axes);
  for (int& state : results) state = declared_state(axes_[node], state);
  double identities = 0;
  for (const Axis& axis : axes) identities += static_cast<double>(axis.size) * axis.size;
  const double entries = product(axes) * axes_[node].size;
  const bool as_table = results.size() > kMostGateRows;
  count_implied(node, as_table ? entries : identities);
  if (as_table) {
    std::vector<double>& table = nodes_[node].table;
    table.resize(static_cast<std::size_t>(entries));
    for (std::size_t row = 0; row < results.size(); ++row) {
      table.at(row * axes_[node].size + results[row]) = 1;
    }
    return;
  }
  Gate gate;
  auto stride = static_cast<int>(results.size());
  for (const Axis& axis : axes) {
    stride /= axis.size;
    const auto size = static_cast<std::size_t>(axis.size);
    Contribution digit{{}, std::vector<double>(size * size)};
    for (int state = 0; state < axis.size; ++state) {
      digit.amounts.push_back(state * stride);
      digit.probabilities[state * size + state] = 1;
    }
    gate.inputs.push_back(std::make_shared<const Contribution>(std::move(digit)));
  }
  gate.state_of_total = std::move(results);
  nodes_[node].gate = std::make_shared<const Gate>(std::move(gate));
}

void NodeList::set_noisy_max(int node, std::vector<int> parents, std::string_view strengths,
                             std::string_view rows) {
  const std::vector<Axis> axes = connect(node, std::move(parents));
  const std::string& name = nodes_[node].name;
  const int width = axes_[node].size;
  const std::vector<int> order =
      read_all(name, strengths, [](Scanner& in) { return in.index("a state's number"); });
  std::vector<double> numbers = read_numbers(name, rows);
  double parent_states = 0;
  for (const Axis& axis : axes) parent_states += axis.size;
  check_count(node, "strengths", order.size(), parent_states);
  check_count(node, "parameters", numbers.size(), (parent_states + 1) * width);
  if (weights_) normalise_weights(numbers, width);
  if (const RowSums sums = normalise_rows(numbers, width, Rows::Check); sums.bad_row >= 0) {
    throw ModelError("the parameters of " + in_quotes(name) + ": row " +
                     std::to_string(sums.bad_row + 1) + " sums to " + number_text(sums.bad_sum) +
                     ", not 1");
  }

  // GeNIe lists the strongest state first, so in the file's order its maximum is our NoisyMin.
  Gate gate{axes_[node].reversed ? GateKind::NoisyMax : GateKind::NoisyMin, Combine::Max};
  std::vector<int> levels = indices_below(width);
  for (const int level : levels) {
    gate.state_of_total.push_back(declared_state(axes_[node], width - 1 - level));
  }
  const double* row = numbers.data();
  const int* listed = order.data();
  for (const Axis& axis : axes) {
    Contribution input{levels, std::vector<double>(static_cast<std::size_t>(axis.size) * width)};
    std::vector<bool> seen(axis.size);
    for (int left = axis.size; left > 0; --left, ++listed, row += width) {
      if (*listed >= axis.size || seen[*listed]) {
        throw ModelError("the strengths of " + in_quotes(name) +
                         " must list each state of each parent once");
      }
      seen[*listed] = true;
      const auto state = static_cast<std::size_t>(declared_state(axis, *listed));
      std::reverse_copy(row, row + width, &input.probabilities[state * width]);
    }
    gate.inputs.push_back(std::make_shared<const Contribution>(std::move(input)));
  }
  gate.leak = {levels, {row, row + width}};
  std::ranges::reverse(gate.leak.probabilities);
  nodes_[node].gate = std::make_shared<const Gate>(std::move(gate));
}

int NodeList::previous(int node) {
  if (previous_.empty()) {  // A file from tallynet has its roots already.
    for (int root = 0; root < std::ssize(nodes_); ++root) {
      previous_.try_emplace(std::string(property_of(nodes_[root].notes, kPrevious)), root);
    }
  }
  const Variable original{nodes_.at(node).name, nodes_[node].states};
  const auto [entry, is_new] = previous_.try_emplace(original.name, std::ssize(nodes_));
  if (is_new) {
    nodes_.push_back(previous_root(original));
    axes_.push_back(axes_[node]);
  }
  return entry->second;
}

int NodeList::later(int node) {
  const Axis axis = axes_.at(node);
  later_.push_back({node, static_cast<int>(nodes_.size())});
  nodes_.push_back({{nodes_[node].name, nodes_[node].states}});
  axes_.push_back(axis);
  return later_.back().placeholder;
}

void NodeList::hold(int node) {
  std::vector<int> same = indices_below(axes_.at(node).size);
  const int root = previous(node);
  set_deterministic(later(node), {root}, std::move(same));
}

Network NodeList::finish() {
  for (const FileNode& node : nodes_) {
    if (!node.defined && node.type != NodeType::Decision) {
      throw ModelError(in_quotes(node.name) + " has no table");
    }
  }
  axes_.clear();
  if (!later_.empty()) join_steps(nodes_, std::exchange(later_, {}));
  return assemble(std::exchange(nodes_, {}), std::exchange(network_notes_, {}), weights_);
}

}  // namespace tallynet::formats
