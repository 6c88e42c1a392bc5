#include "formats/note_text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <unordered_map>

#include "formats/scanner.hpp"
#include "support/read_double.hpp"

namespace tallynet::formats {
namespace {

/// Two numbers in parentheses, with a comma or a space between them.
std::optional<std::array<double, 2>> parse_position(std::string_view text) {
  std::array<double, 2> position{};
  for (double& coordinate : position) {
    text.remove_prefix(std::min(text.find_first_not_of("(, \t"), text.size()));
    const auto [stop, error] = read_double(text.data(), text.data() + text.size(), coordinate);
    if (error != std::errc() || !std::isfinite(coordinate)) return std::nullopt;
    text.remove_prefix(stop - text.data());
  }
  if (text.find_first_not_of(") \t") != std::string_view::npos) return std::nullopt;
  return position;
}

/// A comment in an old code page is no reason to refuse a network whose names are sound.
std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);

  std::string spelled;
  for (const unsigned char byte : text) {
    spelled += byte < 0x80 ? std::string(1, static_cast<char>(byte)) : hex_escape(byte);
  }
  return spelled;
}

}  // namespace

NoteEntries note_entries(const Notes& notes) {
  NoteEntries entries;
  if (!notes.label.empty()) entries.emplace_back("label", notes.label);
  if (!notes.comment.empty()) entries.emplace_back("comment", notes.comment);
  if (notes.position) {
    const auto [x, y] = *notes.position;
    entries.emplace_back("position", "(" + exact_text(x) + ", " + exact_text(y) + ")");
  }
  entries.insert(entries.end(), notes.properties.begin(), notes.properties.end());
  return entries;
}

void add_note(Notes& notes, std::string_view key, std::string_view value) {
  if (key == "label") {
    notes.label = as_utf8(value);
  } else if (key == "comment") {
    notes.comment = as_utf8(value);
  } else if (key == "position") {
    if (const auto position = parse_position(value)) {
      notes.position = position;
    } else {
      notes.properties.emplace_back("position_text", as_utf8(value));
    }
  } else if (!key.empty()) {
    notes.properties.emplace_back(as_utf8(key), as_utf8(value));
  }
}

void add_property(Notes& notes, std::string_view text) {
  const std::size_t sign = text.find('=');
  const std::string_view key = trimmed(text.substr(0, sign));
  // pyAgrum declares a variable anew in "fast" and believes only that, so a copy of it would undo
  // any later change to the variable's name or states.
  if (key == "fast") return;
  std::string_view value = sign == std::string_view::npos ? "" : text.substr(sign + 1);
  if (value.starts_with(' ')) value.remove_prefix(1);
  add_note(notes, key, value);
}

void join_repeated_properties(Notes& notes) {
  if (notes.properties.size() < 2) return;
  NoteEntries joined;
  std::unordered_map<std::string_view, std::size_t> places;
  for (auto& [key, value] : notes.properties) {
    const auto [place, is_new] = places.try_emplace(key, joined.size());
    if (is_new) {
      joined.emplace_back(key, std::move(value));
    } else {
      joined[place->second].second += "\n" + value;
    }
  }
  notes.properties = std::move(joined);
}

std::string_view property_of(const Notes& notes, std::string_view key, std::string_view otherwise) {
  for (const auto& [own, value] : notes.properties) {
    if (own == key) return value;
  }
  return otherwise;
}

std::optional<std::string> take_property(Notes& notes, std::string_view key) {
  const auto found = std::ranges::find(notes.properties, key, &NoteEntries::value_type::first);
  if (found == notes.properties.end()) return std::nullopt;
  std::string value = std::move(found->second);
  notes.properties.erase(found);
  return value;
}

int pixels(double length) { return static_cast<int>(std::lround(std::clamp(length, -1e8, 1e8))); }

}  // namespace tallynet::formats
