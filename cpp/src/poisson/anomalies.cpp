// Ranks cells, or groups of them, by deviance. A group's is 2 (sum of x ln(x / m) - observed +
// expected), where only nonzeros add to the sum and the expected events come from the model's
// margin. So an empty group's is twice its expected events, and the worst of those are found by a
// search for the large cells of that margin.
#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>

#include "poisson/checks.hpp"
#include "poisson/evaluate.hpp"
#include "poisson/large_cells.hpp"
#include "poisson/mask.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/poisson_events.hpp"
#include "tensor/cells.hpp"

namespace tallynet {
namespace {

using namespace poisson;
using Slices = std::span<const std::int32_t>;

/// A value for each nonzero of a tensor, added up by group. A total of zero is not listed.
class Totals {
 public:
  Totals(const SparseTensor& tensor, std::span<const double> values, const std::vector<int>& by,
         Context& context)
      : order_(by.size()) {
    std::vector<std::int32_t> shape(order_);
    Array<std::int32_t> groups(values.size() * order_);
    for (std::size_t at = 0; at < order_; ++at) {
      shape[at] = tensor.shape()[by[at]];
      for (std::size_t cell = 0; cell < values.size(); ++cell) {
        groups[cell * order_ + at] = tensor.index(cell, by[at]);
      }
    }
    totals_ = add_up(std::move(groups), values, shape, context);
  }

  [[nodiscard]] std::size_t size() const { return totals_.values.size(); }
  [[nodiscard]] Slices groups() const { return totals_.indices; }
  [[nodiscard]] Slices group(std::size_t at) const {
    return {&totals_.indices[at * order_], order_};
  }

  /// The total of a group, which is likely at the place `hint`.
  [[nodiscard]] double of(Slices wanted, std::size_t hint = 0) const {
    if (hint < size() && std::ranges::equal(group(hint), wanted)) return totals_.values[hint];
    const auto found = std::ranges::partition_point(totals_.values, [&](const double& total) {
      return std::ranges::lexicographical_compare(group(&total - totals_.values.data()), wanted);
    });
    const std::size_t at = found - totals_.values.begin();
    return at < size() && std::ranges::equal(group(at), wanted) ? *found : 0;
  }

 private:
  std::size_t order_;
  Cells totals_;
};

/// The worst anomalies so far, as a heap with the mildest on top.
class Worst {
 public:
  explicit Worst(std::size_t count) : count_(count) {}

  /// The deviance that a newcomer must exceed.
  [[nodiscard]] double threshold() const { return heap_.size() < count_ ? -1 : heap_[0].deviance; }

  void offer(Anomaly anomaly) {
    heap_.push_back(std::move(anomaly));
    std::ranges::push_heap(heap_, worse);
    if (heap_.size() <= count_) return;
    std::ranges::pop_heap(heap_, worse);
    heap_.pop_back();
  }

  std::vector<Anomaly> sorted() && {
    std::ranges::sort(heap_, worse);
    return std::move(heap_);
  }

 private:
  static bool worse(const Anomaly& a, const Anomaly& b) {
    return std::tie(b.deviance, a.slices) < std::tie(a.deviance, b.slices);
  }

  std::size_t count_;
  std::vector<Anomaly> heap_;
};

std::vector<int> checked_modes(const AnomalyOptions& options, int order) {
  if (options.count < 1 || options.count > AnomalyOptions::kMostAnomalies) {
    throw ModelError("ask for 1 to " + std::to_string(AnomalyOptions::kMostAnomalies) +
                     " anomalies, not " + std::to_string(options.count));
  }
  for (const int mode : options.by) {
    check_mode(mode, order);
    if (std::ranges::count(options.by, mode) > 1) throw ModelError("by names a mode twice");
  }
  if (!options.by.empty()) return options.by;
  std::vector<int> all = indices_below(order);
  return all;
}

/// x ln(x / m) at each nonzero.
std::vector<double> log_ratios(const CpModel& model, const SparseTensor& tensor, Context& context) {
  auto values = values_at(model, tensor.indices(), context);
  if (values.empty()) return values;
  double floor = std::ranges::min(tensor.values());
  for (const auto size : tensor.shape()) floor = std::max(floor / size, 1e-250);
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    const double count = tensor.values()[cell];
    values[cell] = count * std::log(count / std::max(values[cell], floor));
  }
  return values;
}

}  // namespace

std::vector<Anomaly> find_anomalies(const CpModel& model, const SparseTensor& tensor,
                                    const AnomalyOptions& options, const Control& control) {
  Context context(control);
  check_model(model, tensor.shape());
  const auto by = checked_modes(options, tensor.order());
  const Mask mask(options.missing, tensor.shape(), context);
  const SparseTensor seen = mask.observed(tensor, context);
  const Totals events(seen, seen.values(), by, context);
  const Totals logs(seen, log_ratios(model, seen, context), by, context);
  const Totals unseen(mask.cells, values_at(model, mask.cells.indices(), context), by, context);
  const SummedModel summed(model);
  const CpModel margin = summed.margin(by);
  const auto wholes = values_at(margin, events.groups(), context);

  Worst worst(options.count);
  std::vector<std::int32_t> slices(tensor.order(), -1);
  const auto in_all_modes = [&](Slices group) -> Slices {
    for (std::size_t at = 0; at < by.size(); ++at) slices[by[at]] = group[at];
    return slices;
  };
  const auto judge = [&](Slices group, double observed, double sum_of_logs, double whole) {
    const auto deviance = [&](double expected) {
      return std::max(2 * (sum_of_logs - observed + expected), 0.0);
    };
    if (deviance(whole) <= worst.threshold()) return;  // Missing cells can only lower it.
    context.poll();
    const double expected =
        whole - unseen.of(group) - summed.expected(in_all_modes(group), mask.blocks);
    if (observed == 0 && expected <= 1e-12 * whole) return;  // All of the group is missing.
    worst.offer({{group.begin(), group.end()}, observed, expected, deviance(expected)});
  };
  for_runs(events.size(), context, [&](std::size_t begin, std::size_t end) {
    for (auto at = begin; at < end; ++at) {
      const Slices group = events.group(at);
      judge(group, events.of(group, at), logs.of(group, at), wholes[at]);
    }
  });
  const auto least_expected = [&] { return std::max(worst.threshold() / 2, 0.0); };
  const auto judge_if_empty = [&](Slices group, double whole) {
    if (events.of(group) == 0) judge(group, 0, 0, whole);
    return least_expected();
  };
  const auto is_missing = [&](Slices group) {
    return mask.blocks.contains(in_all_modes(group).data());
  };
  for_large_cells(margin, least_expected(), is_missing, judge_if_empty, context);
  return std::move(worst).sorted();
}

}  // namespace tallynet
