// The link between the model's numbers and a problem's values. Followed forwards it fills the
// leaves; followed backwards it turns derivatives by leaves into derivatives by the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/reduce/problem.hpp"
#include "network/reduce/structure.hpp"
#include "tallynet/inference.hpp"

namespace tallynet::engine {

/// Where each run of a copy starts in the model's table, in the order of the copy.
void list_offsets(const Problem& problem, std::span<const KeptStates> kept,
                  std::vector<std::size_t>& offsets);

/// Brings a problem that was filled at revision `since` up to the model's present numbers. False
/// if it rests on numbers that have changed, and so must be made anew.
bool refill(Problem& problem, const Structure& structure, std::uint64_t since);

/// Adds derivatives that are laid out like the problem's `values` to those by the model's numbers.
void add_to_sources(const Problem& problem, const double* derivatives,
                    std::span<FactorGradient> factors);

}  // namespace tallynet::engine
