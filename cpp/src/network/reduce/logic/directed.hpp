// Many files call a Bayesian network a Markov network. Seen as Bayesian, its barren nodes drop out
// and its gates can be found.
#pragma once

#include <optional>

#include "tallynet/model.hpp"

namespace tallynet::engine {

/// The same product of tables as a Bayesian network over the same variables, if each table can be
/// given to one of its variables without a cycle. Rows that do not sum to 1 are kept as they are.
std::optional<Model> as_bayesian(const Model& markov);

}  // namespace tallynet::engine
