// The ones of a tensor, arranged by fibre along each mode. This is also Walk'n'Merge's graph:
// two ones are neighbours if they share a fibre.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "boolean/block.hpp"
#include "boolean/counter.hpp"
#include "boolean/numbering.hpp"
#include "support/context.hpp"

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

struct Numbered {
  Cell cell;
  Index one;
};

/// A stable counting sort.
std::vector<Numbered> sorted_by(const std::vector<Numbered>& cells, int mode, std::size_t extent);

/// The fibres along one mode, sorted by their index in the next mode, then in the previous one.
struct Fibres {
  Fibres() = default;
  /// The cells come in that order, and the next mode has `slices` indices.
  Fibres(const std::vector<Numbered>& sorted, int mode, std::size_t slices);

  struct Head {
    Index key;  ///< The fibre's index in the previous mode.
    Index start;
  };
  std::vector<Index> slice_starts;  ///< For each index of the next mode, its first fibre.
  std::vector<Head> heads;          ///< Ends with a sentinel.
  std::vector<Entry> entries;

  [[nodiscard]] Index count() const { return static_cast<Index>(heads.size()) - 1; }
  [[nodiscard]] std::span<const Entry> operator[](Index fibre) const {
    return {entries.data() + heads[fibre].start, entries.data() + heads[fibre + 1].start};
  }
};

struct One {
  Cell cell;
  std::array<Index, 3> fibre;
  std::array<std::uint8_t, 3> crowd;  ///< Each fibre's length, up to 255; spares a cache miss.
};

void check_count(std::size_t cells);
void check_order(const SparseTensor& tensor);

/// Indices here, and in all that is built on this, are those that `numbering` gives.
struct Ones {
  Ones() = default;
  Ones(const SparseTensor& tensor, Context& context);

  [[nodiscard]] Index count() const { return static_cast<Index>(all.size()); }
  [[nodiscard]] std::size_t extent(int mode) const { return numbering[mode].size(); }
  [[nodiscard]] std::span<const Entry> fibre_through(Index one, int mode) const {
    return fibres[mode][all[one].fibre[mode]];
  }
  /// The block made of the fibre through a one.
  [[nodiscard]] Block fibre_block(Index one, int mode) const;
  [[nodiscard]] Block cell_block(Index one) const;

  std::array<double, 3> shape{};
  std::array<Numbering, 3> numbering;
  std::vector<One> all;
  std::array<Fibres, 3> fibres;
};

/// One thread's means of visiting the ones inside blocks. It counts the steps it takes, which is
/// how searches measure their effort, and polls for cancellation as they add up.
class Scanner {
 public:
  Scanner(const Ones& of, Context& context);

  [[nodiscard]] Placed place(const IndexSet& side, int mode) { return {places_[mode], side}; }

  /// Calls visit(fibre) for each fibre along `mode` that passes through the other two sides.
  template <class Visit>
  void for_fibres(const Block& block, int mode, Visit visit) {
    const Fibres& fibres = ones.fibres[mode];
    const Fibres::Head* heads = fibres.heads.data();
    const Placed keys = place(block[previous(mode)], previous(mode));
    for (const Index slice : block[next(mode)]) {
      steps += 4 + keys.for_shared(
                       heads + fibres.slice_starts[slice], heads + fibres.slice_starts[slice + 1],
                       [](const Fibres::Head& head) { return head.key; },
                       [&](Index /*place*/, const Fibres::Head& head) {
                         visit(static_cast<Index>(&head - heads));
                       });
    }
    spend(kCallCost);
  }

  /// Calls visit(one) for each one inside the block.
  template <class Visit>
  void for_ones(const Block& block, Visit visit) {
    // The ones are numbered along the last mode, so that way suits the cache.
    const int longest = longest_mode(block);
    for_ones(block, 2 * block[2].size() > block[longest].size() ? 2 : longest, visit);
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
  static constexpr std::size_t kCallCost = 50;
  static constexpr std::size_t kStepsPerPoll = 200'000;
  Context& context_;
  std::array<std::vector<Index>, 3> places_;
  std::size_t next_poll_ = 0;
};

}  // namespace tallynet::boolean
