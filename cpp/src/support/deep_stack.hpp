// Room for deep recursion. The caller's stack may be small: a thread gets 1 MiB on Windows, and
// half of that on macOS.
#pragma once

#include <cstddef>
#include <functional>

#include "support/context.hpp"

namespace tallynet {

/// Runs `work`, which may recurse `depth` calls deep. Unless that is shallow, it gets a thread with
/// a stack to match, while this one waits and polls. `work` must poll the context that it is given.
void with_stack_for(std::size_t depth, Context& context, const std::function<void(Context&)>& work);

}  // namespace tallynet
