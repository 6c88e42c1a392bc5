// Hugin and GeNIe name things by identifiers. Any other name is written beside its identifier,
// in an attribute that other programs ignore.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/listing.hpp"
#include "formats/note_text.hpp"

namespace tallynet::formats {

constexpr std::string_view kNameAttribute = "tallynet_name";

/// The name itself if it is a letter and then letters, digits and '_'; otherwise an
/// identifier like it: "power cut" gives "power_cut".
std::string to_identifier(std::string_view name);

/// The identifier of a network with these notes. If it spells the note "name", that note is
/// removed.
std::string take_network_id(Notes& notes, std::string_view otherwise);

/// Distinct identifiers for distinct names. Each starts with to_identifier(name), and a name that
/// is an identifier, and is not reserved, stays as it is.
std::vector<std::string> to_identifiers(const std::vector<std::string>& names,
                                        std::span<const std::string_view> reserved = {});
std::vector<std::string> to_identifiers(const std::vector<ListedNode>& nodes,
                                        std::span<const std::string_view> reserved = {});
std::vector<std::string> to_identifiers(const NoteEntries& notes,
                                        std::span<const std::string_view> reserved = {});

}  // namespace tallynet::formats
