// XMLBIF 0.3. In a table the node varies fastest, then its last parent.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "formats/printer.hpp"
#include "formats/xml.hpp"

namespace tallynet::formats {
namespace {

/// The end of a start tag, and the name after it. Readers trim a name unless told otherwise.
std::string content(const std::string& name) {
  constexpr std::string_view kSpace = " \t\n\r";
  const bool padded =
      name.find_first_of(kSpace) == 0 || name.find_last_of(kSpace) == name.size() - 1;
  return (padded ? " xml:space=\"preserve\">" : ">") + xml_text(name);
}

void print_properties(const Notes& notes, Printer& out) {
  for (auto [key, value] : note_entries(notes)) {
    std::ranges::replace(key, '=', '_');
    key.append(value.empty() ? " =" : " = ").append(value);
    out << "  <PROPERTY" << content(key) << "</PROPERTY>\n";
  }
}

}  // namespace

void print_xmlbif(const Model& model, Printer& out) {
  require_bayesian(model, "XMLBIF");
  require_small_gates(model, "XMLBIF");
  Notes own = model.notes("");
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<BIF VERSION=\"0.3\">\n<NETWORK>\n<NAME"
      << content(take_property(own, kNetworkName).value_or("unknown")) << "</NAME>\n";
  print_properties(own, out);
  const std::vector<ListedNode> nodes = list_nodes(model);
  std::vector<std::string> names;
  for (const ListedNode& node : nodes) {
    constexpr std::array kTypes{"nature", "decision", "utility"};
    names.push_back(content(node.name));
    out << "<VARIABLE TYPE=\"" << kTypes[static_cast<int>(node.type)] << "\">\n  <NAME"
        << names.back() << "</NAME>\n";
    for (int state = 0; state < node.states.size(); ++state) {
      out << "  <OUTCOME" << content(node.states[state]) << "</OUTCOME>\n";
    }
    print_properties(node.notes, out);
    out << "</VARIABLE>\n";
  }
  std::vector<double> storage;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    out << "<DEFINITION>\n  <FOR" << names[at] << "</FOR>\n";
    for (const int parent : nodes[at].parents) out << "  <GIVEN" << names[parent] << "</GIVEN>\n";
    if (nodes[at].type != NodeType::Decision) {
      out << "  <TABLE>";
      out.join(entries_of(model, nodes[at], storage)) << "</TABLE>\n";
    }
    out << "</DEFINITION>\n";
  }
  out << "</NETWORK>\n</BIF>\n";
}

}  // namespace tallynet::formats
