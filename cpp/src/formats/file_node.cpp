#include "formats/file_node.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "formats/note_text.hpp"
#include "network/model/checks.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

/// Utility nodes are not variables, so the variables after one move up.
void number_parents_as_variables(std::vector<FileNode>& nodes) {
  std::vector<int> numbers;
  numbers.reserve(nodes.size());
  int variables = 0;
  for (const FileNode& node : nodes) {
    numbers.push_back(node.type == NodeType::Utility ? -1 : variables++);
  }
  for (FileNode& node : nodes) {
    for (int& parent : node.parents) {
      if (numbers[parent] < 0) {
        throw ModelError(in_quotes(nodes[parent].name) +
                         " is a utility node, so it cannot be a parent of " + in_quotes(node.name));
      }
      parent = numbers[parent];
    }
  }
}

void complete(FileNode& node, const std::vector<FileNode>& nodes, bool weights) {
  join_repeated_properties(node.notes);
  if (const auto on = take_property(node.notes, kOnProperty)) {
    const int state = node.states.find(*on);
    if (state >= 0) node.states = node.states.with_on(state);
  }
  if (node.type == NodeType::Decision) {
    node.table.clear();  // A saved policy is not part of the problem.
    node.gate = decision_gate(sizes_of(node.parents, nodes), node.states.size());
  } else if (weights && node.type == NodeType::Chance) {
    normalise_weights(node.table, node.states.size());
  }
}

Network checked_network(std::vector<Node> nodes, bool weights) {
  if (nodes.empty()) throw ModelError("the file declares no variables");
  try {
    return Network(std::move(nodes));
  } catch (const ModelError& error) {
    const std::string cause = error.what();
    const auto says = [&](const char* words) { return cause.find(words) != std::string::npos; };
    if (weights || !says(" sums to ") || says(" sums to 0,")) throw;
    throw ModelError(cause + "; if the rows are weights, pass normalise=True (--normalise)");
  }
}

}  // namespace

Network assemble(std::vector<FileNode> nodes, Notes network_notes, bool weights) {
  for (FileNode& node : nodes) complete(node, nodes, weights);
  number_parents_as_variables(nodes);
  std::vector<Node> variables;
  variables.reserve(nodes.size());
  for (FileNode& node : nodes) {
    if (node.type != NodeType::Utility) variables.push_back(std::move(static_cast<Node&>(node)));
  }
  Network network = checked_network(std::move(variables), weights);

  std::size_t variable = 0;
  for (FileNode& node : nodes) {
    if (node.type == NodeType::Utility) {
      add_utility(network, {node.name, std::move(node.parents), std::move(node.table)});
    } else {
      node.name = network.variables()[variable++].name;
    }
    if (!node.notes.empty()) network.set_notes(node.name, std::move(node.notes));
  }
  join_repeated_properties(network_notes);
  if (property_of(network_notes, kNetworkName).empty()) take_property(network_notes, kNetworkName);
  if (!network_notes.empty()) network.set_notes("", std::move(network_notes));
  return network;
}

void add_utility(Network& network, UtilityTable utility) {
  network.add(std::move(utility.name),
              Utility{std::move(utility.values), names_of(utility.parents, network.variables())});
}

void normalise_weights(std::span<double> table, std::size_t width) {
  for (std::size_t start = 0; start < table.size(); start += width) {
    const std::span<double> row = table.subspan(start, width);
    double sum = std::accumulate(row.begin(), row.end(), 0.0);
    if (sum == 0 || std::abs(sum - 1) <= kMostRowError) continue;
    if (std::isinf(sum)) {
      for (double& weight : row) weight = std::ldexp(weight, -64);
      sum = std::accumulate(row.begin(), row.end(), 0.0);
    }
    for (double& weight : row) weight /= sum;
  }
}

std::vector<std::string> interval_names(std::span<const double> bounds) {
  // A bound belongs to the interval above it, unless another interval is that point alone.
  std::unordered_set<double> points;
  for (std::size_t at = 1; at < bounds.size(); ++at) {
    if (bounds[at - 1] == bounds[at]) points.insert(bounds[at]);
  }
  const auto is_free = [&](double bound) {
    return std::isfinite(bound) && !points.contains(bound);
  };
  std::vector<std::string> names;
  for (std::size_t at = 1; at < bounds.size(); ++at) {
    const auto [low, high] = std::minmax(bounds[at - 1], bounds[at]);
    const bool is_top = high == std::max(bounds.front(), bounds.back());
    const bool with_low = low == high || is_free(low);
    const bool with_high = low == high || (is_top && is_free(high));
    names.push_back((with_low ? "[" : "(") + exact_text(low) + ", " + exact_text(high) +
                    (with_high ? "]" : ")"));
  }
  return names;
}

}  // namespace tallynet::formats
