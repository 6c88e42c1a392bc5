#include "learning/noisy_or_likelihood.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace tallynet::learning {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class Visit>
void for_each_bit(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// ln(1 - exp(-t)) for the total rate t of a row that is on, with its slope and downward curvature.
struct RowTerm {
  RowTerm(const VectorXd& rates, std::uint64_t causes) {
    double total = 0;
    for_each_bit(causes, [&](int cause) { total += rates[cause]; });
    on = -std::expm1(-total);
    slope = (1 - on) / on;
    curvature = slope / on;
  }
  double on;
  double slope;
  double curvature;
};

VectorXd rates_of(const Causes& causes) {
  VectorXd rates(causes.list.size() + 1);
  rates[0] = causes.leak_rate;
  for (int i = 1; i < rates.size(); ++i) rates[i] = causes.list[i - 1].rate;
  return rates;
}

}  // namespace

NoisyOrLikelihood::NoisyOrLikelihood(const CompleteRows& rows, int node, int on,
                                     const VariableSet& parents)
    : states_when_on_(rows.variables()), counts_when_off_(rows.variables()) {
  std::vector<std::size_t> on_rows;
  std::vector<std::size_t> off_rows;
  for (std::size_t row = 0; row < rows.count; ++row) {
    (rows.columns[node][row] == on ? on_rows : off_rows).push_back(row);
  }
  on_rows_ = on_rows.size();
  off_rows_ = static_cast<double>(off_rows.size());
  for (const int parent : parents) {
    const std::uint8_t* const states = rows.columns[parent].data();
    states_when_on_[parent].resize(on_rows_);
    std::ranges::transform(on_rows, states_when_on_[parent].begin(),
                           [states](std::size_t row) { return states[row]; });
    std::vector<std::uint32_t> counts(rows.sizes[parent]);
    for (const std::size_t row : off_rows) ++counts[states[row]];
    counts_when_off_[parent].assign(counts.begin(), counts.end());
  }
}

NoisyOrLikelihood::Patterns NoisyOrLikelihood::group(const Causes& causes) const {
  constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  Patterns patterns{{1}, {}, std::vector<std::uint32_t>(on_rows_)};
  std::uint64_t bit = 1;
  for (const Cause& cause : causes.list) {  // Each cause splits the groups so far in two.
    bit <<= 1U;
    const std::uint8_t* const states = states_when_on_[cause.parent].data();
    std::vector<std::uint32_t> halves(2 * patterns.causes.size(), kNone);
    std::vector<std::uint64_t> split;
    for (std::size_t row = 0; row < on_rows_; ++row) {
      const std::uint32_t whole = patterns.of_row[row];
      const std::uint32_t present = states[row] == cause.state ? 1 : 0;
      std::uint32_t& half = halves[2 * whole + present];
      if (half == kNone) {
        half = split.size();
        split.push_back(patterns.causes[whole] | (bit * present));
      }
      patterns.of_row[row] = half;
    }
    patterns.causes = std::move(split);
  }
  patterns.rows.resize(patterns.causes.size());
  for (const std::uint32_t pattern : patterns.of_row) ++patterns.rows[pattern];
  return patterns;
}

void NoisyOrLikelihood::maximise(Causes& causes) const {
  constexpr int kMostSteps = 100;
  constexpr double kLeastRate = 1e-12;
  constexpr double kLeastGain = 1e-6;
  const Patterns patterns = group(causes);
  VectorXd rates = rates_of(causes);
  VectorXd off = VectorXd::Constant(rates.size(), off_rows_);
  for (int i = 1; i < off.size(); ++i) {
    off[i] = counts_when_off_[causes.list[i - 1].parent][causes.list[i - 1].state];
  }
  VectorXd slopes;
  MatrixXd curvatures;  // Only the lower triangle is filled.
  const auto evaluate = [&](const VectorXd& at) {
    double sum = -off.dot(at);
    slopes = -off;
    curvatures.setZero(at.size(), at.size());
    for (std::size_t p = 0; p < patterns.causes.size(); ++p) {
      const std::uint64_t present = patterns.causes[p];
      const double rows = patterns.rows[p];
      const RowTerm term(at, present);
      sum += rows * std::log(term.on);
      for_each_bit(present, [&](int i) {
        slopes[i] += rows * term.slope;
        for_each_bit(present >> i, [&](int j) { curvatures(i + j, i) += rows * term.curvature; });
      });
    }
    return sum;
  };

  causes.log_likelihood = evaluate(rates);
  VectorXd step;
  bool improved = true;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    if (improved) {
      // More curvature where a rate is falling keeps its step from crossing zero.
      curvatures.diagonal().array() += (-slopes.array()).max(0.0) / rates.array() + 1e-9;
      step = curvatures.llt().solve(slopes);
      if (!(slopes.dot(step) > kLeastGain)) break;
    } else {
      step /= 4;
    }
    const VectorXd next = (rates + step).cwiseMax(rates / 100).cwiseMax(kLeastRate);
    const double reached = evaluate(next);
    improved = reached > causes.log_likelihood;
    if (improved) {
      rates = next;
      causes.log_likelihood = reached;
    }
  }
  causes.leak_rate = rates[0];
  for (int i = 1; i < rates.size(); ++i) causes.list[i - 1].rate = rates[i];
}

std::vector<NoisyOrLikelihood::Prospect> NoisyOrLikelihood::prospects(
    const Causes& causes, const VariableSet& parents) const {
  const Patterns patterns = group(causes);
  const VectorXd rates = rates_of(causes);
  std::vector<Eigen::Array2d> terms;  // A slope and a curvature.
  double leak_curvature = 0;
  for (std::size_t p = 0; p < patterns.causes.size(); ++p) {
    const RowTerm term(rates, patterns.causes[p]);
    terms.emplace_back(term.slope, term.curvature);
    leak_curvature += patterns.rows[p] * term.curvature;
  }
  std::vector<Prospect> found;
  for (const int parent : parents) {
    const std::vector<double>& off = counts_when_off_[parent];
    const std::uint8_t* const states = states_when_on_[parent].data();
    std::vector<Eigen::Array2d> sums(off.size(), Eigen::Array2d::Zero());
    for (std::size_t row = 0; row < on_rows_; ++row)
      sums[states[row]] += terms[patterns.of_row[row]];
    Prospect best{{parent}, -std::numeric_limits<double>::infinity()};
    for (int state = 0; state < std::ssize(off); ++state) {
      const double slope = sums[state][0] - off[state];
      // The leak will fall as the new cause rises, which lowers the curvature.
      const double curvature = sums[state][1] * (1 - sums[state][1] / leak_curvature);
      const double gain = curvature > 0 ? slope * std::abs(slope) / (2 * curvature) : slope;
      if (gain > best.gain) best = {{parent, state}, gain};
    }
    found.push_back(best);
  }
  return found;
}

}  // namespace tallynet::learning
