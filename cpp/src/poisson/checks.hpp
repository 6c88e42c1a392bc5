// What CP-APR asks of its arguments. Each check throws ModelError.
#pragma once

#include "tallynet/poisson.hpp"

namespace tallynet::poisson {

void check_options(const PoissonOptions& options, const SparseTensor& tensor);
/// Whole rows of finite entries that are not negative.
void check_model(const CpModel& model);
/// Also of the tensor's shape.
void check_model(const CpModel& model, const SparseTensor& tensor);
/// Whole rows of indices inside the model.
void check_cells(const CpModel& model, std::span<const std::int32_t> cells);

}  // namespace tallynet::poisson
