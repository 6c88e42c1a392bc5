// Most cells of a large problem are settled at a glance or read by no count. Their nodes would
// cost more to build than the rest costs to solve, so only the rest becomes a network.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <valarray>

#include "model/lower.hpp"
#include "tallynet/bulk.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

enum class State : std::uint8_t { Off, On, Unknown };

/// The cells, once each count that allows its unknown cells only one state has had its say.
class Settled {
 public:
  explicit Settled(const ExactCounts& given)
      : missing(given.counts.size(), -1),
        given_(given),
        width_(given.counts.empty() ? 0 : given.rows.size() / given.counts.size()),
        states_(given.unknown.size() + 1, State::Off) {
    if (width_ * given.counts.size() != given.rows.size())
      throw ModelError("the cells that are counted do not make equal rows");
    for (std::size_t cell = 0; cell < given.unknown.size(); ++cell)
      states_[cell + 1] = given.unknown[cell] ? State::Unknown : State::Off;
    for (int count = 0; count < std::ssize(given.counts); ++count) {
      if (given.counts[count] >= 0) open.push_back(count);
    }
    // The engine finishes what a few sweeps leave, so a long chain of deductions stays linear.
    constexpr int kMostSweeps = 8;
    for (int sweep = 1; sweep <= kMostSweeps; ++sweep) {
      const bool last = sweep == kMostSweeps;
      changed_ = false;
      std::erase_if(open, [&](int count) { return is_spent(count, !last); });
      if (!changed_) break;
      std::ranges::reverse(open);
    }
  }

  /// The padding of a row is cell -1, which is off.
  [[nodiscard]] State operator[](int cell) const { return states_[cell + 1]; }
  [[nodiscard]] int count(State state) const {
    return static_cast<int>(std::count(states_.begin() + 1, states_.end(), state));
  }
  [[nodiscard]] std::span<const int> row(int count) const {
    return given_.rows.subspan(count * width_, width_);
  }

  std::vector<int> open;     ///< The counts that still read unknown cells.
  std::vector<int> missing;  ///< How many of those are on, by count; -1 unless it is open.

 private:
  bool is_spent(int count, bool may_settle) {
    int left = given_.counts[count];
    int unknown = 0;
    for (const int cell : row(count)) {
      if (cell + std::size_t{1} >= states_.size()) throw ModelError("a count reads no such cell");
      left -= static_cast<int>((*this)[cell] == State::On);
      unknown += static_cast<int>((*this)[cell] == State::Unknown);
    }
    if (left < 0 || left > unknown) throw ImpossibleEvidence("the counts contradict each other");
    const bool spent = unknown == 0 || (may_settle && (left == 0 || left == unknown));
    missing[count] = spent ? -1 : left;
    if (!spent || unknown == 0) return spent;
    for (const int cell : row(count)) {
      if ((*this)[cell] == State::Unknown) states_[cell + 1] = left == 0 ? State::Off : State::On;
    }
    return changed_ = true;
  }

  const ExactCounts& given_;
  std::size_t width_;
  std::vector<State> states_;
  bool changed_ = false;
};

double log_choose(int n, int k) {
  int sign = 0;  // std::lgamma writes this to a global.
  return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

/// The cells that no count reads matter only by how many are on. They become the leak of the
/// total's gate, over the amounts that can still make up the total.
struct Unread {
  /// At most `others` of the total are on among the cells that have nodes.
  Unread(int cells, int others, int total, double odds) : least(std::max(0, total - others)) {
    if (least > cells) throw ImpossibleEvidence("the counts contradict the total");
    std::vector<double>& weights = leak.probabilities;
    for (int on = least; on < std::min(cells, total); ++on) {
      weights.push_back(weights.back() * odds * (cells - on) / (on + 1));
      leak.amounts.push_back(on + 1 - least);
      in_range = in_range && weights.back() > 1e-100 && weights.back() < 1e100;
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    log_scale = std::log(sum) + log_choose(cells, least) - (total - least) * std::log(odds);
  }

  int least;
  Contribution leak{{0}, {1.0}};
  bool in_range = true;  ///< No weight is near being lost to a double's range.
  double log_scale;      ///< From the odds of the evidence to the number of layouts that fit it.
};

/// A node that is on when `total` of all `cells` variables, with the leak, are.
Node total_node(int cells, int total, Contribution leak) {
  Gate gate{GateKind::Exactly};
  add_binary_input(gate, 2, 1, {0, 1}, {1, 0});
  gate.inputs.assign(cells, std::shared_ptr(gate.inputs[0]));
  gate.leak = std::move(leak);
  gate.state_of_total.resize(total + 2);
  gate.state_of_total[total] = 1;
  std::vector<int> parents(cells);
  std::iota(parents.begin(), parents.end(), 0);
  return {
      "total", States(2), std::move(parents), {}, std::make_shared<const Gate>(std::move(gate))};
}

}  // namespace

CellPosterior infer_cells(const ExactCounts& given, const QueryOptions& options) {
  const Settled settled(given);
  const auto cells = static_cast<int>(given.unknown.size());
  const int on = settled.count(State::On);
  const int unknown = settled.count(State::Unknown);
  const auto at_first = static_cast<int>(std::ranges::count(given.unknown, true));
  const int left = given.total ? std::max(*given.total, -1) - on : 0;
  if (left < 0 || left > unknown) throw ImpossibleEvidence("the counts contradict the total");
  // Beside a total any probability gives the same answer, and this one keeps the numbers near 1.
  const double p = given.total ? (left + 0.5) / (unknown + 1) : given.probability;
  if (!(p > 0 && p < 1)) throw ModelError("the cells' probability must be above 0 and below 1");

  std::valarray<bool> has_node(false, cells + 1);
  for (const int count : settled.open) {
    for (const int cell : settled.row(count)) has_node[cell + 1] = settled[cell] == State::Unknown;
  }
  const std::span<bool> kept(&has_node[0] + 1, cells);
  auto nodes = static_cast<int>(std::ranges::count(kept, true));
  std::int64_t most_on = 0;
  for (const int count : settled.open) most_on += settled.missing[count];
  int stand_in = -1;  // An unread cell with a node, whose posterior the others share.
  const auto keep_unread = [&](int most) {
    for (int cell = 0; nodes < std::min(most, unknown); ++cell) {
      if (settled[cell] != State::Unknown || std::exchange(kept[cell], true)) continue;
      stand_in = cell;
      ++nodes;
      ++most_on;
    }
    return Unread(unknown - nodes, static_cast<int>(std::min<std::int64_t>(nodes, most_on)), left,
                  p / (1 - p));
  };
  std::optional<Unread> unread;
  if (given.total) unread = keep_unread(nodes + 1);
  if (unread && !unread->in_range) unread = keep_unread(unknown);

  Network net;
  net.reserve(std::bit_ceil(nodes + settled.open.size() + 1));
  const std::vector<int> variables = add_bernoullis(net, given.cell_names, kept, {&p, 1});
  Evidence evidence;
  evidence.reserve(settled.open.size() + 1);
  for (const int state :
       add_observed_counts(net, given.count_names, settled.missing, {variables, given.rows}))
    evidence.push_back({nodes + static_cast<int>(evidence.size()), state});
  if (unread && nodes > 0)
    evidence.push_back(
        {net.add(total_node(nodes, left - unread->least, std::move(unread->leak))), 1});
  QueryOptions query = options;
  query.targets.emplace(nodes);
  std::iota(query.targets->begin(), query.targets->end(), 0);
  const Posterior posterior = infer(net, evidence, query);

  CellPosterior result{std::vector<double>(cells), posterior.log_evidence, posterior.stats};
  const auto read = [&](int cell) { return posterior.probabilities[2 * variables[cell] + 1]; };
  const double if_unread = stand_in < 0 ? p : read(stand_in);
  for (int cell = 0; cell < cells; ++cell) {
    const double otherwise = settled[cell] == State::Unknown
                                 ? if_unread
                                 : static_cast<double>(settled[cell] == State::On);
    result.probabilities[cell] = kept[cell] ? read(cell) : otherwise;
  }
  result.log_evidence +=
      unread ? unread->log_scale - nodes * std::log1p(-p) - log_choose(at_first, left + on)
             : on * std::log(p) + (at_first - unknown - on) * std::log1p(-p);
  result.log_evidence = std::min(result.log_evidence, 0.0);
  return result;
}

}  // namespace tallynet
