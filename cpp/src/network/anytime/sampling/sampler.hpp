// Runs independent chains on a graph, after short trials that decide how they should move.
#pragma once

#include <cstdint>

#include "network/anytime/sampling/chains.hpp"

namespace tallynet::anytime {

/// The result has no `possible` assignment if none was found.
Sampled run_sampler(const Lowered& lowered, double seconds, std::uint64_t seed, WantedDraws draws,
                    engine::Query& query);

}  // namespace tallynet::anytime
