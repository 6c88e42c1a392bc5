// Each function times one part of the library through its public headers, on one thread.
#pragma once

#include "report.hpp"

namespace tallynet::bench {

void time_queries(const Report& report);
void time_modelling(const Report& report);
void time_learning(const Report& report);
void time_reliability(const Report& report);
void time_dynamic(const Report& report);
void time_tensors(const Report& report);

}  // namespace tallynet::bench
