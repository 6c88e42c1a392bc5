// The candidate families of each node, best first. A family is a set of parents with its score.
//
// The lists start almost empty. Whenever the search gives a node a family, the sets that differ
// from it by one parent are scored and listed, so counting is spent only where the search goes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <vector>

#include "learning/arc_rules.hpp"
#include "learning/set_scores.hpp"

namespace tallynet::learning {

struct FittedNoisyOr {
  int on = -1;               ///< The node's state when a cause fires; -1 if it has a table.
  std::vector<int> counted;  ///< A state of each parent.
  std::vector<double> links;
  double leak = 0;
};

enum class Explored : std::uint8_t { Nothing, Additions, Everything };

struct Family {
  VariableSet parents;
  double score = 0;
  FittedNoisyOr gate = {};
  Explored explored = Explored::Nothing;

  [[nodiscard]] bool is_gate() const { return gate.on >= 0; }
  [[nodiscard]] bool has(int parent) const {
    return std::ranges::find(parents, parent) != parents.end();
  }
};

class Families {
 public:
  /// No table may have more entries than this.
  static constexpr double kLargestTable = 1 << 18;

  Families(const CompleteRows& rows, const ArcRules& rules, const StructureOptions& options,
           Context& context);

  /// The memory needed before the search starts.
  static double bytes(const CompleteRows& rows);

  /// Scores closer than this differ by rounding alone.
  [[nodiscard]] double tolerance() const { return tolerance_; }

  /// The best family whose parents are all `available`; null if a required parent is not. The
  /// caller may say that no such family scores above `most`.
  template <class Available>
  [[nodiscard]] Family* best(int node, Available available, double most = kInfinity) const {
    const std::vector<Entry>& list = ranked_[node];
    auto entry = std::ranges::lower_bound(list, most, std::greater(), &Entry::score);
    for (; entry != list.end(); ++entry) {
      if (entry->fits(available)) return entry->family;
    }
    return nullptr;
  }

  /// The best such family that has `parent` and scores above `least`, or null.
  template <class Available>
  [[nodiscard]] Family* best_with(int node, int parent, double least, Available available) const {
    for (const Entry& entry : by_parent_[node][parent]) {
      if (entry.score <= least) break;
      if (entry.fits(available)) return entry.family;
    }
    return nullptr;
  }

  /// Lists more neighbours of a family: first those with a further parent, and when called again
  /// those with a parent dropped or exchanged.
  void explore(int node, Family& family);

  /// Scores a family's parents and `extra` with each further parent, even if `extra` alone loses.
  /// Some parents tell nothing but together, like those of an exclusive or.
  void explore_pairs(int node, const Family& family, int extra);

  /// Lists a family, unless one with only some of its parents scores as well.
  void offer(int node, Family family);
  void offer_table(int node, const VariableSet& parents);

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  struct Entry {
    double score;
    Family* family;
    /// A copy of the first parents, repeated to fill the array; -1 if there are none. The search
    /// spends most of its time rejecting entries, and this lets it do so without following
    /// `family`.
    std::array<int, 4> first;

    template <class Available>
    [[nodiscard]] bool fits(Available available) const {
      if (first[0] < 0) return true;
      bool all = true;
      for (const int parent : first) all &= available(parent);
      return all && std::ranges::all_of(family->parents, available);
    }
  };

  /// Also leaves `parents` marked in `members_`.
  const Family* best_within(int node, const VariableSet& parents);
  void offer_additions(int node, const VariableSet& parents);
  void insert(int node, Family family);

  const CompleteRows& rows_;
  const ArcRules& rules_;
  SetScores scores_;
  double tolerance_;
  double largest_table_;
  std::vector<std::uint8_t> members_;  ///< Marks the set that is being offered.
  std::deque<Family> all_;
  std::vector<std::vector<Entry>> ranked_;
  std::vector<std::vector<std::vector<Entry>>> by_parent_;
};

}  // namespace tallynet::learning
