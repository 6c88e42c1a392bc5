#include "formats/two_slices.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

#include "formats/limits.hpp"
#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "network/model/gate_table.hpp"
#include "network/model/messages.hpp"
#include "network/model/strided.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

using Scope = std::vector<int>;

Scope joined(Scope scope, std::span<const int> more) {
  scope.insert(scope.end(), more.begin(), more.end());
  return scope;
}

bool contains(std::span<const int> scope, int variable) {
  return std::ranges::find(scope, variable) != scope.end();
}

/// Moves tables from one scope to another.
class Reshaper {
 public:
  explicit Reshaper(std::vector<int> sizes) : sizes_(std::move(sizes)) {}

  /// The table is repeated along an axis that it lacks, and taken at the first state of an axis
  /// that `to` lacks.
  std::vector<double> operator()(const double* table, std::span<const int> from,
                                 std::span<const int> to, const std::string& name) {
    std::vector<Stride> axes;
    double entries = 1;
    for (const int variable : to) {
      std::size_t step = 1;
      auto axis = from.rbegin();
      for (; axis != from.rend() && *axis != variable; ++axis) step *= sizes_[*axis];
      axes.push_back({static_cast<std::size_t>(sizes_[variable]), axis == from.rend() ? 0 : step});
      entries *= sizes_[variable];
    }
    made_ += entries;
    if (made_ > kMostTableEntries) {
      refuse_size("with " + in_quotes(name) + ", the tables of the temporal network need", made_,
                  "entries", kMostTableEntries, {name});
    }
    return gather(table, axes);
  }

 private:
  std::vector<int> sizes_;
  double made_ = 0;
};

std::vector<double> table_of(const Node& node, const std::vector<FileNode>& nodes) {
  if (!node.gate) return node.table;
  return expand_gate(*node.gate, sizes_of(node.parents, nodes), node.states.size(),
                     kMostImpliedEntries);
}

/// Adds "started before" and "started".
void add_clock(std::vector<FileNode>& nodes, const std::string& name) {
  const Variable started{name, States({"no", "yes"})};
  nodes.push_back(previous_root(started));
  nodes.back().table = {1, 0};
  nodes.push_back({{started.name, started.states, {}, {0, 1}}});
}

/// The root "started before" of a pair like that of `add_clock`, or -1. `stands_for` has, for each
/// root with the note "previous", the node that it names, and -1 for all other nodes.
int find_clock(const Model& model, const std::vector<int>& stands_for) {
  std::vector<bool> is_parent(stands_for.size());
  for (int node = 0; node < std::ssize(stands_for); ++node) {
    for (const int parent : parents_of(model, node)) is_parent[parent] = true;
  }
  for (int root = 0; root < std::ssize(stands_for); ++root) {
    const int started = stands_for[root];
    if (started >= 0 && !is_parent[started] &&
        model.factors()[root].values == std::vector{1.0, 0.0} &&
        model.factors()[started].values == std::vector{0.0, 1.0}) {
      return root;
    }
  }
  return -1;
}

std::vector<int> all_sizes(const Model& model) {
  return sizes_of(indices_below(model.variables().size()), model.variables());
}

/// The roots are written as nodes that never change. They are parents at every step, but matter
/// only at the first.
Steps split_keeping_roots(const Model& model, const std::vector<int>& stands_for) {
  Steps steps{Network(model), {}, {}};
  const int count = static_cast<int>(stands_for.size());
  const std::vector<int> sizes = all_sizes(model);
  Reshaper reshape(
      joined(sizes, sizes));  // Variable count + v is a copy of v that no table depends on.
  for (int node = 0; node < count; ++node) {
    steps.changes.push_back(stands_for[node] < 0);
    Scope own;
    Scope roots;
    LaterTable later{node, {}, {}};
    for (const int parent : parents_of(model, node)) {
      own.push_back(stands_for[parent] < 0 ? parent : count + parent);
      if (stands_for[parent] < 0) continue;
      roots.push_back(parent);
      later.remembered.push_back(stands_for[parent]);
    }
    if (roots.empty()) continue;
    roots.push_back(node);
    later.table = reshape(model.table(node).data(), model.factors()[node].scope, joined(own, roots),
                          model.variables()[node].name);
    steps.later.push_back(std::move(later));
  }
  return steps;
}

/// The reverse of `join_steps`. Gives nothing if the first step depends on a root other than the
/// clock.
std::optional<Steps> split_at_clock(const Model& model, const std::vector<int>& stands_for,
                                    int clock) {
  std::vector<int> numbers(stands_for.size(), -1);  // In the first step's network.
  int kept = 0;
  for (int node = 0; node < std::ssize(numbers); ++node) {
    if (stands_for[node] < 0 && node != stands_for[clock]) numbers[node] = kept++;
  }
  Reshaper reshape(all_sizes(model));
  std::vector<FileNode> first(kept);
  Steps steps{Network(), std::vector<bool>(kept, true), {}};
  const std::vector<ListedNode> listed = list_nodes(model);
  for (const int node : topological_order(model)) {
    if (numbers[node] < 0) continue;
    const ListedNode& own = listed[node];
    FileNode& written = first[numbers[node]] = {{own.name, own.states}, own.type, own.notes};
    LaterTable later{numbers[node], {}, {}};
    Scope present;
    Scope roots;
    for (const int parent : own.parents) {
      if (parent == clock) continue;
      const bool is_root = stands_for[parent] >= 0;
      (is_root ? roots : present).push_back(parent);
      (is_root ? later.remembered : written.parents)
          .push_back(numbers[is_root ? stands_for[parent] : parent]);
    }
    if (contains(later.remembered, -1)) return std::nullopt;
    const Scope all = joined(joined(present, roots), std::array{node});
    present.push_back(node);
    const std::vector<double> both = reshape(model.table(node).data(), model.factors()[node].scope,
                                             joined({clock}, all), own.name);
    const auto middle = both.begin() + std::ssize(both) / 2;
    written.table = reshape(both.data(), all, present, own.name);
    const std::vector<double> spread = reshape(written.table.data(), present, all, own.name);
    if (!std::equal(both.begin(), middle, spread.begin())) return std::nullopt;
    later.table.assign(middle, both.end());
    if (roots.empty()) {
      if (later.table != written.table) return std::nullopt;  // GeNIe needs a temporal arc.
      continue;
    }
    // A node that only copies itself, below others that do the same, is off the plate.
    const std::size_t width = own.states.size();
    bool held = later.remembered == Scope{later.node} &&
                std::ranges::none_of(written.parents, [&](int at) { return steps.changes[at]; });
    for (std::size_t row = 0; held && row < later.table.size() / width; ++row) {
      held = later.table[row * width + row % width] == 1;
    }
    steps.changes[later.node] = !held;
    if (!held) steps.later.push_back(std::move(later));
  }
  if (steps.later.empty() && std::ranges::count(steps.changes, true) == 0) return std::nullopt;
  steps.first = assemble(std::move(first), model.notes(""), false);
  return steps;
}

}  // namespace

FileNode previous_root(const Variable& variable) {
  const int size = variable.states.size();
  FileNode root{{variable.name + " before", variable.states, {}, std::vector(size, 1.0 / size)}};
  root.notes.properties.emplace_back(kPrevious, variable.name);
  root.defined = true;
  return root;
}

void join_steps(std::vector<FileNode>& nodes, const std::vector<LaterDefinition>& later) {
  std::vector<int> sizes;
  std::unordered_set<std::string> names;
  for (const FileNode& node : nodes) {
    sizes.push_back(node.states.size());
    names.insert(node.name);
  }
  const int clock = static_cast<int>(nodes.size());
  Reshaper reshape(
      joined(sizes, sizes));  // Variable clock + v is a copy of v that no table depends on.
  bool needs_clock = false;
  std::vector<int> numbers(nodes.size() + 2);
  for (const auto [node, placeholder] : later) {
    FileNode& own = nodes[node];
    Scope parents = own.parents;
    for (const int parent : nodes[placeholder].parents) {
      if (!contains(parents, parent)) parents.push_back(parent);
    }
    const std::array self{node};
    const Scope all = joined(parents, self);
    std::vector<double> table =
        reshape(table_of(own, nodes).data(), joined(own.parents, self), all, own.name);
    // A root that `split_keeping_roots` wrote is listed twice. The table ignores the first.
    Scope listed = joined(nodes[placeholder].parents, self);
    for (auto at = listed.begin(); at != listed.end(); ++at) {
      if (contains({at + 1, listed.end()}, *at)) *at += clock;
    }
    const std::vector<double> given = table_of(nodes[placeholder], nodes);
    const std::vector<double> after = reshape(given.data(), listed, all, own.name);
    if (reshape(after.data(), all, listed, own.name) != given) {
      throw ModelError("the later table of " + in_quotes(own.name) +
                       " depends on a parent that has the property \"previous\"; remove that");
    }
    if (table != after) {
      needs_clock = true;
      parents.insert(parents.begin(), clock);
      table.insert(table.end(), after.begin(), after.end());
    }
    own.parents = std::move(parents);
    own.table = std::move(table);
    own.gate = nullptr;
    numbers[placeholder] = -1;
  }
  std::string started = "started";
  while (names.contains(started) || names.contains(started + " before")) started += '_';
  if (needs_clock) add_clock(nodes, started);

  std::vector<FileNode> kept;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (numbers[node] < 0) continue;
    numbers[node] = static_cast<int>(kept.size());
    kept.push_back(std::move(nodes[node]));
  }
  for (FileNode& node : kept) {
    for (int& parent : node.parents) parent = numbers[parent];
  }
  nodes = std::move(kept);
}

std::optional<Steps> split_steps(const Model& model) {
  const std::vector<Variable>& variables = model.variables();
  if (!model.utilities().empty() || std::ranges::any_of(model.factors(), is_decision)) {
    return std::nullopt;
  }
  const auto previous = [&](int node) {
    return property_of(model.notes(variables[node].name), kPrevious);
  };
  std::vector<int> stands_for(variables.size(), -1);
  std::vector<bool> remembered(variables.size());
  for (int root = 0; root < std::ssize(variables); ++root) {
    if (previous(root).empty()) continue;
    const int node = stands_for[root] = model.find(previous(root));
    if (node < 0 || remembered[node] || !previous(node).empty() ||
        !parents_of(model, root).empty() ||
        !variables[node].states.same_names(variables[root].states)) {
      return std::nullopt;
    }
    remembered[node] = true;
  }
  if (std::ranges::count(remembered, true) == 0) return std::nullopt;
  if (const int clock = find_clock(model, stands_for); clock >= 0) {
    if (auto steps = split_at_clock(model, stands_for, clock)) return steps;
  }
  return split_keeping_roots(model, stands_for);
}

}  // namespace tallynet::formats
