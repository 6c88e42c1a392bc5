// A function of a count in a dense table.
//
// From the last parent to the first, each is merged into an axis that holds the total so far.
// The table shrinks by about the parent's size each time, so the work is linear.
#include <algorithm>
#include <numeric>
#include <optional>

#include "network/model/detect_gate.hpp"
#include "support/indices.hpp"

namespace tallynet {
namespace {

/// Once a parent has this many distinct states, its further states are taken to be distinct too.
constexpr std::size_t kMostCompared = 16;

/// Axes: the joint state of the parents not yet merged, the total, and the node's state.
struct Merged {
  std::span<const double> entries;
  std::size_t totals = 1;
};

class CountSearch {
 public:
  CountSearch(const DenseTable& table, Tolerance tolerance)
      : states_(table.states),
        // Two entries may each be off by the tolerance.
        tolerance_{2 * tolerance.relative, 2 * tolerance.absolute},
        merged_{table.entries},
        amounts_(table.parent_states.size()) {}

  /// Merges the last parent left. Its distinct states add 0, 1, 2, ... in their order or its
  /// reverse.
  bool merge(std::size_t parent, int size) {
    std::vector<int>& amounts = amounts_[parent];
    amounts = kinds_of_state(size);
    if (try_merge(amounts)) return true;
    const int greatest = std::ranges::max(amounts);
    for (int& amount : amounts) amount = greatest - amount;
    return try_merge(amounts);
  }

  [[nodiscard]] bool all_states_differ() const {
    return std::ranges::all_of(amounts_, [](const std::vector<int>& amounts) {
      return std::ranges::max(amounts) + 1 == std::ssize(amounts);
    });
  }

  /// The gate, once every parent is merged.
  [[nodiscard]] std::optional<Gate> gate() const {
    Gate gate{GateKind::Sum, Combine::Sum};
    for (const std::vector<int>& amount_of : amounts_) {
      const std::size_t width = std::ranges::max(amount_of) + 1;
      Contribution input{indices_below(width), std::vector<double>(amount_of.size() * width)};
      for (std::size_t state = 0; state < amount_of.size(); ++state) {
        input.probabilities[state * width + amount_of[state]] = 1;
      }
      gate.inputs.push_back(std::make_shared<const Contribution>(std::move(input)));
    }
    const auto row = [&](std::size_t total) {
      return merged_.entries.subspan(total * states_, states_);
    };
    std::size_t totals = merged_.totals;
    while (totals > 1 && std::ranges::equal(row(totals - 1), row(totals - 2))) --totals;
    bool certain = true;
    for (std::size_t total = 0; total < totals; ++total) {
      const auto entries = row(total);
      const double sum = std::accumulate(entries.begin(), entries.end(), 0.0);
      if (sum == 0) return std::nullopt;
      for (const double entry : entries) gate.output_table.push_back(entry / sum);
      gate.state_of_total.push_back(
          static_cast<int>(std::ranges::max_element(entries) - entries.begin()));
      certain = certain && std::ranges::count(entries, 0.0) + 1 == std::ssize(entries);
    }
    if (certain) {
      gate.output_table.clear();
    } else {
      gate.state_of_total.clear();
    }
    return gate;
  }

 private:
  [[nodiscard]] bool alike(const double* first, const double* second, std::size_t count) const {
    return std::equal(first, first + count, second,
                      [&](double a, double b) { return tolerance_.allows(a, b); });
  }

  /// Numbers the parent's states, giving one number to those whose slices are alike.
  [[nodiscard]] std::vector<int> kinds_of_state(int size) const {
    const std::size_t block = merged_.totals * states_;
    const auto same_slice = [&](int first, int second) {
      for (std::size_t start = 0; start < merged_.entries.size(); start += size * block) {
        const double* const blocks = &merged_.entries[start];
        if (!alike(blocks + first * block, blocks + second * block, block)) return false;
      }
      return true;
    };
    std::vector<int> kinds(size);
    std::vector<int> examples;
    for (int state = 0; state < size; ++state) {
      const auto found =
          examples.size() > kMostCompared
              ? examples.end()
              : std::ranges::find_if(examples, [&](int other) { return same_slice(other, state); });
      kinds[state] = static_cast<int>(found - examples.begin());
      if (found == examples.end()) examples.push_back(state);
    }
    return kinds;
  }

  bool try_merge(const std::vector<int>& amount_of) {
    const std::size_t width = std::ranges::max(amount_of) + 1;
    std::vector<std::size_t> state_of(width);
    for (std::size_t state = amount_of.size(); state-- > 0;) state_of[amount_of[state]] = state;
    const std::size_t block = merged_.totals * states_;
    const std::size_t overlap = block - states_;
    std::vector<double> next;
    for (std::size_t start = 0; start < merged_.entries.size(); start += amount_of.size() * block) {
      for (std::size_t amount = 0; amount < width; ++amount) {
        const double* const slice = &merged_.entries[start + state_of[amount] * block];
        if (amount > 0 && !alike(slice, next.data() + next.size() - overlap, overlap)) return false;
        next.insert(next.end(), amount > 0 ? slice + overlap : slice, slice + block);
      }
    }
    storage_ = std::move(next);
    merged_ = {storage_, merged_.totals + width - 1};
    return true;
  }

  std::size_t states_;
  Tolerance tolerance_;
  Merged merged_;
  std::vector<double> storage_;
  std::vector<std::vector<int>> amounts_;
};

std::optional<Gate> search(const DenseTable& table, Tolerance tolerance) {
  CountSearch counts(table, tolerance);
  for (std::size_t parent = table.parent_states.size(); parent-- > 0;) {
    if (!counts.merge(parent, table.parent_states[parent])) return std::nullopt;
  }
  return counts.gate();
}

/// A quick test on the first rows, where only the last two parents vary: they must be a function of
/// a count too. A failure counts only if these rows tell all of each parent's states apart, since
/// otherwise the whole table might give the states other amounts.
bool first_rows_refute(const DenseTable& table, Tolerance tolerance) {
  const std::span<const int> sizes = table.parent_states.last(2);
  const std::size_t count = static_cast<std::size_t>(sizes[0]) * sizes[1] * table.states;
  CountSearch counts({table.entries.first(count), sizes, table.states}, tolerance);
  return counts.merge(1, sizes[1]) && !counts.merge(0, sizes[0]) && counts.all_states_differ();
}

}  // namespace

std::shared_ptr<const Gate> detect_count(const DenseTable& table, Tolerance tolerance) {
  if (first_rows_refute(table, tolerance)) return nullptr;
  std::optional<Gate> gate = search(table, tolerance);
  if (!gate || !gate_matches(*gate, table.entries, table.parent_states, table.states, tolerance)) {
    return nullptr;
  }
  return std::make_shared<const Gate>(std::move(*gate));
}

}  // namespace tallynet
