// The decompositions that have a closed form, and the measuring of any decomposition.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "network/model/messages.hpp"
#include "rank_one/shared.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::rank_one {
namespace {

/// A number with twice the digits of a double: `low` is what rounding took from `high`.
struct DoubleDouble {
  double high = 0;
  double low = 0;
};

DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + a.low + b.low);
}

DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.high * b.high;
  return {product, std::fma(a.high, b.high, -product) + a.high * b.low + a.low * b.high};
}

}  // namespace

Fit measure(std::vector<Term> terms, int l, int k, const Noise& noise) {
  Fit result{std::move(terms), l, k, noise, sequence(l, k, noise)};
  // The extra digits keep this sum's own rounding out of the reported error.
  std::vector<std::pair<DoubleDouble, double>> totals(k + 1);
  std::vector<DoubleDouble> off_powers(k + 1, DoubleDouble{1});
  for (const Term& term : result.terms) {
    for (int off = 1; off <= k; ++off) {
      off_powers[off] = off_powers[off - 1] * DoubleDouble{term.off};
    }
    DoubleDouble weighted_power{term.weight};
    for (int on = 0; on <= k; ++on) {
      const DoubleDouble value = weighted_power * off_powers[k - on];
      totals[on].first = totals[on].first + value;
      totals[on].second += std::abs(value.high);
      weighted_power = weighted_power * DoubleDouble{term.on};
    }
  }
  for (int on = 0; on <= k; ++on) {
    const auto [sum, magnitude] = totals[on];
    if (!std::isfinite(magnitude)) {
      throw ModelError("the terms for " + std::to_string(l) + " out of " + std::to_string(k) +
                       " overflow a double");
    }
    const double error = std::abs((sum + DoubleDouble{-result.sequence[on]}).high);
    result.sequence[on] = sum.high;
    result.error = std::max(result.error, error);
    result.residual = std::hypot(result.residual, error);
    result.cancellation = std::max(result.cancellation, magnitude);
  }
  return result;
}

Fit exact(int l, int k) {
  check_counts(l, k);
  if (l != 0 && l != k) {
    throw ModelError(std::to_string(l) + " out of " + std::to_string(k) +
                     " has no exact rank-one form; l must be 0 or k");
  }
  Fit result{{l == 0 ? Term{1, 1, 0} : Term{1, 0, 1}}, l, k};
  result.sequence.resize(static_cast<std::size_t>(k) + 1);
  result.sequence[l] = 1;
  result.cancellation = 1;
  return result;
}

Fit vandermonde(int l, int k, double q, std::span<const double> alphas) {
  const int rank = border_rank_upper_bound(l, k);
  check_size(k, kMostInputs, "build B(q)");
  if (!(q > 0 && std::isfinite(q))) {
    throw ModelError("q must be a positive number, not " + number_text(q));
  }
  std::vector<double> nodes(alphas.begin(), alphas.end());
  if (nodes.empty()) {
    for (int i = 0; i < rank; ++i) nodes.push_back(i - (rank - 1) / 2.0);
  }
  if (std::ssize(nodes) != rank) {
    throw ModelError("B(q) needs " + std::to_string(rank) + " alphas, not " +
                     std::to_string(nodes.size()));
  }
  std::vector<Term> terms;
  for (int i = 0; i < rank; ++i) {
    // System (2) asks for the weights of a divided difference, which need no solver.
    double weight = 1;
    for (int j = 0; j < rank; ++j) {
      if (j == i) continue;
      const double gap = nodes[i] - nodes[j];
      if (gap == 0 || !std::isfinite(gap)) throw ModelError("alphas must be finite and distinct");
      weight /= q * gap;
    }
    terms.push_back({weight, 1, q * nodes[i]});
  }
  return measure(2 * l > k ? mirrored(terms) : terms, l, k);
}

Fit with_noise(const Fit& noiseless, const Noise& noise) {
  if (noiseless.noise.sensitivity != 1 || noiseless.noise.specificity != 1) {
    throw ModelError("this fit already has noise");
  }
  if (noise.sensitivity == 1 && noise.specificity == 1) return noiseless;
  std::vector<Term> terms = noiseless.terms;
  const auto [p, q] = noise;
  for (Term& term : terms)
    term = {term.weight, q * term.off + (1 - q) * term.on, (1 - p) * term.off + p * term.on};
  return measure(std::move(terms), noiseless.l, noiseless.k, noise);
}

}  // namespace tallynet::rank_one
