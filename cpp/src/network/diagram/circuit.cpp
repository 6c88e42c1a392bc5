#include "network/diagram/circuit.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/random.hpp"

namespace tallynet::diagram {

Literal Circuit::all_of(std::span<const Literal> given) {
  seen_in_.resize(literal_of(size()));
  ++calls_;
  const auto is_taken = [&](Literal literal) { return seen_in_[literal] == calls_; };
  const std::size_t start = starts_.back();
  const auto existing = [&](Literal result) {
    arguments_.resize(start);
    return result;
  };
  seen_in_[kTrue] = calls_;
  std::uint64_t hash = 0;
  for (const Literal argument : given) {
    if (is_taken(negation(argument))) return existing(kFalse);
    if (std::exchange(seen_in_[argument], calls_) == calls_) continue;
    arguments_.push_back(argument);
    hash += scramble(argument);
  }
  const std::size_t count = arguments_.size() - start;
  if (count < 2) return existing(count == 0 ? kTrue : arguments_.back());
  for (auto [entry, end] = gates_by_hash_.equal_range(hash); entry != end; ++entry) {
    const std::span<const Literal> others = arguments(entry->second);
    if (others.size() == count && std::ranges::all_of(others, is_taken)) {
      return existing(literal_of(entry->second));
    }
  }
  gates_by_hash_.emplace(hash, size());
  starts_.push_back(arguments_.size());
  return literal_of(size() - 1);
}

Literal Circuit::any_of(std::vector<Literal> arguments) {
  for (Literal& argument : arguments) argument = negation(argument);
  return negation(all_of(arguments));
}

Literal Circuit::both(Literal a, Literal b) { return all_of(std::array{a, b}); }

std::vector<std::uint32_t> Circuit::uses() const {
  std::vector<std::uint32_t> counts(size());
  for (const Literal output : outputs) ++counts[node_of(output)];
  for (std::uint32_t node = size() - 1; is_gate(node); --node) {
    if (counts[node] == 0) continue;
    for (const Literal argument : arguments(node)) ++counts[node_of(argument)];
  }
  return counts;
}

bool Circuit::is_monotone() const {
  std::vector<char> reached(literal_of(size()));
  for (const Literal output : outputs) reached[output] = 1;
  for (Literal literal = reached.size() - 1; literal > kTrue; --literal) {
    if (reached[literal] == 0) continue;
    if (!is_gate(node_of(literal)) && sign_of(literal) != 0) return false;
    for (const Literal argument : arguments(node_of(literal))) {
      reached[argument ^ sign_of(literal)] = 1;
    }
  }
  return true;
}

}  // namespace tallynet::diagram
