// The ones of a tensor, arranged by fibre along each mode. This is also Walk'n'Merge's graph:
// two ones are neighbours if they share a fibre.
#pragma once

#include <span>
#include <vector>

#include "boolean/block.hpp"
#include "boolean/counter.hpp"
#include "boolean/numbering.hpp"
#include "support/context.hpp"
#include "support/random.hpp"

namespace tallynet::boolean {

struct Entry {
  Index index;  ///< Along the fibre.
  Index one;
};

/// Calls visit(entry) for each entry of a fibre whose index is wanted, and returns the cost.
template <class Visit>
std::size_t for_entries(const Placed& wanted, std::span<const Entry> fibre, Visit visit) {
  return wanted.for_shared(
      fibre.data(), fibre.data() + fibre.size(), [](const Entry& entry) { return entry.index; },
      [&](Index /*place*/, const Entry& entry) { visit(entry); });
}

/// Cells, each as a row of its indices and then its own number.
struct CellRows {
  int order = 0;
  std::vector<Index> items;

  [[nodiscard]] std::size_t size() const { return items.size() / (order + 1); }
  [[nodiscard]] const Index* operator[](std::size_t row) const { return &items[row * (order + 1)]; }
  /// A stable counting sort.
  void sort_by(int mode, std::size_t extent);
};

/// The fibres along one mode, as the leaves of a tree. Its levels branch on the index in the next
/// mode, then on that in the mode after, and so on round to the previous one.
struct Fibres {
  Fibres() = default;
  /// The cells come in that order, and the next mode has `slices` indices.
  Fibres(const CellRows& sorted, int mode, std::size_t slices);

  struct Head {
    Index key;    ///< The index in this level's mode.
    Index start;  ///< Of its children in the level below.
  };
  /// Each level ends with a sentinel, and the top one has a head for every index.
  std::vector<std::vector<Head>> branches;  ///< The levels above the last; none in a matrix.
  std::vector<Head> heads;                  ///< The last level: a head for each fibre.
  std::vector<Entry> entries;

  [[nodiscard]] Index count() const { return static_cast<Index>(heads.size()) - 1; }
  [[nodiscard]] std::span<const Entry> operator[](Index fibre) const {
    return {entries.data() + heads[fibre].start, entries.data() + heads[fibre + 1].start};
  }
  /// The level below branches[depth].
  [[nodiscard]] const std::vector<Head>& below(std::size_t depth) const {
    return depth + 1 < branches.size() ? branches[depth + 1] : heads;
  }
  /// The entries of all the fibres that have this index in the next mode.
  [[nodiscard]] std::span<const Entry> slice(Index index) const;
};

/// Where a one lies in one mode.
struct Position {
  Index index;
  Index fibre;  ///< The one along that mode.
};

/// Throws TooLarge for more cells than an Index can number.
void check_count(std::size_t cells);

/// The ones of a tensor. Slices without a one are left out, so an index here, and in all that is
/// built on this, is a number from `numbering` and not the tensor's own index.
struct Ones {
  Ones() = default;
  Ones(const SparseTensor& tensor, Context& context);

  [[nodiscard]] Index count() const { return count_; }
  /// The mode after the last is the first.
  [[nodiscard]] int next(int mode) const { return mode + 1 == order ? 0 : mode + 1; }
  [[nodiscard]] int previous(int mode) const { return (mode == 0 ? order : mode) - 1; }
  [[nodiscard]] int random_mode(Random& random) const {
    return static_cast<int>(random.below(order));
  }
  /// One for each mode.
  [[nodiscard]] const Position* at(Index one) const {
    return &positions_[std::size_t(one) * order];
  }
  /// The length of the fibre through a one along each mode, capped at 255. This copy spares a cache
  /// miss.
  [[nodiscard]] const std::uint8_t* fibre_lengths(Index one) const {
    return &fibre_lengths_[std::size_t(one) * order];
  }
  [[nodiscard]] std::size_t extent(int mode) const { return numbering[mode].size(); }
  [[nodiscard]] std::span<const Entry> fibre_through(Index one, int mode) const {
    return fibres[mode][at(one)[mode].fibre];
  }
  /// The fibre through any cell. A number of `extent` stands for a slice that has no ones.
  [[nodiscard]] std::span<const Entry> fibre_at(const Cell& cell, int mode) const;
  /// The block made of the fibre through a one.
  [[nodiscard]] Block fibre_block(Index one, int mode) const;
  [[nodiscard]] Block cell_block(Index one) const;

  int order = 0;
  std::vector<double> shape;
  double cells = 1;  ///< In the whole tensor.
  std::vector<Numbering> numbering;
  std::vector<Fibres> fibres;

 private:
  Index count_ = 0;
  std::vector<Position> positions_;
  std::vector<std::uint8_t> fibre_lengths_;
};

/// Visits the ones inside blocks, for one thread. It counts the steps it takes, which is
/// how searches measure their effort, and polls for cancellation as they add up.
class Scanner {
 public:
  Scanner(const Ones& of, Context& context);

  [[nodiscard]] Places places(const IndexSet& side, int mode) { return {places_[mode], side}; }
  [[nodiscard]] Placed place(const IndexSet& side, int mode) { return Placed(places(side, mode)); }

  /// Calls visit(fibre) for each fibre along `mode` that passes through the other sides.
  template <class Visit>
  void for_fibres(const Block& block, int mode, Visit visit) {
    const Fibres& fibres = ones.fibres[mode];
    if (fibres.branches.empty()) {
      for (const Index fibre : block[ones.next(mode)]) visit(fibre);
      steps += 4 * block[ones.next(mode)].size();
    } else {
      const int last = ones.previous(mode);
      const IndexSet& parents = last_branches(block, mode);
      for_children(fibres, fibres.branches.size() - 1, parents, place(block[last], last), visit);
    }
    spend(kCallCost);
  }

  /// Calls visit(one) for each one inside the block.
  template <class Visit>
  void for_ones(const Block& block, Visit visit) {
    // The ones are numbered along the last mode, so that way suits the cache.
    const int longest = longest_mode(block);
    const bool suits = 2 * block.back().size() > block[longest].size();
    for_ones(block, suits ? ones.order - 1 : longest, visit);
  }

  template <class Visit>
  void for_ones(const Block& block, int mode, Visit visit) {
    const Placed side = place(block[mode], mode);
    for_fibres(block, mode, [&](Index fibre) {
      steps += for_entries(side, ones.fibres[mode][fibre], [&](Entry entry) { visit(entry.one); });
    });
  }

  [[nodiscard]] std::int64_t count_ones(const Block& block);

  void spend(std::size_t more_steps) {
    steps += more_steps;
    if (steps < next_poll_) return;
    next_poll_ = steps + kStepsPerPoll;
    context_.poll();
  }

  const Ones& ones;
  std::size_t steps = 0;
  Counter counter;  ///< Scratch space, which no scan touches.

 private:
  /// Calls visit(child) for those children of the heads in branches[depth] whose keys are wanted.
  template <class Visit>
  void for_children(const Fibres& fibres, std::size_t depth, const IndexSet& parents,
                    const Placed& keys, Visit visit) {
    const Fibres::Head* above = fibres.branches[depth].data();
    const Fibres::Head* heads = fibres.below(depth).data();
    for (const Index parent : parents) {
      steps += 4 + keys.for_shared(
                       heads + above[parent].start, heads + above[parent + 1].start,
                       [](const Fibres::Head& head) { return head.key; },
                       [&](Index /*place*/, const Fibres::Head& head) {
                         visit(static_cast<Index>(&head - heads));
                       });
    }
  }

  /// The heads of the last branches, along `mode`, that lie in the block.
  const IndexSet& last_branches(const Block& block, int mode);

  static constexpr std::size_t kCallCost = 50;
  static constexpr std::size_t kStepsPerPoll = 200'000;
  Context& context_;
  std::vector<std::vector<Index>> places_;
  std::vector<IndexSet> reached_;  ///< Scratch space, for each level of branches but the top one.
  std::size_t next_poll_ = 0;
};

}  // namespace tallynet::boolean
