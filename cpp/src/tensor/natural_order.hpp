// The order of names in which 'a9' comes before 'a10'.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tallynet/control.hpp"

namespace tallynet {

/// The positions that sort the names: runs of digits by value, all else, and ties, by byte.
std::vector<std::int32_t> natural_order(std::span<const std::string_view> names,
                                        const Control& control);

}  // namespace tallynet
