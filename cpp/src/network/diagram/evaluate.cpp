#include "network/diagram/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "network/run/range_watch.hpp"
#include "support/deep_stack.hpp"

namespace tallynet::diagram {
namespace {

double tidy(double number) { return number; }
Wide tidy(const Wide& number) { return number.tidy(); }
double magnitude(double number) { return std::abs(number); }
Wide magnitude(const Wide& number) { return Wide(std::abs(number.mantissa), number.exponent); }

template <class Number>
Number sum(Number a, const Number& b) {
  return tidy(a += b);
}

template <class Number>
Number difference(const Number& a, const Number& b) {
  return sum(a, Number(-1.0) * b);
}

/// Adds to every level of a range in logarithmic time, and without subtraction: a segment tree.
template <class Number>
class RangeSums {
 public:
  explicit RangeSums(std::size_t size) : size_(size), sums_(2 * size) {}

  void add(std::size_t first, std::size_t end, const Number& amount) {
    for (first += size_, end += size_; first < end; first /= 2, end /= 2) {
      if (first % 2 == 1) sums_[first++] += amount;
      if (end % 2 == 1) sums_[--end] += amount;
    }
  }
  Number operator[](std::size_t at) const {
    Number total{};
    for (at += size_; at > 0; at /= 2) total += sums_[at];
    return total;
  }

 private:
  std::size_t size_;
  std::vector<Number> sums_;
};

template <class Number>
class Evaluator {
 public:
  /// Makes the forward pass.
  Evaluator(const Bdd& bdd, std::span<const Chances> events, Context& context)
      : bdd_(bdd), chances_(bdd.levels.size()), values_(2 * bdd.nodes.size()), context_(context) {
    values_[kTrue] = Number(1.0);
    for (std::size_t level = 1; level < bdd.levels.size(); ++level) {
      const Bdd::Level& own = bdd.levels[level];
      const Pair chances = chances_[level] =
          own.event < 0 ? chances_of(bdd.modules[own.module].root)
                        : Pair{Number(events[own.event][0]), Number(events[own.event][1])};
      for (Literal f = literal_of(bdd.levels[level - 1].end); f < literal_of(own.end); f += 2) {
        const Node& node = bdd.nodes[node_of(f)];
        values_[f] = mix(chances, values_[node.low], values_[node.high]);
        values_[f + 1] = mix(chances, values_[negation(node.low)], values_[negation(node.high)]);
      }
    }
  }

  Evaluation run(std::span<const OutputPair> pairs, Passes passes) {
    Evaluation result{Wide(values_[bdd_.outputs[0]])};
    for (const OutputPair& pair : pairs) {
      const Pair found = together(bdd_.outputs[pair[0]], bdd_.outputs[pair[1]]);
      result.pairs.push_back({Wide(found[0]), Wide(found[1])});
    }
    if (passes != Passes::Forward) result.given = given(result.total);
    if (passes == Passes::Slopes) result.slopes = slopes();
    return result;
  }

 private:
  using Pair = std::array<Number, 2>;

  static Number mix(const Pair& chances, const Number& low, const Number& high) {
    return sum(chances[0] * low, chances[1] * high);
  }
  [[nodiscard]] Pair chances_of(Literal f) const { return {values_[negation(f)], values_[f]}; }

  /// P(not f and g) and P(f and g).
  Pair together(Literal f, Literal g) {
    if (sign_of(f) != 0) {
      const Pair found = together(negation(f), g);
      return {found[1], found[0]};
    }
    if (g == kTrue) return chances_of(f);
    if (f == kFalse || g == kFalse || f == negation(g)) return {values_[g], Number()};
    if (f == g) return {Number(), values_[g]};
    if (const Pair* known = known_.find(f, g)) return *known;
    if (++steps_ % (1U << 16U) == 0) context_.poll();
    const Node& left = bdd_.nodes[node_of(f)];
    const Node& right = bdd_.nodes[node_of(g)];
    const std::uint32_t level = std::max(left.level, right.level);
    const auto [f_low, f_high] = branches(f, left, level);
    const auto [g_low, g_high] = branches(g, right, level);
    known_.prefetch(f_high & ~1U, g_high);
    const Pair low = together(f_low, g_low);
    const Pair high = together(f_high, g_high);
    const Pair& chances = chances_[level];
    return known_.store(f, g, {mix(chances, low[0], high[0]), mix(chances, low[1], high[1])},
                        most_results(bdd_.nodes.size()));
  }

  /// The backward pass. The total given a variable's state is the weight of the paths that take
  /// that branch at its level, and of those that pass the level by.
  std::vector<Chances> given(const Wide& total) {
    std::vector<Chances> found(bdd_.events, {total, total});
    Array<Number> reach(values_.size());  // By edge: the total's derivative by its value.
    RangeSums<Number> passing(bdd_.levels.size());
    std::vector<Pair> by_module(bdd_.modules.size());
    by_module.back()[1] = Number(1.0);
    for (std::size_t m = bdd_.modules.size(); m-- > 0;) {
      const Bdd::Stretch& module = bdd_.modules[m];
      // Sends weights on the function's being false and true down an edge from a level.
      const auto send = [&](std::uint32_t level, Literal f, const Pair& weights) {
        reach[negation(f)] += weights[0];
        reach[f] += weights[1];
        const std::uint32_t below = std::max(bdd_.nodes[node_of(f)].level, module.floor);
        if (below + 1 == level) return;
        passing.add(below + 1, level, mix(weights, values_[negation(f)], values_[f]));
      };
      send(module.top + 1, module.root, by_module[m]);
      for (std::uint32_t level = module.top; level > module.floor; --level) {
        const Bdd::Level& own = bdd_.levels[level];
        Pair totals{passing[level], passing[level]};
        for (std::uint32_t at = bdd_.levels[level - 1].end; at < own.end; ++at) {
          const Pair weights{tidy(reach[literal_of(at) + 1]), tidy(reach[literal_of(at)])};
          for (const int state : {0, 1}) {
            const Literal f = state == 0 ? bdd_.nodes[at].low : bdd_.nodes[at].high;
            const Number& chance = chances_[level][state];
            totals[state] += mix(weights, values_[negation(f)], values_[f]);
            send(level, f, {weights[0] * chance, weights[1] * chance});
          }
        }
        if (own.event < 0) by_module[own.module] = {tidy(totals[0]), tidy(totals[1])};
        if (own.event >= 0) found[own.event] = {Wide(tidy(totals[0])), Wide(tidy(totals[1]))};
      }
    }
    return found;
  }

  /// A backward pass for the derivatives by each event's probability, as its complement follows.
  std::vector<Wide> slopes() {
    std::vector<Wide> found(bdd_.events);
    Array<Number> reach(bdd_.nodes.size());
    const auto send = [&](Literal f, const Number& weight) {
      reach[node_of(f)] = sum(reach[node_of(f)], Number(sign_of(f) == 0 ? 1.0 : -1.0) * weight);
    };
    send(bdd_.outputs[0], Number(1.0));
    for (std::size_t level = bdd_.levels.size() - 1; level > 0; --level) {
      const Bdd::Level& own = bdd_.levels[level];
      Number slope{};
      Number scale{};  // Of the numbers that were subtracted.
      for (std::uint32_t at = bdd_.levels[level - 1].end; at < own.end; ++at) {
        const Node& node = bdd_.nodes[at];
        send(node.low, reach[at] * chances_[level][0]);
        send(node.high, reach[at] * chances_[level][1]);
        slope += reach[at] * difference(values_[node.high], values_[node.low]);
        scale += magnitude(reach[at]) * values_[node.low];
      }
      // Where half the digits have cancelled, sum the cases in which the branches differ.
      if (magnitude(slope) < Number(1e-7) * scale) {
        slope = Number();
        for (std::uint32_t at = bdd_.levels[level - 1].end; at < own.end; ++at) {
          const Node& node = bdd_.nodes[at];
          const Number lost = bdd_.monotone ? Number() : together(node.high, node.low)[0];
          slope += reach[at] * difference(together(node.low, node.high)[0], lost);
        }
      }
      if (own.event < 0) send(bdd_.modules[own.module].root, slope);
      if (own.event >= 0) found[own.event] = Wide(tidy(slope));
    }
    return found;
  }

  const Bdd& bdd_;
  std::vector<Pair> chances_;  ///< By level.
  Array<Number> values_;       ///< By edge: the probability of its function.
  Memo<Pair> known_;           ///< Recent results of `together`.
  Context& context_;
  std::uint32_t steps_ = 0;
};

}  // namespace

double evaluation_bytes(const Bdd& bdd, bool backward, bool pairs) {
  using Result = Memo<std::array<double, 2>>::Entry;
  const std::size_t nodes = bdd.nodes.size();
  return static_cast<double>(nodes * (sizeof(Node) + (backward ? 4 : 2) * sizeof(double)) +
                             (pairs ? most_results(nodes) * sizeof(Result) : 0));
}

Evaluation evaluate(const Bdd& bdd, std::span<const Chances> events,
                    std::span<const OutputPair> pairs, Passes passes, Context& context) {
  // Only `together` recurses.
  const bool recurses = !pairs.empty() || passes == Passes::Slopes;
  Evaluation result;
  with_stack_for(recurses ? bdd.depth : 0, context, [&](Context& own) {
    const engine::RangeWatch watch;
    result = Evaluator<double>(bdd, events, own).run(pairs, passes);
    if (engine::RangeWatch::tripped())
      result = Evaluator<Wide>(bdd, events, own).run(pairs, passes);
  });
  return result;
}

}  // namespace tallynet::diagram
