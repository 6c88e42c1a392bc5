#include "network/diagram/builder.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tallynet::diagram {

Builder::Builder(const Circuit& circuit, Order order, Effort& effort)
    : table(effort),
      events(order_events(circuit, order)),
      circuit_(circuit),
      effort_(effort),
      uses_left_(circuit.uses()),
      edges_(circuit.events() + 1) {
  std::uint32_t level = events.size();
  for (const std::uint32_t event : events) edges_[event] = decide(level--, kFalse, kTrue);
}

Literal Builder::decide(std::uint32_t level, Literal low, Literal high) {
  if (low == high) return low;
  const Literal sign = sign_of(low);
  return table.find({level, low ^ sign, high ^ sign}) ^ sign;
}

Literal Builder::both(Literal f, Literal g) {
  if (f > g) std::swap(f, g);
  if (f <= kTrue) return f == kTrue ? g : kFalse;
  if (node_of(f) == node_of(g)) return f == g ? f : kFalse;
  const Node left = table[f];
  const Node right = table[g];
  if (const Literal* known = table.recall(f, g)) return *known;
  effort_.step();
  const std::uint32_t level = std::max(left.level, right.level);
  const auto [f_low, f_high] = branches(f, left, level);
  const auto [g_low, g_high] = branches(g, right, level);
  table.prefetch(std::min(f_high, g_high), std::max(f_high, g_high));
  const Literal low = both(f_low, g_low);
  return table.remember(f, g, decide(level, low, both(f_high, g_high)));
}

void Builder::collect_garbage() {
  const std::size_t nodes = edges_.size();
  edges_.insert(edges_.end(), operands_.begin(), operands_.end());
  table.keep_only(edges_);
  operands_.assign(edges_.begin() + static_cast<std::ptrdiff_t>(nodes), edges_.end());
  edges_.resize(nodes);
  next_collection_ = std::max(next_collection_, 3 * table.size());
}

void Builder::resume() {
  const std::uint64_t others_steps = effort_.steps - steps;
  const auto take = [&](Literal literal) {
    Literal& edge = edges_[node_of(literal)];
    return (--uses_left_[node_of(literal)] == 0 ? std::exchange(edge, kFalse) : edge) ^
           sign_of(literal);
  };
  while (edges_.size() < circuit_.size()) {
    if (operands_.empty()) {
      for (const Literal argument : circuit_.arguments(edges_.size())) {
        operands_.push_back(take(argument));
      }
      std::ranges::sort(operands_, {}, [&](Literal f) { return std::pair(table[f].level, f); });
    }
    // Neighbours are joined in pairs, then the pairs in pairs, so that few operands are large.
    while (operands_.size() > 1) {
      if (table.size() > next_collection_) collect_garbage();
      operands_.push_back(both(operands_[0], operands_[1]));
      operands_.erase(operands_.begin(), operands_.begin() + 2);
    }
    edges_.push_back(operands_.front());
    operands_.clear();
    steps_by_gate.push_back(effort_.steps - others_steps);
  }
  for (const Literal output : circuit_.outputs) outputs.push_back(take(output));
  table.keep_only(outputs);
}

namespace {

/// Whether `a` took fewer steps than `b` for the gates that both have finished.
bool leads(const std::unique_ptr<Builder>& a, const std::unique_ptr<Builder>& b) {
  const std::size_t common = std::min(a->steps_by_gate.size(), b->steps_by_gate.size());
  // One that has passed the gate at which the other is stuck, with less work, is surely ahead.
  if (a->steps_by_gate.size() > common && a->steps_by_gate[common] <= b->steps) return true;
  if (b->steps_by_gate.size() > common && b->steps_by_gate[common] <= a->steps) return false;
  return common > 0 && a->steps_by_gate[common - 1] < b->steps_by_gate[common - 1];
}

/// Sorts the builders from the leader down, and returns the one whose turn it is. A builder's steps
/// count for more the further behind it is, so the leader gets most of the work.
std::unique_ptr<Builder>& next_runner(std::vector<std::unique_ptr<Builder>>& builders) {
  constexpr std::array<std::uint64_t, 4> kHandicaps{1, 3, 6, 12};
  std::size_t next = 0;
  for (std::size_t rank = 0; rank < builders.size(); ++rank) {
    // `leads` is not transitive, so it cannot be given to a sort.
    for (std::size_t other = rank + 1; other < builders.size(); ++other) {
      if (leads(builders[other], builders[rank])) std::swap(builders[other], builders[rank]);
    }
    if (builders[rank]->steps * kHandicaps[rank] < builders[next]->steps * kHandicaps[next]) {
      next = rank;
    }
  }
  return builders[next];
}

/// The share of the allowed steps after which to give up; it grows as the builders get further. The
/// last gates cost the most, so a build that is already slow among the first will not finish.
double patience(const std::vector<std::unique_ptr<Builder>>& builders, const Circuit& circuit) {
  double most = 0.1;
  for (const auto& builder : builders) {
    const double reached = static_cast<double>(builder->steps_by_gate.size() + 1) /
                           (circuit.size() - circuit.events() - 1);
    most = std::max(most, reached * reached * 2 / std::max(builder->operands_left(), 2.0));
  }
  return std::min(most, 1.0);
}

}  // namespace

std::unique_ptr<Builder> build_module(const Circuit& circuit, Effort& effort) {
  constexpr std::uint64_t kShortestTurn = 1U << 14U;
  const std::uint64_t most_steps = effort.most_steps;
  std::vector<std::unique_ptr<Builder>> builders;
  builders.push_back(std::make_unique<Builder>(circuit, Order::FewestNewEvents, effort));
  for (bool first_turn = true;; first_turn = false) {
    std::unique_ptr<Builder>& runner = next_runner(builders);
    const std::uint64_t before = effort.steps;
    effort.most_steps = std::min(most_steps, before + std::max(kShortestTurn, runner->steps / 4));
    try {
      runner->resume();
      effort.most_steps = most_steps;
      return std::move(runner);
    } catch (const OutOfSteps&) {
      runner->steps += effort.steps - before;
      if (static_cast<double>(effort.steps) > patience(builders, circuit) * most_steps) throw;
    } catch (const OutOfMemory&) {
      runner->steps += effort.steps - before;
      builders.pop_back();
      if (builders.empty()) throw;
    }
    if (!first_turn) continue;
    for (const Order order :
         {Order::SharedGatesFirst, Order::EventsFirst, Order::NeighboursTogether}) {
      builders.push_back(std::make_unique<Builder>(circuit, order, effort));
    }
  }
}

}  // namespace tallynet::diagram
