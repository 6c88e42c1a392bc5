// Looks for the assignment of greatest weight.
#pragma once

#include <cstdint>

#include "network/anytime/graph/particle.hpp"
#include "network/query/query.hpp"

namespace tallynet::anytime {

struct Searched {
  Particle best;  ///< It may break constraints, if nothing better was found.
  bool optimal = false;
};

/// Each thread searches on its own. Stops early once it has a proof.
Searched search(const FactorGraph& graph, double seconds, std::uint64_t seed, engine::Query& query);

}  // namespace tallynet::anytime
