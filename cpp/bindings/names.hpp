// Python values as the names of variables and states.
#pragma once

#include "bindings.hpp"
#include "tallynet/model.hpp"

namespace tallynet::bindings {

/// The variable that a string or an integer names; otherwise EvidenceError.
int variable_named(const Model& model, py::handle name);

/// The state that a value names, never by position, or -1. A string is matched exactly, a number
/// by its value, and a Boolean to the true or the false state.
int find_state(const States& states, py::handle value);

/// As `find_state`, but throws EvidenceError for no match.
int state_named(const Variable& variable, py::handle value);

}  // namespace tallynet::bindings
