// Boolean functions of independent events, as AND gates whose arguments may be negated.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace tallynet::diagram {

/// Twice a node's index, plus 1 if it is negated. Node 0 is the constant false. The edges of a
/// decision diagram are written in the same way.
using Literal = std::uint32_t;
inline constexpr Literal kFalse = 0;
inline constexpr Literal kTrue = 1;

constexpr std::uint32_t node_of(Literal literal) { return literal >> 1U; }
constexpr Literal sign_of(Literal literal) { return literal & 1U; }
constexpr Literal negation(Literal literal) { return literal ^ 1U; }
constexpr Literal literal_of(std::size_t node) { return static_cast<Literal>(2 * node); }

/// Nodes 1 to `events()` are the events. A gate comes after its arguments.
class Circuit {
 public:
  explicit Circuit(std::uint32_t events) : events_(events), starts_(events + 2) {}

  /// The functions that are wanted. A gate that none of them uses is ignored.
  std::vector<Literal> outputs;

  [[nodiscard]] static Literal event(std::size_t index) { return literal_of(index + 1); }
  /// Folds constants and repeated arguments, and returns an equal gate if there is one.
  Literal all_of(std::span<const Literal> arguments);
  Literal any_of(std::vector<Literal> arguments);
  Literal both(Literal a, Literal b);
  Literal either(Literal a, Literal b) { return negation(both(negation(a), negation(b))); }

  [[nodiscard]] std::uint32_t events() const { return events_; }
  [[nodiscard]] std::uint32_t size() const { return starts_.size() - 1; }
  [[nodiscard]] bool is_gate(std::uint32_t node) const { return node > events_; }
  /// In the order given, which the variable orders start from. Adding a gate invalidates it.
  [[nodiscard]] std::span<const Literal> arguments(std::uint32_t node) const {
    return {arguments_.data() + starts_[node], arguments_.data() + starts_[node + 1]};
  }
  /// For each node, how many outputs and arguments of used gates name it.
  [[nodiscard]] std::vector<std::uint32_t> uses() const;
  /// Whether no event reaches an output through an odd number of negations.
  [[nodiscard]] bool is_monotone() const;

 private:
  std::uint32_t events_;
  std::vector<std::uint32_t> starts_;
  std::vector<Literal> arguments_;
  std::unordered_multimap<std::uint64_t, std::uint32_t> gates_by_hash_;
  std::vector<std::uint32_t> seen_in_;  ///< By literal: the last call of all_of that took it.
  std::uint32_t calls_ = 0;
};

/// A depth-first walk on a stack of its own. `arrive(node)` is called each time a node is reached,
/// and returns the arguments to walk next; `leave(node)` follows those, if there were any.
template <class Arrive, class Leave>
void walk(std::span<const Literal> roots, Arrive arrive, Leave leave) {
  struct Frame {
    std::uint32_t node;
    std::span<const Literal> rest;
  };
  std::vector<Frame> path{{0, roots}};
  while (path.size() > 1 || !path.back().rest.empty()) {
    Frame& frame = path.back();
    if (frame.rest.empty()) {
      leave(frame.node);
      path.pop_back();
      continue;
    }
    const std::uint32_t node = node_of(frame.rest.front());
    frame.rest = frame.rest.subspan(1);
    if (const std::span<const Literal> next = arrive(node); !next.empty()) {
      path.push_back({node, next});
    }
  }
}

}  // namespace tallynet::diagram
