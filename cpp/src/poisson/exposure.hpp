// How missing cells change the update of a factor.
//
// An entry's exposure is the share of its expected events that fall in observed cells. The update
// divides Phi by it: if half of an entry's cells are missing, its observed events count twice. A
// tiny exposure would magnify noise. So it is topped up to a minimum, as if the added part had been
// observed at the component's average.
#pragma once

#include <cstddef>

#include "poisson/layout.hpp"
#include "poisson/state.hpp"
#include "support/context.hpp"

namespace tallynet::poisson {

/// For each row of a mode, the sum over its missing cells of the product of the other modes' rows.
void sum_missing(const Layout& layout, const State& state, std::size_t mode, Rows& missing_sums,
                 Context& context);

/// Corrects the `sums` of a pass over the mode's observed nonzeros, and returns the events that the
/// model expects in missing cells.
double allow_for_missing(const State& state, std::size_t mode, const Rows& missing_sums,
                         Rows& sums);

}  // namespace tallynet::poisson
