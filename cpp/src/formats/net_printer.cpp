// Hugin's NET language.
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "formats/identifiers.hpp"
#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "formats/printer.hpp"
#include "network/model/checks.hpp"
#include "support/read_double.hpp"

namespace tallynet::formats {
namespace {

/// Other readers take these for keywords wherever they stand.
constexpr std::array<std::string_view, 18> kKeywords{
    "net",        "class",    "node",     "discrete",     "continuous", "decision",
    "utility",    "function", "instance", "potential",    "data",       "experience",
    "model_data", "states",   "subtype",  "state_values", "fading",     kNameAttribute};

/// The numbers of a text that holds only numbers and parentheses; otherwise none.
std::vector<std::string_view> numbers_in(std::string_view text) {
  std::vector<std::string_view> numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    if (*at == '(' || *at == ')' || *at == ' ') {
      ++at;
      continue;
    }
    double value = 0;
    const auto [stop, error] = read_double(at, end, value);
    if (error != std::errc() || std::isnan(value)) return {};
    numbers.emplace_back(at, stop);
    at = stop;
  }
  return numbers;
}

/// Takes out a note that Hugin wants as numbers, and prints it unless an edit to the node has left
/// it with the wrong length.
void print_list(Notes& notes, std::string_view key, double length, Printer& out) {
  const std::string text = take_property(notes, key).value_or("");
  const std::vector<std::string_view> numbers = numbers_in(text);
  if (static_cast<double>(numbers.size()) != length) return;
  const bool alone = numbers[0] == text && key != "state_values";
  out << "  " << key << (alone ? " = " : " = (");
  out.join(numbers) << (alone ? ";\n" : ");\n");
}

/// Any attribute that Hugin does not define must be a string.
void print_attributes(const Notes& notes, Printer& out) {
  if (!notes.label.empty()) out << "  label = " << string_literal(notes.label) << ";\n";
  if (notes.position) {
    const auto [x, y] = *notes.position;
    out << "  position = (" << pixels(x) << ' ' << pixels(y) << ");\n";
  }
  if (!notes.comment.empty()) out << "  HR_Desc = " << string_literal(notes.comment) << ";\n";
  const std::vector<std::string> keys = to_identifiers(notes.properties, kKeywords);
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const std::string& value = notes.properties[at].second;
    const std::vector<std::string_view> numbers = numbers_in(value);
    out << "  " << keys[at] << " = ";
    if ((keys[at] == "node_size" || keys[at] == "color") && !numbers.empty() && value[0] == '(') {
      out << '(';
      out.join(numbers) << ");\n";
    } else {
      out << string_literal(value) << ";\n";
    }
  }
}

void print_node(const ListedNode& node, const std::string& id, Printer& out) {
  constexpr std::array kTypes{"node", "decision", "utility"};
  out << '\n' << kTypes[static_cast<int>(node.type)] << ' ' << id << "\n{\n";
  Notes notes = node.notes;
  if (node.type != NodeType::Utility) {
    const int size = node.states.size();
    out << "  states = (";
    for (int state = 0; state < size; ++state) {
      out << (state > 0 ? " " : "") << string_literal(node.states[state]);
    }
    out << ");\n";
    const std::string subtype(property_of(notes, "subtype"));
    const int values = size + (subtype == "interval" ? 1 : 0);
    const bool fits = std::ssize(numbers_in(property_of(notes, "state_values"))) == values;
    if (subtype == "label" || (subtype == "boolean" && size == 2) ||
        (fits && (subtype == "number" || subtype == "interval"))) {
      out << "  subtype = " << subtype << ";\n";
      take_property(notes, "subtype");
    }
    print_list(notes, "state_values", values, out);
  }
  take_property(notes, "experience");  // These two belong to the potential.
  take_property(notes, "fading");
  if (node.name != id) {
    if (notes.label.empty()) notes.label = node.name;
    out << "  " << kNameAttribute << " = " << string_literal(node.name) << ";\n";
  }
  print_attributes(notes, out);
  out << "}\n";
}

/// Each parent opens a parenthesis, and so does each row.
void print_data(const Model& model, const ListedNode& node, Printer& out) {
  std::vector<double> storage;
  const std::span<const double> table = entries_of(model, node, storage);
  std::span<const int> outer = node.parents;
  std::size_t width = node.states.size();
  if (node.type == NodeType::Utility && !outer.empty()) {  // Its rows run over its last parent.
    width = model.variables()[outer.back()].states.size();
    outer = outer.first(outer.size() - 1);
  }
  const std::string opening(outer.size() + 1, '(');
  const std::string closing(outer.size() + 1, ')');
  const std::vector<int> sizes = sizes_of(outer, model.variables());
  std::vector<int> row(outer.size());
  std::size_t depth = opening.size();
  out << "  data = ";
  for (std::size_t start = 0; start < table.size(); start += width) {
    out << (start > 0 ? "\n    " : "") << std::string_view(opening).substr(0, depth);
    depth = next_joint_state(row, sizes) + 1;
    out.join(table.subspan(start, width)) << std::string_view(closing).substr(0, depth);
  }
  out << ";\n";
}

}  // namespace

void print_net(const Model& model, Printer& out) {
  require_bayesian(model, "Hugin NET");
  require_small_gates(model, "Hugin NET");
  std::vector<ListedNode> nodes = list_nodes(model);
  const std::vector<std::string> ids = to_identifiers(nodes, kKeywords);
  out << "net\n{\n";
  print_attributes(model.notes(""), out);
  out << "}\n";
  for (std::size_t at = 0; at < nodes.size(); ++at) print_node(nodes[at], ids[at], out);
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    ListedNode& node = nodes[at];
    out << "\npotential (" << ids[at] << (node.parents.empty() ? "" : " |");
    for (const int parent : node.parents) out << ' ' << ids[parent];
    out << ")\n{\n";
    if (node.type != NodeType::Decision) print_data(model, node, out);
    const double rows = joint_states(node.parents, model.variables());
    for (const char* key : {"experience", "fading"}) print_list(node.notes, key, rows, out);
    out << "}\n";
  }
}

}  // namespace tallynet::formats
