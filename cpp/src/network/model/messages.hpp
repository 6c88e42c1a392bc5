// The pieces that error messages about models are made of.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"
#include "tallynet/model.hpp"

namespace tallynet {

/// Throws TooLarge: "<subject> <size> <unit>; the limit is <limit>". `variables` are to blame.
[[noreturn]] void refuse_size(const std::string& subject, double size, const char* unit,
                              double limit, std::vector<std::string> variables = {});

/// The candidate that is the fewest edits away from `name`, or -1 if each needs over `most_edits`.
int nearest_name(std::string_view name, int most_edits, int count,
                 const std::function<std::string(int)>& candidate);

/// "; did you mean 'x'?" for the nearest of `count` candidates, or "" if none is near.
std::string suggestion(std::string_view name, int count,
                       const std::function<std::string(int)>& candidate);

/// Says that no variable has this name, and suggests the nearest.
std::string unknown_variable(std::string_view name, const std::vector<Variable>& variables);

/// As `unknown_variable`, but says so if the name is that of a utility.
std::string no_variable(std::string_view name, const Model& model);

/// Says that a variable has no such state, lists its states and suggests the nearest.
std::string unknown_state(std::string_view name, const Variable& variable);

}  // namespace tallynet
