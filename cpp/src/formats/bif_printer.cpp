// BIF in the layout of the bnlearn repository, which every other reader accepts.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "formats/identifiers.hpp"
#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "formats/printer.hpp"

namespace tallynet::formats {
namespace {

/// Quotes only where needed, since not every reader knows them.
std::string token(const std::string& name) {
  const auto is_plain = [](unsigned char byte) {
    return byte > ' ' && std::string_view(",|(){};\"").find(byte) == std::string_view::npos;
  };
  const bool bare = std::all_of(name.begin(), name.end(), is_plain) &&
                    name.find("//") == std::string::npos && name.find("/*") == std::string::npos;
  return bare ? name : string_literal(name);
}

/// pyAgrum ends a property at the first quote or semicolon in its string, escaped or not.
std::string property_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    const std::string plain = string_literal({&byte, 1});
    literal += byte == '"' ? "\\x22" : byte == ';' ? "\\x3b" : plain.substr(1, plain.size() - 2);
  }
  return literal + '"';
}

/// pyAgrum needs each key to be an identifier.
void print_properties(const Notes& notes, Printer& out) {
  constexpr std::array<std::string_view, 8> kKeywords{
      "network", "variable", "probability", "property", "type", "discrete", "default", "table"};
  const NoteEntries entries = note_entries(notes);
  const std::vector<std::string> keys = to_identifiers(entries, kKeywords);
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const std::string& value = entries[at].second;
    out << "  property " << keys[at] << " = "
        << (keys[at] == "position" ? value : property_literal(value)) << " ;\n";
  }
}

}  // namespace

void print_bif(const Model& model, Printer& out) {
  require_bayesian(model, "BIF");
  require_chance_nodes(model, "BIF");
  require_small_gates(model, "BIF");
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> labels;
  Notes own = model.notes("");
  out << "network " << take_network_id(own, "unknown") << " {\n";
  print_properties(own, out);
  out << "}\n";
  for (const ListedNode& node : list_nodes(model)) {
    names.push_back(token(node.name));
    labels.push_back(node.states.names());
    for (std::string& label : labels.back()) label = token(label);
    out << "variable " << names.back() << " {\n  type discrete [ " << node.states.size() << " ] { ";
    out.join(labels.back(), ", ") << " };\n";
    print_properties(node.notes, out);
    out << "}\n";
  }
  std::vector<double> storage;
  for (int node = 0; node < std::ssize(names); ++node) {
    const std::span<const int> parents = parents_of(model, node);
    out << "probability ( " << names[node];
    for (const int& parent : parents) {
      out << (&parent == &parents[0] ? " | " : ", ") << names[parent];
    }
    out << " ) {\n";
    const std::span<const double> table = entries_of(model, node, storage);
    const std::size_t width = labels[node].size();
    const std::vector<int> sizes = sizes_of(parents, model.variables());
    std::vector<int> row(parents.size());
    for (std::size_t start = 0; start < table.size();
         start += width, next_joint_state(row, sizes)) {
      for (std::size_t axis = 0; axis < parents.size(); ++axis) {
        out << (axis == 0 ? "  (" : ", ") << labels[parents[axis]][row[axis]];
      }
      out << (parents.empty() ? "  table " : ") ");
      out.join(table.subspan(start, width), ", ") << ";\n";
    }
    out << "}\n";
  }
}

}  // namespace tallynet::formats
