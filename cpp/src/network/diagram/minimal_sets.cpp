// The operations that make a family of sets.
#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "network/diagram/zbdd.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::diagram {
namespace {

constexpr Literal kUnknown = std::numeric_limits<Literal>::max();

Literal add_node(NodeTable& table, std::uint32_t level, Literal low, Literal high) {
  return high == kFalse ? low : table.find({level, low, high});
}

Zbdd finish(NodeTable& table, Literal root) {
  table.keep_only({&root, 1});
  Zbdd sets{std::vector<Node>(table.size()), root};
  for (std::uint32_t at = 1; at < table.size(); ++at) sets.nodes[at] = table[literal_of(at)];
  return sets;
}

/// Counts a level of recursion for as long as it lives.
class Descent {
 public:
  explicit Descent(std::uint32_t& depth) : depth_(depth) {
    if (++depth_ <= kMostLevels) return;
    throw TooLarge("the cut sets' diagram is over " + std::to_string(kMostLevels) + " nodes deep",
                   depth_, kMostLevels);
  }
  ~Descent() { --depth_; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  std::uint32_t& depth_;
};

/// Finds the minimal sets of each module, in which a submodule counts as one event.
class Minimiser {
 public:
  Minimiser(const Bdd& bdd, Effort& effort)
      : table(effort), bdd_(bdd), effort_(effort), found_(2 * bdd.nodes.size(), kUnknown) {}

  Literal minimal(Literal f) {
    if (f == kFalse || sign_of(f) != 0) return sign_of(f);  // A negated edge needs no event.
    if (found_[f] != kUnknown) return found_[f];
    const Node node = bdd_.nodes[node_of(f)];
    const Literal low = minimal(node.low);
    return found_[f] = add_node(table, node.level, low, without(minimal(node.high), low));
  }

  NodeTable table;

 private:
  /// The sets of `f` that contain no set of `g`. Both are minimal. In a monotone function such a
  /// containment can only be an equality, which is quicker to find.
  Literal without(Literal f, Literal g) {
    if (f == g || g == kTrue) return kFalse;
    if (f <= kTrue) return f;
    const Node left = table[f];
    while (table[g].level > left.level) g = table[g].low;
    if (g == kFalse || f == g) return f == g ? kFalse : f;
    if (const Literal* known = table.recall(f, g)) return *known;
    effort_.step();
    const Node right = table[g].level == left.level ? table[g] : Node{0, g, kFalse};
    Literal high = without(left.high, right.high);
    if (!bdd_.monotone) high = without(high, right.low);
    return table.remember(f, g, add_node(table, left.level, without(left.low, right.low), high));
  }

  const Bdd& bdd_;
  Effort& effort_;
  std::vector<Literal> found_;
};

/// Puts each module's own sets in the place of its variable.
class Expander {
 public:
  Expander(const Bdd& bdd, const NodeTable& modular, std::span<const Literal> roots, Effort& effort)
      : table(effort),
        bdd_(bdd),
        modular_(modular),
        roots_(roots),
        effort_(effort),
        last_(modular.size()) {}

  /// Each set of `f` joined with each set of `then`, and besides those the sets of `otherwise`.
  Literal expand(Literal f, Literal then, Literal otherwise) {
    if (f <= kTrue) return f == kTrue ? then : otherwise;
    Memo<Literal>::Entry& last = last_[node_of(f)];
    if (last.left == then && last.right == otherwise) return last.value;
    effort_.step();
    const Descent descent(depth_);
    const Node node = modular_[f];
    const Literal high = expand(node.high, then, kFalse);
    const Literal low = expand(node.low, then, otherwise);
    const Bdd::Level& level = bdd_.levels[node.level];
    last = {then, otherwise,
            level.event >= 0 ? add_node(table, level.event, low, high)
                             : expand(roots_[level.module], high, low)};
    return last.value;
  }

  NodeTable table;

 private:
  const Bdd& bdd_;
  const NodeTable& modular_;
  std::span<const Literal> roots_;
  Effort& effort_;
  std::vector<Memo<Literal>::Entry> last_;  ///< By node: its latest expansion.
  std::uint32_t depth_ = 0;
};

/// Keeps the sets whose cost is within a limit. Each result is cached with the whole range of
/// limits that give it, so the work follows the size of the answer's diagram and not its number of
/// sets.
class CostFilter {
 public:
  struct Within {
    Literal sets = kFalse;
    double from = 0;   ///< The least limit that gives these sets.
    double until = 0;  ///< The least that gives more.
  };

  CostFilter(const Zbdd& sets, std::span<const double> costs, Effort& effort)
      : table(effort),
        sets_(sets),
        costs_(costs),
        least_(least_costs(sets, costs)),
        effort_(effort) {}

  Within filter(Literal f, double most) {
    constexpr double kBytesPerResult = 80;
    const Descent descent(depth_);
    // A chain of low edges can be as long as there are events, so it gets a loop.
    std::vector<Literal> chain;
    std::optional<Within> found;
    for (; !(found = known(f, most)); f = sets_.nodes[node_of(f)].low) chain.push_back(f);
    Within low = *found;
    for (auto at = chain.rbegin(); at != chain.rend(); ++at) {
      effort_.step(3);
      effort_.take(kBytesPerResult);
      const Node& node = sets_.nodes[node_of(*at)];
      const double cost = costs_[node.level];
      const Within high = filter(node.high, most - cost);
      low = {add_node(table, node.level, low.sets, high.sets), std::max(low.from, high.from + cost),
             std::min(low.until, high.until + cost)};
      results_.emplace(std::pair(*at, low.until), low);
    }
    return low;
  }

  NodeTable table;

 private:
  [[nodiscard]] std::optional<Within> known(Literal f, double most) const {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (most < least_[f]) return Within{kFalse, -kInfinity, least_[f]};
    if (f == kTrue) return Within{kTrue, 0, kInfinity};
    const auto next = results_.upper_bound({f, most});
    if (next == results_.end() || next->first.first != f || next->second.from > most) return {};
    return next->second;
  }

  const Zbdd& sets_;
  std::span<const double> costs_;
  std::vector<double> least_;
  Effort& effort_;
  std::map<std::pair<Literal, double>, Within> results_;  ///< By edge and `until`.
  std::uint32_t depth_ = 0;
};

}  // namespace

Zbdd minimal_sets(const Bdd& bdd, Effort& effort) {
  Minimiser minimiser(bdd, effort);
  std::vector<Literal> roots;
  roots.reserve(bdd.modules.size());
  for (const Bdd::Stretch& module : bdd.modules) roots.push_back(minimiser.minimal(module.root));
  Expander expander(bdd, minimiser.table, roots, effort);
  return finish(expander.table, expander.expand(roots.back(), kTrue, kFalse));
}

Zbdd sets_within(const Zbdd& sets, std::span<const double> costs, double most, Effort& effort) {
  CostFilter filter(sets, costs, effort);
  return finish(filter.table, filter.filter(sets.root, most).sets);
}

}  // namespace tallynet::diagram
