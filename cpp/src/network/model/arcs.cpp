// Adding and removing one parent: the child is read back, changed and put in its own place.
#include <algorithm>
#include <type_traits>
#include <utility>
#include <variant>

#include "network/model/checks.hpp"
#include "network/model/gate_table.hpp"
#include "network/model/lift.hpp"
#include "network/model/lower.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/network.hpp"

namespace tallynet {
namespace {

template <class Kind, class... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<Kind, Kinds> || ...);

/// The arc that is added or removed.
struct Arc {
  const Network& network;
  std::string child;
  int variable;              ///< The child's index, or -1 for a utility.
  std::vector<int> parents;  ///< The child's, before the change.
  int parent;

  Arc(const Network& net, std::string_view from, std::string_view to)
      : network(net), child(to), variable(net.find(to)), parent(variable_to_edit(net, from)) {
    if (const int utility = net.find_utility(to); utility >= 0) {
      parents = net.utilities()[utility].parents;
    } else {
      parents = net.factors()[variable_to_edit(net, to)].scope;
      parents.pop_back();
    }
  }

  [[nodiscard]] std::size_t states(int of) const { return network.variables()[of].states.size(); }
  /// How many entries a row of the child's table has.
  [[nodiscard]] std::size_t width() const { return variable < 0 ? 1 : states(variable); }
  /// Where the parent is among the child's; past the end if it is not.
  [[nodiscard]] std::size_t position() const {
    return std::ranges::find(parents, parent) - parents.begin();
  }
  [[nodiscard]] std::string text() const {
    return "arc from " + in_quotes(network.variables()[parent].name) + " to " + in_quotes(child);
  }
};

void check_table_size(double entries, const Arc& arc) {
  if (entries <= kMostTableEntries) return;
  refuse_size("with the " + arc.text() + " the table needs", entries, "entries", kMostTableEntries,
              {arc.child});
}

std::vector<double> identity(std::size_t size) {
  std::vector<double> rows(size * size);
  for (std::size_t row = 0; row < size; ++row) rows[row * size + row] = 1;
  return rows;
}

std::vector<double> with_rows_repeated(const std::vector<double>& values, const Arc& arc) {
  const std::size_t copies = arc.states(arc.parent);
  check_table_size(static_cast<double>(values.size()) * static_cast<double>(copies), arc);
  std::vector<double> repeated(values.size() * copies);
  const std::size_t width = arc.width();
  for (std::size_t row = 0; row * width < repeated.size(); ++row) {
    std::copy_n(&values[row / copies * width], width, &repeated[row * width]);
  }
  return repeated;
}

std::vector<double> averaged_over_parent(const std::vector<double>& values, const Arc& arc) {
  const std::size_t states = arc.states(arc.parent);
  std::size_t step = arc.width();
  for (std::size_t i = arc.position() + 1; i < arc.parents.size(); ++i) {
    step *= arc.states(arc.parents[i]);
  }
  std::vector<double> means(values.size() / states);
  for (std::size_t at = 0; at < means.size(); ++at) {
    const double* const entries = &values[at / step * step * states + at % step];
    // A running mean leaves equal entries exactly as they are.
    for (std::size_t state = 0; state < states; ++state) {
      means[at] += (entries[state * step] - means[at]) / static_cast<double>(state + 1);
    }
  }
  return means;
}

/// Gives a kind of node one more parent, which has no effect.
template <class Kind>
void append_parent(Kind& kind, const Parent& parent, const Arc& arc) {
  if constexpr (kIsOneOf<Kind, Table, Utility, Decision>) {
    if constexpr (!kIsOneOf<Kind, Decision>) kind.values = with_rows_repeated(kind.values, arc);
    kind.parents.push_back(parent.name);
  } else if constexpr (kIsOneOf<Kind, NoisyOr, NoisyAnd>) {
    kind.links.push_back({parent, 0});
  } else if constexpr (kIsOneOf<Kind, NoisyMax, NoisyMin>) {
    std::vector<double> weakest(arc.width());
    (kIsOneOf<Kind, NoisyMax> ? weakest.front() : weakest.back()) = 1;
    kind.links.push_back({parent.name, with_rows_repeated(weakest, arc)});
  } else if constexpr (kIsOneOf<Kind, Sum>) {
    kind.terms.push_back({parent, 0});
    if (!parent.state) kind.terms.back().values.resize(arc.states(arc.parent));
  } else if constexpr (kIsOneOf<Kind, Count, Exactly, AtLeast>) {
    const auto extend = [&](std::vector<double>& each, double value) {
      each.resize(arc.parents.size(), double{each[0]});
      each.push_back(value);
    };
    extend(kind.sensitivity.values, 0);
    extend(kind.specificity.values, 1);
    kind.parents.push_back(parent);
    if constexpr (kIsOneOf<Kind, Count>) {
      // The node keeps its states, so the new greatest total shares the last row.
      std::vector<double>& output = kind.output;
      const auto width = static_cast<double>(arc.width());
      if (output.empty()) check_table_size((width + 1) * width, arc);
      if (output.empty()) output = identity(arc.width());
      output.resize(output.size() + arc.width());
      std::copy_n(output.end() - 2 * arc.width(), arc.width(), output.end() - arc.width());
    }
  }
}

/// Drops the rows of an output whose totals cannot be reached without the parent.
void shorten_output(std::vector<double>& output, const Arc& arc) {
  if (output.empty()) return;
  const Contribution& input = *arc.network.factors()[arc.variable].gate->inputs[arc.position()];
  const std::int64_t least = input.shift;
  const std::int64_t greatest = least + input.amounts.back();
  if (least > 0 || greatest < 0) {
    throw ModelError("without the " + arc.text() +
                     " the output has no row for some totals; replace the node instead");
  }
  const auto width = static_cast<std::int64_t>(arc.width());
  output = std::vector(output.begin() - least * width, output.end() - greatest * width);
}

template <class Kind>
void erase_parent(Kind& kind, const Arc& arc) {
  const auto erase = [&](auto& items) { items.erase(items.begin() + arc.position()); };
  if constexpr (requires { kind.values; }) kind.values = averaged_over_parent(kind.values, arc);
  if constexpr (requires { kind.parents; }) erase(kind.parents);
  if constexpr (requires { kind.links; }) erase(kind.links);
  if constexpr (requires { kind.terms; }) erase(kind.terms);
  if constexpr (requires { kind.output; }) shorten_output(kind.output, arc);
  if constexpr (requires { kind.sensitivity; }) {
    if (kind.sensitivity.values.size() > 1) erase(kind.sensitivity.values);
    if (kind.specificity.values.size() > 1) erase(kind.specificity.values);
  }
  if constexpr (kIsOneOf<Kind, Count>) {
    const bool square = kind.output.size() == arc.width() * arc.width();
    if (square && kind.output == identity(arc.width())) kind.output.clear();
  }
}

/// The child, as a table if its kind has a fixed number of parents.
Declaration child_of(const Arc& arc) {
  Declaration child = arc.network.node(arc.child);
  if (std::holds_alternative<Bernoulli>(child.kind) || std::holds_alternative<Not>(child.kind)) {
    child.kind = lift_table(arc.network, arc.variable);
  }
  return child;
}

}  // namespace

void Network::add_arc(const Parent& parent, std::string_view child) {
  const Arc arc(*this, parent.name, child);
  if (arc.position() < arc.parents.size()) throw ModelError("there is already an " + arc.text());
  Declaration changed = child_of(arc);
  // Only in the noisy forms can a parent have no effect.
  if (const auto* const all = std::get_if<And>(&changed.kind)) {
    changed.kind = NoisyAnd{certain_links(all->parents)};
  } else if (const auto* const any = std::get_if<Or>(&changed.kind)) {
    changed.kind = NoisyOr{certain_links(any->parents)};
  }
  std::visit([&](auto& kind) { append_parent(kind, parent, arc); }, changed.kind);
  replace(child, std::move(changed));
}

void Network::remove_arc(std::string_view parent, std::string_view child) {
  const Arc arc(*this, parent, child);
  if (arc.position() == arc.parents.size()) throw ModelError("there is no " + arc.text());
  Declaration changed = child_of(arc);
  std::visit([&](auto& kind) { erase_parent(kind, arc); }, changed.kind);
  replace(child, std::move(changed));
}

}  // namespace tallynet
