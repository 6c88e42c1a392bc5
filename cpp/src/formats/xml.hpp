// Escaping text for the two XML formats.
#pragma once

#include <string>
#include <string_view>

namespace tallynet::formats {

/// A name or a note as the text of an element or an attribute.
/// Refuses the characters that XML 1.0 cannot hold.
std::string xml_text(std::string_view name);

}  // namespace tallynet::formats
