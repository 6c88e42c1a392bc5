// Netica's DNET-1 format. A block is a list of `field = value;` and of inner blocks.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "formats/declarations.hpp"
#include "formats/limits.hpp"
#include "formats/note_text.hpp"
#include "formats/parsers.hpp"
#include "network/model/messages.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax(",", "(){};=\"", '/');

/// The fields of a node that decide its states and its table. A place is null if the field is
/// absent. Tables are read last, since a parent may come after its child.
struct Fields {
  std::string kind = "NATURE";
  bool discrete = true;
  int state_count = 0;
  std::vector<std::string> states, state_titles;
  std::vector<double> levels;  ///< The value of each state, or if not `discrete` their bounds.
  Scanner::Place start = nullptr, parents = nullptr, probs = nullptr, functable = nullptr;
};

/// A long string goes on after a backslash, a line break, an indent and perhaps "\|".
std::string without_breaks(std::string_view text) {
  std::string joined;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at, 2) == "\\\n" || text.substr(at, 2) == "\\\r") {
      at = std::min(text.find_first_not_of(" \t\r\n", at + 1), text.size());
      if (text.substr(at, 2) == "\\|") at += 2;
    } else {
      joined += text[at++];
    }
  }
  return joined;
}

States states_of(Fields& fields) {
  if (!fields.states.empty()) return States(std::move(fields.states));
  if (!fields.discrete) return States(interval_names(fields.levels));
  // A list of titles may have gaps, which leave it short.
  const std::size_t count = fields.levels.empty() ? fields.state_count : fields.levels.size();
  if (!fields.state_titles.empty() && fields.state_titles.size() >= count) {
    return States(std::move(fields.state_titles));
  }
  if (fields.levels.empty()) return States(fields.state_count);
  std::vector<std::string> names(fields.levels.size());
  std::ranges::transform(fields.levels, names.begin(), exact_text);
  return States(std::move(names));
}

class DneParser {
 public:
  explicit DneParser(const Source& source)
      : in_(source.text, source.file, kSyntax, source.control),
        nodes_(in_, source.options.normalise) {}

  Network parse() {
    in_.expect("bnet");
    add_note(nodes_.network_notes(), kNetworkName, in_.name("the network's name"));
    in_.expect('{');
    while (!in_.accept('}')) in_.accept("node") ? node() : other_field(nodes_.network_notes());
    in_.accept(';');
    in_.expect_end();
    for (int node = 0; node < std::ssize(fields_); ++node) define(nodes_[node], fields_[node]);
    return nodes_.build();
  }

 private:
  /// Reads "= (item, ...);". Inner parentheses only group rows, and newer files leave them out.
  template <class ReadItem>
  void read_items(const ReadItem& read_item) {
    in_.expect('=');
    while (!in_.accept(';')) {
      if (!in_.accept('(') && !in_.accept(')')) read_item();
    }
  }

  std::vector<std::string> names() {
    std::vector<std::string> found;
    read_items([&] { found.push_back(without_breaks(in_.new_name("a name or ';'"))); });
    return found;
  }

  std::string word() {
    in_.expect('=');
    return in_.value_text();
  }

  double level() {
    if (in_.accept("infinity")) return HUGE_VAL;
    return in_.accept("-infinity") ? -HUGE_VAL : in_.signed_number();
  }

  /// Passes a field's value or an inner block, and returns where it starts.
  Scanner::Place skip_value() {
    const Scanner::Place start = in_.place();
    for (std::size_t depth = 0; depth > 0 || !in_.accept(';'); in_.skip("';'")) {
      if (in_.peek() == '{') ++depth;
      if (in_.peek() == '}' && depth-- == 0) in_.fail_expecting("';'");
    }
    return start;
  }

  /// Texts and a node's position become notes, and all other fields are skipped.
  void other_field(Notes& notes) {
    const std::string_view key = in_.name("a field or '}'");
    if (key == "visual" || key == "user") {
      in_.name("the block's name");
      in_.expect('{');
      while (!in_.accept('}')) note_field(notes, in_.name("a field or '}'"), key == "user");
      in_.accept(';');
    } else {
      note_field(notes, key, true);
    }
  }

  void note_field(Notes& notes, std::string_view key, bool keep_text) {
    if (in_.accept('=') &&
        (key == "center" || key == "evidence" || (keep_text && in_.peek() == '"'))) {
      const std::string_view note = key == "title" ? "label" : key == "center" ? "position" : key;
      add_note(notes, note, without_breaks(in_.value_text()));
    } else {
      skip_value();
    }
  }

  void node() {
    Fields fields;
    fields.start = in_.place();
    const std::string_view id = in_.name("a node's name");
    FileNode node{{in_.checked(id), States(1)}};
    if (in_.peek() == '(') in_.fail(in_quotes(id) + " inherits its fields; save it from Netica");
    in_.expect('{');
    while (!in_.accept('}')) {
      if (!node_field(id, fields)) other_field(node.notes);
    }
    in_.accept(';');
    // A constant is a caption or a number in equations, which the tables already reflect.
    if (fields.kind == "CONSTANT") return;
    if (fields.kind == "UTILITY") {
      node.type = NodeType::Utility;
    } else if (fields.kind != "NATURE" && fields.kind != "DECISION") {
      in_.fail_at(fields.start, in_quotes(id) + " is of the kind " + in_quotes(fields.kind));
    } else if (!fields.discrete && fields.levels.empty()) {
      in_.fail_at(fields.start, in_quotes(id) + " is a continuous node; discretise it in Netica");
    } else {
      if (fields.kind == "DECISION") node.type = NodeType::Decision;
      node.states = states_of(fields);
    }
    nodes_.declare(fields.start, id, std::move(node));
    fields_.push_back(std::move(fields));
  }

  bool node_field(std::string_view id, Fields& fields) {
    if (in_.accept("kind")) {
      fields.kind = word();
    } else if (in_.accept("discrete")) {
      fields.discrete = word() != "FALSE";
    } else if (in_.accept("states")) {
      fields.states = names();
    } else if (in_.accept("statetitles")) {
      fields.state_titles = names();
    } else if (in_.accept("numstates")) {
      read_items([&] { fields.state_count = in_.index("the number of states"); });
    } else if (in_.accept("levels")) {
      read_items([&] { fields.levels.push_back(level()); });
    } else if (in_.accept("parents")) {
      fields.parents = skip_value();
    } else if (in_.accept("probs")) {
      fields.probs = skip_value();
    } else if (in_.accept("functable")) {
      fields.functable = skip_value();
    } else if (in_.accept("delays")) {
      read_items([&] {
        if (in_.name("a delay") == "0") return;
        in_.fail(in_quotes(id) + " has a link with a time delay; expand the net in Netica");
      });
    } else {
      return false;
    }
    return true;
  }

  void define(FileNode& node, const Fields& fields) {
    node.defined = true;
    if (fields.parents != nullptr) {
      in_.move_to(fields.parents);
      read_items([&] { node.parents.push_back(nodes_.find(in_.name("a parent's name"))); });
    }
    if (node.type == NodeType::Decision) {  // Its gate has an entry for each of these states.
      count_implied(node, node.states.size());
      for (const int parent : node.parents) count_implied(node, nodes_.states(parent).size());
      return;
    }
    const std::size_t width = node.states.size();
    if (fields.probs == nullptr && fields.functable == nullptr) {
      in_.move_to(fields.start);
      if (!property_of(node.notes, "equation").empty() || node.type == NodeType::Utility) {
        in_.fail(in_quotes(node.name) + " has no table; build it in Netica with Equation to Table");
      }
      add_uniform(node, nodes_.rows(node) * width);  // Netica does the same when it compiles.
      return;
    }
    const bool function = fields.probs == nullptr;
    in_.move_to(function ? fields.functable : fields.probs);
    read_items([&] {
      if (in_.accept("@imposs")) {  // The parents cannot be in these states: any row will do.
        add_uniform(node, function ? width : 1);
      } else if (node.type == NodeType::Utility) {
        node.table.push_back(in_.signed_number());
      } else if (function || in_.peek() == '#') {
        const int state = resulting_state(node, fields);
        add_implied(node, width, 0);
        node.table[node.table.size() - width + state] = 1;
      } else {
        node.table.push_back(in_.number());
      }
    });
    nodes_.check_entries(node, node.table.size());
  }

  void add_uniform(FileNode& node, std::size_t entries) {
    add_implied(node, entries, node.type == NodeType::Utility ? 0 : 1.0 / node.states.size());
  }

  void count_implied(const Node& node, std::size_t entries) {
    implied_ += static_cast<double>(entries);
    if (implied_ > kMostImpliedEntries) refuse_implied(in_.where(), node.name, implied_);
  }

  void add_implied(FileNode& node, std::size_t entries, double value) {
    count_implied(node, entries);
    node.table.resize(node.table.size() + entries, value);
  }

  /// A state's name, "#" and its number, or a value among the node's levels.
  int resulting_state(const Node& node, const Fields& fields) {
    if (in_.accept('#')) return in_.index("a state's number", node.states.size());
    const std::string_view name = in_.name("a state");
    if (const int state = node.states.find(name); state >= 0) return state;
    const double value = parse_double(name).value_or(NAN);
    const std::vector<double>& levels = fields.levels;
    const auto holds = [&](std::size_t state, bool with_top) {
      if (fields.discrete) return levels[state] == value;
      const auto [low, high] = std::minmax(levels[state], levels[state + 1]);
      return low <= value && (value < high || (value == high && (with_top || low == high)));
    };
    if (std::ssize(levels) == node.states.size() + (fields.discrete ? 0 : 1)) {
      for (const bool with_top : {false, true}) {
        for (int state = 0; state < node.states.size(); ++state) {
          if (holds(state, with_top)) return state;
        }
      }
    }
    in_.fail(unknown_state(name, {node.name, node.states}));
  }

  Scanner in_;
  Declarations nodes_;
  std::vector<Fields> fields_;
  double implied_ = 0;  ///< The entries that were not written out.
};

}  // namespace

Model parse_dne(const Source& source) { return DneParser(source).parse(); }

}  // namespace tallynet::formats
