// Each function times one group of features through the public headers, on one thread.
#pragma once

#include "report.hpp"

namespace tallynet::bench {

void time_building(const Report& report);
void time_formats(const Report& report);
void time_queries(const Report& report);
void time_marginals(const Report& report);
void time_rank_one(const Report& report);
void time_tensors(const Report& report);
void time_poisson(const Report& report);
void time_boolean(const Report& report);

/// Starts this program with kFirstAnswerOption, for which it calls `gives_first_answer` and ends.
void time_start_up(const Report& report);
inline constexpr const char* kFirstAnswerOption = "--first-answer";
bool gives_first_answer();

}  // namespace tallynet::bench
