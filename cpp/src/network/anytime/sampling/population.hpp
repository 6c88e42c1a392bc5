// The particles that a chain starts from, and what choosing them has shown of the total weight Z.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "network/anytime/graph/particle.hpp"

namespace tallynet::anytime {

struct Population {
  /// Each is possible, and each mode has about its share of them. Empty if none was found.
  std::vector<Particle> particles;
  double log_total = kNever;  ///< The log of an unbiased estimate of Z.
};

template <class Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.bits() % i]);
}

/// Weights that were given as logs, scaled so that the greatest is 1.
struct Weights {
  explicit Weights(std::span<const double> logs) : log_scale(*std::ranges::max_element(logs)) {
    for (const double log : logs) sum += values.emplace_back(std::exp(log - log_scale));
  }

  /// Systematic resampling: how many of `count` particles each weight gets.
  [[nodiscard]] std::vector<std::size_t> shares(std::size_t count, Random& random) const {
    std::vector<std::size_t> copies;
    double owed = random.uniform();
    for (const double value : values) {
      owed += value * static_cast<double>(count) / sum;
      owed -= static_cast<double>(copies.emplace_back(static_cast<std::size_t>(owed)));
    }
    // Rounding can leave one over, or one short.
    copies[std::ranges::max_element(values) - values.begin()] +=
        count - std::accumulate(copies.begin(), copies.end(), std::size_t{0});
    return copies;
  }

  double log_scale;
  std::vector<double> values;
  double sum = 0;
};

/// ln Z without the terms.
inline double log_total_of_priors(const FactorGraph& graph) {
  double log_total = 0;
  for (const Site& site : graph.sites) log_total += std::log(Weights(site.priors).sum);
  return log_total;
}

}  // namespace tallynet::anytime
