// Runs independent chains on a graph, after short trials that decide how they should move.
#pragma once

#include <cstdint>

#include "network/anytime/sampling/chains.hpp"

namespace tallynet::anytime {

Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, std::size_t draws,
                    engine::Query& query);

}  // namespace tallynet::anytime
