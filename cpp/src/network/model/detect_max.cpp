// Noisy-MAX in a dense table.
//
// In a noisy-MAX, P(the lowest state | parents) is a product with a factor for each parent. It is
// greatest where every parent is "at rest", in a state that has no effect. That row is the leak,
// and the rows that differ from it in one parent give the links.
#include <algorithm>
#include <numeric>

#include "network/model/detect_gate.hpp"
#include "support/indices.hpp"
#include "support/random.hpp"

namespace tallynet {
namespace {

/// Up to this many states every order is tried; past it, the declared one and its reverse.
constexpr int kMostPermuted = 5;
constexpr int kProbes = 8;
constexpr double kRounding = 1e-15;

class MaxSearch {
 public:
  MaxSearch(const DenseTable& table, Tolerance tolerance)
      : table_(table), tolerance_(tolerance), axes_(table.parent_states.size()) {
    std::ptrdiff_t stride = table.states;
    for (std::size_t i = axes_.size(); i-- > 0; stride *= axes_[i].size) {
      axes_[i] = {table.parent_states[i], stride};
    }
  }

  std::shared_ptr<const Gate> with_lowest(int lowest) {
    if (!find_rest(lowest) || !is_product(lowest)) return nullptr;
    std::vector<int> order = indices_below(table_.states);
    if (table_.states > kMostPermuted) {
      if (lowest > 0) std::ranges::reverse(order);
      return fit(order);
    }
    std::rotate(order.begin(), order.begin() + lowest, order.begin() + lowest + 1);
    do {
      if (auto gate = fit(order)) return gate;
    } while (std::next_permutation(order.begin() + 1, order.end()));
    return nullptr;
  }

 private:
  struct Axis {
    int size = 0;
    std::ptrdiff_t stride = 0;
    int rest = 0;
  };

  /// The row where one parent is in `state` and the others are at rest.
  [[nodiscard]] const double* row(const Axis& axis, int state) const {
    return rest_ + (state - axis.rest) * axis.stride;
  }

  /// The other states are summed rather than taken from 1, so that a tiny link still shows.
  [[nodiscard]] double odds_against(const double* entries, int lowest) const {
    return (std::accumulate(entries, entries + lowest, 0.0) +
            std::accumulate(entries + lowest + 1, entries + table_.states, 0.0)) /
           entries[lowest];
  }

  /// Finds the row where the lowest state is likeliest, by changing one parent at a time. Far from
  /// that row rounding can hide a difference, so each parent is tried twice.
  bool find_rest(int lowest) {
    std::size_t start = 0;
    while (table_.entries[start + lowest] == 0) {
      start += table_.states;
      if (start == table_.entries.size()) return false;
    }
    rest_ = &table_.entries[start];
    for (Axis& axis : axes_) axis.rest = static_cast<int>(start / axis.stride % axis.size);
    double least = odds_against(rest_, lowest);
    for (int pass = 0; pass < 2; ++pass) {
      for (Axis& axis : axes_) {
        for (int state = 0; state < axis.size; ++state) {
          const double* const other = row(axis, state);
          if (other[lowest] == 0) continue;
          if (const double odds = odds_against(other, lowest); odds < least) {
            least = odds;
            rest_ = other;
            axis.rest = state;
          }
        }
      }
    }
    return true;
  }

  /// Whether P(the lowest state) is a product in a few random rows. Most tables fail this at once.
  [[nodiscard]] bool is_product(int lowest) const {
    const double slack = 2.0 * static_cast<double>(axes_.size() + 1);
    const Tolerance loose{slack * (tolerance_.relative + kRounding),
                          slack * tolerance_.absolute / rest_[lowest]};
    Random random(0);
    for (int probe = 0; probe < kProbes; ++probe) {
      double product = rest_[lowest];
      const double* entries = table_.entries.data();
      for (const Axis& axis : axes_) {
        const int state = static_cast<int>(random.below(axis.size));
        product *= row(axis, state)[lowest] / rest_[lowest];
        entries += state * axis.stride;
      }
      if (!loose.allows(product, entries[lowest])) return false;
    }
    return true;
  }

  /// Appends the link that, with the leak, gives a row. With p the row, l the leak, c the link and
  /// capitals for their running sums, p(y) = c(y) L(y) + C(y - 1) l(y).
  bool solve_link(const double* entries, const std::vector<int>& order,
                  std::vector<double>& link) const {
    const Tolerance loose{4 * (tolerance_.relative + kRounding),
                          4 * tolerance_.absolute / rest_[order[0]]};
    double leak_sum = 0;
    double link_sum = 0;
    for (const int state : order) {
      leak_sum += rest_[state];
      const double explained = link_sum * rest_[state];
      const double excess = entries[state] - explained;
      if (excess < 0 && !loose.allows(entries[state], explained)) return false;
      link_sum += link.emplace_back(excess > kRounding * explained ? excess / leak_sum : 0);
    }
    for (double& chance : std::span(link).last(order.size())) chance /= link_sum;
    return link_sum > 0;
  }

  [[nodiscard]] std::shared_ptr<const Gate> fit(const std::vector<int>& order) const {
    Gate gate{GateKind::NoisyMax, Combine::Max};
    gate.state_of_total = order;
    gate.leak = {indices_below(order.size()), {}};
    const double sum = std::accumulate(rest_, rest_ + table_.states, 0.0);
    for (const int state : order) gate.leak.probabilities.push_back(rest_[state] / sum);
    for (const Axis& axis : axes_) {
      std::vector<double> link;
      link.reserve(axis.size * order.size());
      for (int state = 0; state < axis.size; ++state) {
        if (!solve_link(row(axis, state), order, link)) return nullptr;
      }
      gate.inputs.push_back(
          std::make_shared<const Contribution>(Contribution{gate.leak.amounts, std::move(link)}));
    }
    if (!gate_matches(gate, table_.entries, table_.parent_states, table_.states, tolerance_)) {
      return nullptr;
    }
    return std::make_shared<const Gate>(std::move(gate));
  }

  DenseTable table_;
  Tolerance tolerance_;
  std::vector<Axis> axes_;
  const double* rest_ = nullptr;  ///< The row where every parent is at rest.
};

}  // namespace

std::shared_ptr<const Gate> detect_max(const DenseTable& table, Tolerance tolerance) {
  MaxSearch search(table, tolerance);
  const int step = table.states > kMostPermuted ? table.states - 1 : 1;
  for (int lowest = 0; lowest < table.states; lowest += step) {
    if (auto gate = search.with_lowest(lowest)) return gate;
  }
  return nullptr;
}

}  // namespace tallynet
