// What CP-APR asks of its arguments. Each check throws ModelError.
#pragma once

#include "tallynet/poisson.hpp"

namespace tallynet::poisson {

using Shape = std::span<const std::int32_t>;

void check_options(const PoissonOptions& options, Shape shape);
/// Each factor needs whole rows, and each number must be finite and not negative.
void check_model(const CpModel& model);
/// The same, and the model must have this shape.
void check_model(const CpModel& model, Shape shape);
void check_mode(int mode, std::size_t order);
/// Each cell needs an index for each mode, from `least` to below the size of that mode.
void check_cells(std::span<const std::int32_t> cells, Shape shape, std::int32_t least = 0);
void check_missing(const MissingCells& missing, Shape shape);

}  // namespace tallynet::poisson
