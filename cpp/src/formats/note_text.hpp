// Notes as pairs of a key and a text, which is how most formats hold them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.hpp"
#include "tallynet/notes.hpp"

namespace tallynet::formats {

/// The network's identifier, as opposed to its label.
constexpr std::string_view kNetworkName = "name";

using NoteEntries = std::vector<std::pair<std::string, std::string>>;

/// The label, the comment, the position as "(x, y)" and then the properties.
NoteEntries note_entries(const Notes& notes);

/// The reverse of `note_entries`. A byte that is not UTF-8 is spelled \xNN.
void add_note(Notes& notes, std::string_view key, std::string_view value);

/// The property of BIF and XMLBIF: "key = value", or a key alone.
void add_property(Notes& notes, std::string_view text);

/// Leaves one property for each key, with a line for each value that it was given.
void join_repeated_properties(Notes& notes);

/// The value of a property, or `otherwise`.
std::string_view property_of(const Notes& notes, std::string_view key,
                             std::string_view otherwise = {});
std::optional<std::string> take_property(Notes& notes, std::string_view key);

/// A coordinate as the whole number that Hugin and GeNIe want.
int pixels(double length);

}  // namespace tallynet::formats
