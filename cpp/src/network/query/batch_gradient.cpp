// Derivatives summed over the rows of a table, and the expected counts that follow from them.
#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "network/model/checks.hpp"
#include "network/model/parameter_layout.hpp"
#include "network/query/batch.hpp"
#include "network/query/derivatives.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace engine {
namespace {

void add_to(std::vector<double>& sum, const std::vector<double>& more) {
  std::ranges::transform(sum, more, sum.begin(), std::plus());
}

class DerivativesOfRows final : public Batch {
 public:
  DerivativesOfRows(const Model& model, const Cases& cases, std::span<const double> weights,
                    const QueryOptions& options, Goal goal)
      : Batch(model, cases, options, goal), weights_(weights), sums_(query_.context.threads()) {
    const std::string fault = entries_fault(weights, static_cast<double>(cases.rows));
    if (!weights.empty() && !fault.empty()) throw EvidenceError("the list of weights " + fault);
  }

  [[nodiscard]] double weight(std::size_t row) const {
    return weights_.empty() ? 1 : weights_[row];
  }

  std::vector<FactorGradient> answer() {
    run();
    std::vector<FactorGradient>& all = sum_of(0);
    for (const std::vector<FactorGradient>& more : std::span(sums_).subspan(1)) {
      for (std::size_t f = 0; f < more.size(); ++f) {
        for (int part = kOutputPart; part < std::ssize(more[f].inputs); ++part)
          add_to(derivatives_of(all[f], part), derivatives_of(more[f], part));
      }
    }
    return std::move(all);
  }

 private:
  std::vector<FactorGradient>& sum_of(int worker) {
    if (sums_[worker].empty()) sums_[worker] = zeros_like(query_.model);
    return sums_[worker];
  }

  Wide answer_row(std::size_t row, const PlanSet& plans, const Case& evidence, int worker,
                  Stats& cost) override {
    Slopes slopes(query_, plans, evidence, cost);
    Outcome& outcome = slopes.outcome;
    if (outcome.total.mantissa == 0 || weight(row) == 0) return outcome.total;
    for (double& slope : outcome.results) slope *= weight(row);
    slopes.add_to(sum_of(worker), weight(row));
    return outcome.total;
  }

  bool answer_pack(const Plan& plan, const PackOfRows& pack, std::span<double> results) override {
    std::array<Wide, Pack::kRows> factors;
    for (int row = 0; row < pack.count; ++row) {
      if (pack.totals[row].mantissa != 0)
        factors[row] = Wide(weight(pack.first + row)) / pack.totals[row];
    }
    return pack.runner.distribute([&](Runner<Pack>& reader, const Step& step) {
      reader.add_derivative(step, factors.data(), &results[plan.readouts[step.index].offset]);
    });
  }

  void end_packs(const Plan& plan, std::span<double> results, std::size_t first, std::size_t end,
                 int worker) override {
    double possible = 0;
    for (std::size_t row = first; row < end; ++row)
      possible += std::isinf(log_evidence[row]) ? 0 : weight(row);
    add_derivatives(query_.model, plan, results, possible, sum_of(worker));
  }

  std::span<const double> weights_;
  std::vector<std::vector<FactorGradient>> sums_;  ///< By worker.
};

}  // namespace
}  // namespace engine

Gradient gradient_batch(const Model& model, const Cases& cases, std::span<const double> weights,
                        const QueryOptions& options) {
  engine::DerivativesOfRows batch(model, cases, weights, options, engine::Goal::Gradient);
  Gradient result{0, batch.answer(), batch.stats};
  for (std::size_t row = 0; row < cases.rows; ++row) {
    if (batch.weight(row) == 0) continue;
    if (std::isinf(batch.log_evidence[row]))
      throw ImpossibleEvidence("row " + std::to_string(row) +
                               " is impossible: it has probability 0");
    result.value += batch.weight(row) * batch.log_evidence[row];
  }
  return result;
}

ExpectedCounts expected_counts(const Model& model, const Cases& cases,
                               std::span<const double> weights, const QueryOptions& options) {
  engine::DerivativesOfRows batch(model, cases, weights, options, engine::Goal::Counts);
  return {values_times_derivatives(model, batch.answer()), std::move(batch.log_evidence),
          batch.stats};
}

}  // namespace tallynet
