#include "formats/genie.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/identifiers.hpp"
#include "formats/note_text.hpp"
#include "formats/xml.hpp"

namespace tallynet::formats {
namespace {

// A node that has no position gets a height of its own, by which _genie.py knows not to give it
// one.
constexpr int kWidth = 120;
constexpr int kPlacedHeight = 40;
constexpr int kUnplacedHeight = 50;

using Box = std::array<int, 4>;  // Left, top, right and bottom.

int length_of(const Notes& notes, std::string_view key, int otherwise) {
  const std::string_view text = property_of(notes, key);
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return pixels(otherwise);
}

Box box_around(const Notes& notes, std::array<double, 2> centre) {
  const int width = length_of(notes, "genie_box_width", kWidth);
  const int height = length_of(notes, "genie_box_height", kPlacedHeight);
  const int left = pixels(centre[0]) - width / 2;
  const int top = pixels(centre[1]) - height / 2;
  return {left, top, left + width, top + height};
}

/// GeNIe spells a line break as \n.
void print_comment(const std::string& comment, Printer& out) {
  if (comment.empty()) return;
  std::string spelled;
  for (const char byte : comment) {
    spelled += byte == '\n' ? "\\n" : byte == '\\' ? "\\\\" : std::string(1, byte);
  }
  out << "<comment>" << xml_text(spelled) << "</comment>";
}

/// A node with no position goes one row below its lowest parent.
std::vector<Box> boxes_of(const std::vector<ListedNode>& nodes, std::span<const int> order) {
  std::vector<Box> boxes(nodes.size());
  std::vector<int> rows(nodes.size());
  std::vector<int> filled(nodes.size());
  for (const int node : order) {
    for (const int parent : nodes[node].parents)
      rows[node] = std::max(rows[node], rows[parent] + 1);
    if (const Notes& notes = nodes[node].notes; notes.position) {
      boxes[node] = box_around(notes, *notes.position);
    } else {
      const int left = pixels(20 + 140.0 * filled[rows[node]]++);
      const int top = pixels(20 + 100.0 * rows[node]);
      boxes[node] = {left, top, left + kWidth, top + kUnplacedHeight};
    }
  }
  return boxes;
}

void print_plate(const Notes& network, const std::vector<Box>& boxes, Printer& out) {
  Box around = boxes.front();
  for (const Box& box : boxes) {
    around = {std::min(around[0], box[0]), std::min(around[1], box[1]), std::max(around[2], box[2]),
              std::max(around[3], box[3])};
  }
  out << "<plate"
      << genie_attributes(network, "plate", {{"leftwidth", "120"}, {"rightwidth", "120"}}) << '>';
  if (const std::string_view kept = property_of(network, "genie_box_plate"); !kept.empty()) {
    out << xml_text(kept);
  } else {
    out.join(Box{around[0] - 140, around[1] - 20, around[2] + 140, around[3] + 20});
  }
  out << "</plate>\n";
}

}  // namespace

std::string genie_attributes(
    const Notes& notes, std::string_view tag,
    std::initializer_list<std::pair<std::string_view, std::string_view>> defaults) {
  const std::string prefix = "genie_" + std::string(tag) + "_";
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    text.append(" ").append(name).append("=\"").append(xml_text(value)) += '"';
  };
  for (const auto& [name, value] : defaults) {
    const bool given = !notes.properties.empty();
    add(name, given ? property_of(notes, prefix + std::string(name), value) : value);
  }
  for (const auto& [key, value] : notes.properties) {
    if (!key.starts_with(prefix)) continue;
    const std::string name = key.substr(prefix.size());
    const bool written =
        name == "id" || name == "dynamic" ||
        std::ranges::any_of(defaults, [&](auto each) { return each.first == name; });
    if (!written && name == to_identifier(name)) add(name, value);
  }
  return text;
}

bool is_genie_note(std::string_view key) { return key.starts_with("genie_"); }

void print_genie(const Notes& network, const std::vector<ListedNode>& nodes,
                 const std::vector<std::string>& ids, std::span<const int> order, bool temporal,
                 Printer& out) {
  const std::string name(network.label.empty() ? property_of(network, kNetworkName, "Network")
                                               : network.label);
  out << "<extensions>\n<genie"
      << genie_attributes(network, "genie",
                          {{"version", "1.0"}, {"app", "tallynet"}, {"name", name}})
      << ">\n";
  print_comment(network.comment, out);
  const std::vector<Box> boxes = boxes_of(nodes, order);
  if (temporal) print_plate(network, boxes, out);
  for (const int node : order) {
    const Notes& notes = nodes[node].notes;
    out << "<node id=\"" << ids[node] << "\"><name>"
        << xml_text(notes.label.empty() ? nodes[node].name : notes.label) << "</name><interior"
        << genie_attributes(notes, "interior", {{"color", "ffffff"}}) << " /><outline"
        << genie_attributes(notes, "outline", {{"color", "000000"}}) << " /><font"
        << genie_attributes(notes, "font", {{"color", "000000"}, {"name", "Arial"}, {"size", "8"}})
        << " /><position>";
    out.join(boxes[node]) << "</position>";
    print_comment(notes.comment, out);
    if (const std::string chart = genie_attributes(notes, "barchart"); !chart.empty()) {
      out << "<barchart" << chart << " />";
    }
    out << "</node>\n";
  }
  out << "</genie>\n</extensions>\n";
}

}  // namespace tallynet::formats
