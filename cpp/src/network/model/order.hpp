// The one walk over a network that takes parents before their children.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tallynet/model.hpp"

namespace tallynet {

/// The variables from `first` to before `last` and all their ancestors, parents first, and
/// otherwise in declared order. Throws ModelError, which lists it, if there is a cycle.
std::vector<int> parents_first(const std::vector<Variable>& variables, int first, int last,
                               const std::function<std::span<const int>(int)>& parents);

}  // namespace tallynet
