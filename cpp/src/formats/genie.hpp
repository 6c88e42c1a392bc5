// The part of an XDSL file that only GeNIe's window needs: captions, comments, places and colours.
//
// The note "genie_font_size" is the attribute `size` of the element <font>, and so on.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/listing.hpp"
#include "formats/printer.hpp"

namespace tallynet::formats {

/// The attributes that some notes give to an element, and the defaults that they do not override.
std::string genie_attributes(
    const Notes& notes, std::string_view tag,
    std::initializer_list<std::pair<std::string_view, std::string_view>> defaults = {});

/// Whether a note is one of those attributes, and so no <property>.
bool is_genie_note(std::string_view key);

/// `order` lists the nodes, parents first.
void print_genie(const Notes& network, const std::vector<ListedNode>& nodes,
                 const std::vector<std::string>& ids, std::span<const int> order, bool temporal,
                 Printer& out);

}  // namespace tallynet::formats
