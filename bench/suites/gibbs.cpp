// The baseline of anytime.py: a plain single-site Gibbs sampler with running counts, for binary
// causes with one prior and observations that each depend on how many of their causes are on.
//
// Reads: seed, seconds, causes, prior, observations; then for each its size, its causes, and its
// likelihood at each count. Prints for each cause the share of draws in which it was on, and the
// mean of its conditional probabilities.
#include <chrono>
#include <cstdio>
#include <iostream>
#include <vector>

#include "support/random.hpp"

int main() {
  int seed = 0;
  double seconds = 0;
  double prior = 0;
  int causes = 0;
  int observations = 0;
  std::cin >> seed >> seconds >> causes >> prior >> observations;
  std::vector<std::vector<int>> observations_of(causes);
  std::vector<double> ratios;  // Of the likelihood at one more, to that at each count.
  std::vector<int> place;      // Each observation's running count, as a place in `ratios`.
  for (int o = 0, size = 0; o < observations && std::cin >> size; ++o) {
    for (int i = 0, cause = 0; i < size && std::cin >> cause; ++i)
      observations_of[cause].push_back(o);
    place.push_back(static_cast<int>(ratios.size()));
    std::vector<double> likelihoods(size + 1);
    for (double& likelihood : likelihoods) std::cin >> likelihood;
    for (int i = 0; i < size; ++i) ratios.push_back(likelihoods[i + 1] / likelihoods[i]);
  }
  tallynet::Random random(seed);
  std::vector<int> on(causes);
  std::vector<double> draws(causes);
  std::vector<double> chances(causes);
  constexpr int kBurnIn = 200;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  int sweeps = -kBurnIn;
  for (; sweeps <= 0 || std::chrono::steady_clock::now() < end; ++sweeps) {
    for (int cause = 0; cause < causes; ++cause) {
      double odds = prior / (1 - prior);
      for (const int o : observations_of[cause]) odds *= ratios[place[o] - on[cause]];
      const double chance = odds / (1 + odds);
      if (const int change = (random.uniform() < chance ? 1 : 0) - on[cause]; change != 0) {
        on[cause] += change;
        for (const int o : observations_of[cause]) place[o] += change;
      }
      if (sweeps < 0) continue;
      draws[cause] += on[cause];
      chances[cause] += chance;
    }
  }
  for (int cause = 0; cause < causes; ++cause)
    std::printf("%.9g %.9g\n", draws[cause] / sweeps, chances[cause] / sweeps);
}
