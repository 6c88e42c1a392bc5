// Seeded networks for the benchmark.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/random.hpp"
#include "tallynet/inference.hpp"
#include "tallynet/network.hpp"

namespace tallynet::bench {

/// Of the cells that noisy counts read, and of each reading.
inline constexpr double kDensity = 0.125;
inline constexpr double kAccuracy = 0.9;

/// Dense tables. Each node has two to four states, and up to three parents among the `reach`
/// nodes before it.
std::vector<Node> random_nodes(int count, int reach, Random random);

/// Binary cells, then noisy counts of four cells each. A count shares one cell with the next.
Network chain_of_counts(int counts);

/// Whether the factors agree, whatever the names.
bool same_tables(const Model& a, const Model& b);

struct Workload {
  std::string name;
  Model model;
  Evidence evidence;
  std::optional<double> log_evidence;  ///< Where a closed form gives it.
};

/// `quick` makes them all small.
std::vector<Workload> make_workloads(std::uint64_t seed, bool quick);

}  // namespace tallynet::bench
