// Hugin's NET language, for discrete chance nodes, decisions and utilities.
// A row holds weights, which Hugin divides by their sum.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "formats/declarations.hpp"
#include "formats/identifiers.hpp"
#include "formats/limits.hpp"
#include "formats/note_text.hpp"
#include "formats/parsers.hpp"
#include "support/text.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax(",", "(){};=|\"", '%');

class NetParser {
 public:
  explicit NetParser(const Source& source)
      : in_(source.text, source.file, kSyntax, source.control), nodes_(in_, true) {}

  Network parse() {
    Notes& notes = nodes_.network_notes();
    if (in_.accept("class")) {
      const std::string_view name = in_.name("the class's name");
      in_.expect('{');
      while (!in_.accept('}')) {
        if (!element()) attribute(notes);
      }
      take_property(notes, "inputs");
      take_property(notes, "outputs");
      if (property_of(notes, kNetworkName).empty()) add_note(notes, kNetworkName, name);
    } else {
      if (in_.accept("net")) {
        in_.expect('{');
        while (!in_.accept('}')) attribute(notes);
      }
      while (in_.peek() != Scanner::kEnd) {
        if (!element()) in_.fail_expecting("'node' or 'potential'");
      }
    }
    if (in_.accept("class")) in_.fail("the file holds several classes; unfold it in Hugin");
    in_.expect_end();
    nodes_.refuse_ids_that_are_lists();
    return nodes_.finish([&] { potential(); });
  }

 private:
  bool element() {
    if (in_.accept("potential")) return potential(), true;
    const bool discrete = in_.accept("discrete");
    if (in_.accept("node")) return node(NodeType::Chance), true;
    if (in_.accept("decision")) return node(NodeType::Decision), true;
    if (in_.accept("utility")) return node(NodeType::Utility), true;
    for (const char* kind : {"continuous", "function", "instance", "temporal"}) {
      if (!in_.accept(kind)) continue;
      in_.accept("node");
      in_.fail(in_quotes(in_.name("a node's name")) + " is " + (kind[0] == 'i' ? "an " : "a ") +
               kind + " node; only discrete chance, decision and utility nodes can be read");
    }
    if (discrete) in_.fail_expecting("'node'");
    return false;
  }

  /// Any attribute that has no meaning to us becomes a note.
  void attribute(Notes& notes) {
    const std::string_view key = in_.name("an attribute or '}'");
    in_.expect('=');
    add_note(notes, key == "HR_Desc" ? "comment" : key, in_.value_text());
  }

  std::string text_value() {
    in_.expect('=');
    std::string text = in_.new_name("a name");
    in_.expect(';');
    return text;
  }

  std::vector<std::string> list_value() {
    std::vector<std::string> items;
    in_.expect('=');
    in_.expect('(');
    while (!in_.accept(')')) {
      // pyAgrum leaves an interval such as [0;5[ without quotes, and always puts a space after it.
      const bool bracket = in_.peek() == '[' || in_.peek() == '(';
      const std::string_view ahead = in_.rest().substr(0, bracket ? kLongestBareName : 0);
      const std::string_view word = ahead.substr(0, ahead.find_first_of(" \t\r\n"));
      if (bracket && word.find(';') < word.size() - 1) {
        items.push_back(in_.checked(word));
        in_.move_to(word.data() + word.size());
      } else {
        items.push_back(in_.new_name("a state or ')'"));
      }
    }
    in_.expect(';');
    return items;
  }

  void node(NodeType type) {
    const Scanner::Place place = in_.place();
    const std::string_view id = nodes_.new_id();
    FileNode node{{in_.checked(id), States(1)}, type};
    std::vector<std::string> states;
    std::vector<std::string> values;
    in_.expect('{');
    while (!in_.accept('}')) {
      if (in_.accept("states")) {
        states = list_value();
      } else if (in_.accept("state_values")) {
        values = list_value();
        std::string list;
        for (const std::string& value : values) list += (list.empty() ? "" : " ") + value;
        add_note(node.notes, "state_values", "(" + list + ")");
      } else if (in_.accept(kNameAttribute)) {
        // A node that was renamed in another program keeps its new name.
        std::string original = text_value();
        if (id.starts_with(to_identifier(original))) node.name = std::move(original);
      } else {
        attribute(node.notes);
      }
    }
    if (node.name != id && node.notes.label == node.name) node.notes.label.clear();
    if (type != NodeType::Utility) {
      const std::string subtype(property_of(node.notes, "subtype"));
      if (states.empty() && subtype == "boolean") states.resize(2);
      if (states.empty() && !values.empty()) {
        states.resize(values.size() - (subtype == "interval" ? 1 : 0));
      }
      name_blank_states(states, subtype, values);
      node.states = States(std::move(states));
    }
    nodes_.declare(place, id, std::move(node));
  }

  /// Hugin leaves the labels of numbered, interval and Boolean nodes empty.
  static void name_blank_states(std::vector<std::string>& states, const std::string& subtype,
                                const std::vector<std::string>& values) {
    for (std::size_t state = 0; state < states.size(); ++state) {
      if (!states[state].empty()) continue;
      if (subtype == "boolean" && states.size() == 2) {
        states[state] = state == 0 ? "false" : "true";
      } else if (values.size() == states.size()) {
        states[state] = values[state];
      } else if (values.size() == states.size() + 1) {
        states[state] = values[state] + " - " + values[state + 1];
      } else {
        states[state] = std::to_string(state);
      }
    }
  }

  void potential() {
    const Scanner::Place place = in_.place();
    FileNode* const node = nodes_.open_table();
    if (node == nullptr) return;
    if (!node->parents.empty() && std::count(place, in_.place(), '|') == 0) {
      in_.fail_at(place, "a joint potential of several nodes cannot be read; parents follow a '|'");
    }
    in_.expect('{');
    while (!in_.accept('}')) in_.accept("data") ? data(*node) : attribute(node->notes);
    // Hugin would make the table anew from its expression, and so undo any change to the numbers.
    const bool expression = take_property(node->notes, "model_data").has_value();
    take_property(node->notes, "model_nodes");
    if (node->table.empty() && node->type != NodeType::Decision) {
      in_.fail_at(place,
                  "the potential of " + in_quotes(node->name) +
                      (expression ? " is an expression; save it as a table" : " has no data"));
    }
  }

  /// The node varies fastest, and parentheses may enclose any whole number of rows.
  void data(FileNode& node) {
    if (!node.table.empty()) in_.fail(in_quotes(node.name) + " has two tables");
    const std::size_t width = node.states.size();
    node.table.reserve(std::min(nodes_.rows(node) * width, in_.rest().size() / 2));
    in_.expect('=');
    std::size_t depth = 0;
    do {
      const int next = in_.peek();
      if (next != '(' && (next != ')' || depth == 0)) {
        node.table.push_back(node.type == NodeType::Utility ? in_.signed_number() : in_.number());
        continue;
      }
      if (node.table.size() % width != 0) {
        in_.fail("a row of " + in_quotes(node.name) + " does not have one entry for each of its " +
                 std::to_string(width) + " states");
      }
      in_.accept(static_cast<char>(next));
      next == '(' ? ++depth : --depth;
    } while (depth > 0);
    nodes_.check_entries(node, node.table.size());
    in_.expect(';');
  }

  Scanner in_;
  Declarations nodes_;
};

}  // namespace

Model parse_net(const Source& source) { return NetParser(source).parse(); }

}  // namespace tallynet::formats
