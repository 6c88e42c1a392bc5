#include "network/diagram/simplify.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "support/random.hpp"

namespace tallynet::diagram {
namespace {

/// A circuit that is being written anew, gate by gate.
struct Rewrite {
  explicit Rewrite(const Circuit& source)
      : from(source), uses(source.uses()), to(source.events()), images(source.size()) {
    for (std::uint32_t node = 0; node <= from.events(); ++node) images[node] = literal_of(node);
  }

  [[nodiscard]] Literal image(Literal old) const { return images[node_of(old)] ^ sign_of(old); }
  [[nodiscard]] bool is_private_gate(Literal old) const {
    return from.is_gate(node_of(old)) && uses[node_of(old)] == 1;
  }

  /// `arguments_of(gate)` gives the new arguments of each used gate.
  template <class Arguments>
  Circuit run(Arguments arguments_of) {
    for (std::uint32_t gate = from.events() + 1; gate < from.size(); ++gate) {
      if (uses[gate] > 0) images[gate] = to.all_of(arguments_of(gate));
    }
    for (const Literal output : from.outputs) to.outputs.push_back(image(output));
    return std::move(to);
  }

  const Circuit& from;
  std::vector<std::uint32_t> uses;
  Circuit to;
  std::vector<Literal> images;
};

/// a & (b & c) becomes a & b & c, if nothing else uses the inner gate.
Circuit flatten(const Circuit& circuit) {
  Rewrite rewrite(circuit);
  std::vector<char> absorbed(circuit.size());
  for (std::uint32_t gate = 0; gate < circuit.size(); ++gate) {
    if (rewrite.uses[gate] == 0) continue;
    for (const Literal argument : circuit.arguments(gate)) {
      if (sign_of(argument) == 0 && rewrite.is_private_gate(argument)) {
        absorbed[node_of(argument)] = 1;
      }
    }
  }
  return rewrite.run([&](std::uint32_t gate) {
    std::vector<Literal> arguments;
    std::vector<Literal> waiting;
    if (absorbed[gate] == 0) waiting.push_back(literal_of(gate));
    while (!waiting.empty()) {
      const Literal next = waiting.back();
      waiting.pop_back();
      if (node_of(next) != gate && absorbed[node_of(next)] == 0) {
        arguments.push_back(rewrite.image(next));
        continue;
      }
      const std::span<const Literal> inner = circuit.arguments(node_of(next));
      waiting.insert(waiting.end(), inner.rbegin(), inner.rend());
    }
    return arguments;
  });
}

/// (a | b) & (a | c) becomes a | (b & c), if nothing else uses the inner gates. Each inner gate
/// gives up the argument that it shares with the most others.
Circuit factor(const Circuit& circuit) {
  Rewrite rewrite(circuit);
  std::vector<std::uint32_t> sharers(literal_of(circuit.size()));
  return rewrite.run([&](std::uint32_t gate) {
    const auto inner = [&](Literal argument) {
      const bool is_or = sign_of(argument) != 0 && rewrite.is_private_gate(argument);
      return circuit.arguments(is_or ? node_of(argument) : 0);
    };
    const std::span<const Literal> old = circuit.arguments(gate);
    for (const Literal argument : old) {
      for (const Literal literal : inner(argument)) ++sharers[literal];
    }
    std::vector<Literal> commons;
    std::unordered_map<Literal, std::vector<Literal>> sharing;
    for (const Literal argument : old) {
      Literal common = kFalse;
      for (const Literal literal : inner(argument)) {
        if (sharers[literal] < 2) continue;
        if (std::pair(sharers[literal], literal) > std::pair(sharers[common], common)) {
          common = literal;
        }
      }
      commons.push_back(common);
      if (common != kFalse) sharing[common].push_back(argument);
    }
    std::vector<Literal> arguments;
    for (std::size_t i = 0; i < old.size(); ++i) {
      for (const Literal literal : inner(old[i])) sharers[literal] = 0;
      if (commons[i] == kFalse || sharing[commons[i]].size() == 1) {
        arguments.push_back(rewrite.image(old[i]));
      } else if (sharing[commons[i]].front() == old[i]) {
        std::vector<Literal> remainders;
        for (const Literal sharer : sharing[commons[i]]) {
          std::vector<Literal> rest;
          for (const Literal literal : inner(sharer)) {
            if (literal != commons[i]) rest.push_back(rewrite.image(literal));
          }
          remainders.push_back(rewrite.to.all_of(rest));
        }
        const Literal any = rewrite.to.any_of(std::move(remainders));
        arguments.push_back(negation(rewrite.to.both(rewrite.image(commons[i]), any)));
      }
    }
    return arguments;
  });
}

/// Independent nodes that always occur together become one module.
Circuit group(const Circuit& circuit) {
  constexpr std::size_t kMostMembers = 256;  // A diagram's depth is limited.
  Rewrite rewrite(circuit);
  const std::vector<char> independent = independent_nodes(circuit);
  // For each literal, a hash of the gates that take it. A collision could cost only speed.
  std::vector<std::uint64_t> takers(literal_of(circuit.size()));
  for (std::uint32_t gate = 0; gate < circuit.size(); ++gate) {
    if (rewrite.uses[gate] == 0) continue;
    for (const Literal argument : circuit.arguments(gate)) takers[argument] += scramble(gate);
  }
  for (const Literal output : circuit.outputs) takers[output] = takers[negation(output)] = 1;
  return rewrite.run([&](std::uint32_t gate) {
    std::vector<Literal> arguments;
    std::vector<std::pair<std::uint64_t, std::size_t>> members;  // Its takers and its place.
    const std::span<const Literal> old = circuit.arguments(gate);
    for (const Literal argument : old) {
      if (independent[node_of(argument)] != 0 && takers[negation(argument)] == 0) {
        members.emplace_back(takers[argument], arguments.size());
      }
      arguments.push_back(rewrite.image(argument));
    }
    std::ranges::sort(members, {}, [&](auto m) { return std::pair(m.first, old[m.second]); });
    for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
      std::vector<Literal> together;
      for (; end < members.size() && members[end].first == members[first].first &&
             together.size() < kMostMembers;
           ++end) {
        together.push_back(std::exchange(arguments[members[end].second], kTrue));
      }
      arguments[members[first].second] = rewrite.to.all_of(together);
    }
    return arguments;
  });
}

std::size_t used_arguments(const Circuit& circuit) {
  std::size_t total = 0;
  for (const std::uint32_t count : circuit.uses()) total += count;
  return total;
}

}  // namespace

Circuit simplify(Circuit circuit) {
  constexpr int kMostRounds = 8;
  circuit = flatten(circuit);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::size_t before = used_arguments(circuit);
    circuit = flatten(factor(circuit));
    if (used_arguments(circuit) == before) break;
  }
  return group(flatten(group(circuit)));
}

std::vector<char> independent_nodes(const Circuit& circuit) {
  struct Dates {
    std::uint32_t first = 0;  ///< The first arrival at the node.
    std::uint32_t left = 0;   ///< The end of the walk below it.
    std::uint32_t last = 0;   ///< The last arrival.
  };
  std::vector<Dates> dates(circuit.size());
  std::uint32_t now = 0;
  walk(
      circuit.outputs,
      [&](std::uint32_t node) {
        dates[node].last = ++now;
        if (dates[node].first != 0) return std::span<const Literal>();
        dates[node].first = now;
        return circuit.arguments(node);
      },
      [&](std::uint32_t node) { dates[node].left = ++now; });

  // A gate is a module if every arrival at anything below it fell within its own walk.
  std::vector<char> independent(circuit.size(), 1);
  for (std::uint32_t gate = circuit.events() + 1; gate < circuit.size(); ++gate) {
    Dates& own = dates[gate];
    for (const Literal argument : circuit.arguments(gate)) {
      const Dates& below = dates[node_of(argument)];
      if (below.first < own.first || below.last > own.left) independent[gate] = 0;
      own.first = std::min(own.first, below.first);
      own.last = std::max(own.last, below.last);
    }
  }
  return independent;
}

}  // namespace tallynet::diagram
