// The best explanation through wide noisy-ORs whose links differ, by branch and bound.
//
// With Q for the chance that no input fires, such a gate is on with probability 1 - Q. That is no
// product over its parents, so a plan needs a table over all of them. But for any slope s,
//
//   1 - Q <= Q^-s * s^s / (1 + s)^(1 + s),  with equality at s = Q / (1 - Q),
//
// and the right side is a product (Jaakkola and Jordan). A network with that side in the gate's
// place is quick to maximise, and its maximum bounds the true one.
#pragma once

#include <optional>

#include "network/query/query.hpp"

namespace tallynet::engine {

/// The proven best explanation. Empty if the request has no such gate, or if the proof would take
/// more than about a second.
std::optional<Explanation> search_through_noisy_ors(Query& query, const Request& request,
                                                    const Evidence& evidence);

}  // namespace tallynet::engine
