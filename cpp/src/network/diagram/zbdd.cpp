// Reading a family of sets without listing it.
#include "network/diagram/zbdd.hpp"

#include <algorithm>
#include <compare>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

namespace tallynet::diagram {
namespace {

using Counts = std::vector<std::vector<std::uint32_t>>;

/// Empty if some count needs more digits.
std::optional<Counts> count_in_digits(const Zbdd& sets, std::size_t digits, Context& context) {
  // Each round counts the sets of one size below every edge, from the counts for one size less.
  // Only kTrue is a negated edge, so the rows are kFalse, kTrue, and then one for each node.
  const auto place = [&](Literal edge) {
    return (edge <= kTrue ? edge : node_of(edge) + 1) * digits;
  };
  std::vector<std::uint32_t> now((sets.nodes.size() + 1) * digits);
  std::vector<std::uint32_t> before(now.size());
  Counts counts;
  for (bool any = true; any; std::swap(now, before)) {
    context.poll();
    any = counts.empty();
    now[place(kTrue)] = counts.empty() ? 1 : 0;
    for (std::size_t at = 1; at < sets.nodes.size(); ++at) {
      const Node& node = sets.nodes[at];
      std::uint64_t carry = 0;
      for (std::size_t digit = 0; digit < digits; ++digit, carry >>= 32U) {
        carry += std::uint64_t{now[place(node.low) + digit]} + before[place(node.high) + digit];
        now[(at + 1) * digits + digit] = static_cast<std::uint32_t>(carry);
        any |= carry != 0;
      }
      if (carry != 0) return {};
    }
    const std::uint32_t* const count = &now[place(sets.root)];
    if (any) counts.emplace_back(count, count + digits);
  }
  return counts;
}

}  // namespace

Counts count_by_size(const Zbdd& sets, Context& context) {
  for (std::size_t digits = 1;; digits *= 2) {
    if (std::optional<Counts> counts = count_in_digits(sets, digits, context)) return *counts;
  }
}

std::vector<double> least_costs(const Zbdd& sets, std::span<const double> costs) {
  std::vector<double> least(2 * sets.nodes.size(), std::numeric_limits<double>::infinity());
  least[kTrue] = 0;
  for (std::size_t at = 1; at < sets.nodes.size(); ++at) {
    const Node& node = sets.nodes[at];
    least[literal_of(at)] = std::min(least[node.low], costs[node.level] + least[node.high]);
  }
  return least;
}

std::vector<std::vector<int>> cheapest_sets(const Zbdd& sets, std::span<const double> costs,
                                            std::size_t count, Context& context) {
  /// The sets below an edge, each joined with the first events of a set already found.
  struct Branch {
    double least = 0;  ///< The cost of its cheapest set.
    std::size_t set = 0;
    std::size_t shared = 0;
    int event = -1;  ///< One more event, if the edge is a high one.
    Literal edge = kFalse;
    auto operator<=>(const Branch&) const = default;
  };
  const std::vector<double> least = least_costs(sets, costs);
  std::vector<std::vector<int>> found;
  std::vector<Branch> heap;
  const auto put_aside = [&](const Branch& branch) {
    if (branch.edge == kFalse) return;
    heap.push_back(branch);
    std::ranges::push_heap(heap, std::greater());
  };
  put_aside({.edge = sets.root});
  while (found.size() < count && !heap.empty()) {
    if (found.size() % 256 == 0) context.poll();
    std::ranges::pop_heap(heap, std::greater());
    const Branch branch = heap.back();
    heap.pop_back();
    std::vector<int> events;
    if (branch.shared > 0) events = found[branch.set];
    events.resize(branch.shared);
    if (branch.event >= 0) events.push_back(branch.event);
    double spent = 0;
    for (const int event : events) spent += costs[event];
    // Follows the cheapest path, and puts aside the other edge at each node.
    for (Literal edge = branch.edge; edge != kTrue;) {
      const Node& node = sets.nodes[node_of(edge)];
      const int event = static_cast<int>(node.level);
      const double by_high = costs[event] + least[node.high];
      if (least[node.low] < by_high) {
        put_aside({spent + by_high, found.size(), events.size(), event, node.high});
        edge = node.low;
      } else {
        put_aside({spent + least[node.low], found.size(), events.size(), -1, node.low});
        events.push_back(event);
        spent += costs[event];
        edge = node.high;
      }
    }
    found.push_back(std::move(events));
    // No more branches can be needed than sets are wanted. A sorted list is a heap.
    if (heap.size() / 4 > count) {
      std::ranges::sort(heap, std::less());
      heap.resize(count);
    }
  }
  return found;
}

}  // namespace tallynet::diagram
