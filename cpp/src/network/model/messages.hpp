// The pieces that error messages about models are made of.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tallynet/model.hpp"

namespace tallynet {

/// A name shortened if it is very long, with each control character spelled as \xNN.
std::string printable(std::string_view name);

/// The printable name between apostrophes.
std::string in_quotes(std::string_view name);

/// A number in at most ten digits.
std::string number_text(double value);

/// The candidate that the fewest edits, and at most `most_edits`, make of `name`; or -1.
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
