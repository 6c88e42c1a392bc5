#include "network/diagram/order.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace tallynet::diagram {
namespace {

/// The events below each node, as bits. In a huge circuit several events share a bit.
class Supports {
 public:
  explicit Supports(const Circuit& circuit)
      : words_(std::min<std::size_t>(circuit.events() / 64 + 1, kMostWords)),
        bits_(words_ * circuit.size()) {
    for (std::uint32_t node = 1; node < circuit.size(); ++node) {
      if (!circuit.is_gate(node)) bits_[node * words_ + node / 64 % words_] = 1ULL << node % 64;
      for (const Literal argument : circuit.arguments(node)) add(node, node_of(argument));
    }
  }

  /// Marks an event as placed in the order. The marks are kept in row 0, which no gate uses.
  void list(std::uint32_t event) { add(0, event); }

  /// How many events lie below a node: all of them, and those not yet listed.
  [[nodiscard]] std::pair<double, double> count(std::uint32_t node) const {
    int all = 0;
    int unlisted = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      all += std::popcount(bits_[node * words_ + word]);
      unlisted += std::popcount(bits_[node * words_ + word] & ~bits_[word]);
    }
    return {all, unlisted};
  }

 private:
  static constexpr std::size_t kMostWords = 32;

  void add(std::uint32_t to, std::uint32_t from) {
    for (std::size_t word = 0; word < words_; ++word) {
      bits_[to * words_ + word] |= bits_[from * words_ + word];
    }
  }

  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

std::vector<std::uint32_t> depth_first(const Circuit& circuit, Order order) {
  constexpr std::size_t kMostRanked = 64;  // More arguments are ranked once, not after each.
  const std::vector<std::uint32_t> uses = circuit.uses();
  Supports supports(circuit);
  const auto rank = [&](std::uint32_t node) -> std::pair<double, double> {
    const bool is_gate = circuit.is_gate(node);
    const double sharing = uses[node];
    if (order == Order::SharedGatesFirst) return {is_gate ? 0 : 1, -sharing};
    const auto [all, unlisted] = supports.count(node);
    if (order == Order::FewestNewEvents) return {unlisted, -sharing};
    return is_gate ? std::pair(unlisted / all, -all) : std::pair(-1.0, -sharing);
  };

  // The arguments that each open gate has left, with the next one last.
  using Ranked = std::vector<std::pair<std::pair<double, double>, std::uint32_t>>;
  std::vector<Ranked> path;
  const auto sort = [&](Ranked& rest) {
    for (auto& entry : rest) entry.first = rank(entry.second);
    std::ranges::stable_sort(rest, std::greater(), &Ranked::value_type::first);
  };
  const auto open = [&](std::span<const Literal> arguments) {
    Ranked& rest = path.emplace_back();
    for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument) {
      if (node_of(*argument) != 0) rest.push_back({{}, node_of(*argument)});
    }
    sort(rest);
  };

  std::vector<std::uint32_t> events;
  std::vector<char> seen(circuit.size());
  // The first output is the evidence, which every answer involves, so it alone sets the order of
  // its events.
  open(std::span(circuit.outputs).subspan(1));
  open(std::span(circuit.outputs).first(1));
  while (events.size() < circuit.events()) {
    if (path.back().empty()) {
      path.pop_back();
      if (path.back().size() <= kMostRanked) sort(path.back());
      continue;
    }
    const std::uint32_t node = path.back().back().second;
    path.back().pop_back();
    if (std::exchange(seen[node], 1) != 0) continue;
    if (circuit.is_gate(node)) {
      open(circuit.arguments(node));
    } else {
      events.push_back(node);
      supports.list(node);
    }
  }
  return events;
}

std::vector<std::uint32_t> pull_together(const Circuit& circuit, std::vector<std::uint32_t> nodes) {
  constexpr std::uint32_t kMostRounds = 100;
  constexpr std::uint32_t kMostMoves = 2'000'000;
  std::vector<double> places(circuit.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) places[nodes[i]] = static_cast<double>(i);
  const auto sum_of_arguments = [&](std::uint32_t gate) {
    double sum = 0;
    for (const Literal argument : circuit.arguments(gate)) sum += places[node_of(argument)];
    return sum;
  };
  std::vector<double> pulls(circuit.size());  // How many gates each node belongs to.
  for (std::uint32_t gate = circuit.events() + 1; gate < circuit.size(); ++gate) {
    places[gate] = sum_of_arguments(gate) / static_cast<double>(circuit.arguments(gate).size());
    nodes.push_back(gate);
    ++pulls[gate];
    for (const Literal argument : circuit.arguments(gate)) ++pulls[node_of(argument)];
  }
  for (std::uint32_t round = std::min(kMostRounds, kMostMoves / circuit.size()); round-- > 0;) {
    std::vector<double> goals(circuit.size());
    for (std::uint32_t gate = circuit.events() + 1; gate < circuit.size(); ++gate) {
      const std::span<const Literal> arguments = circuit.arguments(gate);
      const double centre =
          (places[gate] + sum_of_arguments(gate)) / static_cast<double>(arguments.size() + 1);
      goals[gate] += centre / pulls[gate];
      for (const Literal argument : arguments) {
        goals[node_of(argument)] += centre / pulls[node_of(argument)];
      }
    }
    std::ranges::stable_sort(nodes, {}, [&](std::uint32_t node) { return goals[node]; });
    for (std::size_t i = 0; i < nodes.size(); ++i) places[nodes[i]] = static_cast<double>(i);
  }
  std::erase_if(nodes, [&](std::uint32_t node) { return circuit.is_gate(node); });
  return nodes;
}

}  // namespace

std::vector<std::uint32_t> order_events(const Circuit& circuit, Order order) {
  if (order != Order::NeighboursTogether) return depth_first(circuit, order);
  return pull_together(circuit, depth_first(circuit, Order::FewestNewEvents));
}

}  // namespace tallynet::diagram
