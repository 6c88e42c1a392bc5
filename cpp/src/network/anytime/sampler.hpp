// Runs independent chains on a graph, after short trials that decide how they should move.
#pragma once

#include <cstdint>
#include <vector>

#include "network/anytime/agreement.hpp"
#include "network/anytime/chain.hpp"

namespace tallynet::anytime {

struct Sampled : Agreement {
  bool converged = false;
  std::optional<Particle> example;  ///< A possible assignment, if any was found.
  std::vector<int> draws;           ///< Chain by chain; too few if some chain failed.
};

Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, std::size_t draws,
                    engine::Query& query);

}  // namespace tallynet::anytime
