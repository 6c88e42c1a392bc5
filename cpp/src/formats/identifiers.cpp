#include "formats/identifiers.hpp"

#include <algorithm>
#include <unordered_set>

#include "support/text.hpp"

namespace tallynet::formats {

std::string to_identifier(std::string_view name) {
  const auto is_letter = [](char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; };
  std::string id = !name.empty() && is_letter(name[0]) ? "" : "x";
  for (const char byte : name) {
    if ((byte & 0xC0) == 0x80) continue;  // One '_' stands for all the bytes of a character.
    id += is_letter(byte) || is_digit(byte) ? byte : '_';
  }
  return id;
}

std::string take_network_id(Notes& notes, std::string_view otherwise) {
  std::string id = to_identifier(property_of(notes, kNetworkName, otherwise));
  if (id == property_of(notes, kNetworkName)) take_property(notes, kNetworkName);
  return id;
}

std::vector<std::string> to_identifiers(const std::vector<std::string>& names,
                                        std::span<const std::string_view> reserved) {
  std::vector<std::string> ids;
  ids.reserve(names.size());
  for (const std::string& name : names) {
    const bool is_reserved = std::ranges::find(reserved, name) != reserved.end();
    ids.push_back(is_reserved ? name + "_" : to_identifier(name));
  }
  if (ids == names) return ids;
  std::unordered_set<std::string> taken(names.begin(), names.end());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (ids[at] == names[at]) continue;
    while (!taken.insert(ids[at]).second) ids[at] += "_" + std::to_string(at);
  }
  return ids;
}

std::vector<std::string> to_identifiers(const std::vector<ListedNode>& nodes,
                                        std::span<const std::string_view> reserved) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const ListedNode& node : nodes) names.push_back(node.name);
  return to_identifiers(names, reserved);
}

std::vector<std::string> to_identifiers(const NoteEntries& notes,
                                        std::span<const std::string_view> reserved) {
  std::vector<std::string> keys;
  keys.reserve(notes.size());
  for (const auto& [key, value] : notes) keys.push_back(key);
  return to_identifiers(keys, reserved);
}

}  // namespace tallynet::formats
