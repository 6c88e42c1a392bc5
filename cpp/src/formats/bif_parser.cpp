// Cozman's Interchange Format, as JavaBayes, bnlearn, aGrUM and pgmpy write it.
// pgmpy and bnlearn never quote a name, whatever it holds: `{ (0, 5], Worn (old) }` is two states.
#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "formats/declarations.hpp"
#include "formats/limits.hpp"
#include "formats/note_text.hpp"
#include "formats/parsers.hpp"
#include "formats/table_rows.hpp"
#include "network/model/messages.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax(",|", "(){};\"", '/');

using Labels = std::vector<std::string_view>;

bool is_quoted(std::string_view text) {
  return text.size() > 1 && text.front() == '"' && text.back() == '"';
}

std::string_view unquoted(std::string_view text) {
  return is_quoted(text) ? text.substr(1, text.size() - 2) : text;
}

/// Which commas separate the names in a list: only those before a space, or only those outside
/// brackets, or only those that are both.
struct Commas {
  bool before_space;
  bool outside_brackets;
};

Labels split(std::string_view list, Commas commas) {
  Labels labels;
  std::size_t start = 0;
  std::ptrdiff_t depth = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      if (list[at] == '(' || list[at] == '[' || list[at] == '{') ++depth;
      if (list[at] == ')' || list[at] == ']' || list[at] == '}') --depth;
      if (list[at] != ',' || (commas.outside_brackets && depth > 0)) continue;
      if (commas.before_space && !trimmed(list.substr(at + 1, 1)).empty()) continue;
    }
    labels.push_back(unquoted(trimmed(list.substr(start, at - start))));
    start = at + 1;
  }
  return labels;
}

/// The text before the brace that closes one that is already open.
std::string_view up_to_closing_brace(std::string_view text) {
  std::size_t at = 0;
  for (std::size_t depth = 1; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) break;
  }
  return text.substr(0, at);
}

class BifParser {
 public:
  explicit BifParser(const Source& source)
      : in_(source.text, source.file, kSyntax, source.control),
        nodes_(in_, source.options.normalise),
        rows_(in_, nodes_) {}

  Network parse() {
    while (in_.peek() != Scanner::kEnd) {
      if (in_.accept("variable")) {
        variable();
      } else if (in_.accept("probability")) {
        probability();
      } else if (in_.accept("network")) {
        network();
      } else if (in_.peek() == '{') {
        in_.fail("this block is not a 'network', a 'variable' or a 'probability'");
      } else {
        in_.skip("a block");  // The format allows free text between blocks.
      }
    }
    return nodes_.finish([&] { probability(); });
  }

 private:
  void network() {
    std::string name;
    while (!in_.accept('{')) {
      if (!in_.at_name() && in_.peek() != Scanner::kEnd) {
        in_.skip("'{'");
      } else {
        name.append(name.empty() ? "" : " ").append(in_.name("'{'"));
      }
    }
    Notes& notes = nodes_.network_notes();
    while (!in_.accept('}')) {
      if (!property(notes)) in_.fail_expecting("'property' or '}'");
    }
    if (name.empty() || name == "unknown" || !property_of(notes, kNetworkName).empty()) return;
    add_note(notes, kNetworkName, name);
  }

  /// A property is free text up to a semicolon outside quotes. JavaBayes quotes all of it.
  bool property(Notes& notes) {
    if (!in_.accept("property")) return false;
    const std::string_view rest = in_.rest();
    std::size_t at = rest.find_first_of(";\"");
    while (at != std::string_view::npos && rest[at] == '"') {
      std::size_t close = rest.find_first_of("\\\"\n\r", at + 1);
      while (close != std::string_view::npos && rest[close] == '\\') {
        close = rest.find_first_of("\\\"\n\r", close + 2);
      }
      const bool closed = close != std::string_view::npos && rest[close] == '"';
      at = closed ? rest.find_first_of(";\"", close + 1) : rest.find(';', at);
    }
    const std::string_view text = trimmed(rest.substr(0, at));
    const std::size_t sign = std::min(text.find('='), text.size());
    const std::string_view value = trimmed(text.substr(std::min(sign + 1, text.size())));
    if (is_quoted(text)) {
      add_property(notes, unescaped(unquoted(text)));
    } else if (is_quoted(value)) {
      add_note(notes, trimmed(text.substr(0, sign)), unescaped(unquoted(value)));
    } else {
      add_property(notes, text);
    }
    in_.move_to(rest.data() + std::min(at, rest.size()));
    in_.expect(';');
    return true;
  }

  void variable() {
    const Scanner::Place place = in_.place();
    const std::string_view id = nodes_.new_id();
    FileNode node{{in_.checked(id), States(0)}};
    in_.expect('{');
    while (!in_.accept('}')) {
      if (property(node.notes)) continue;
      if (node.states.size() > 0) in_.fail_expecting("'property' or '}'");
      in_.expect("type");
      const std::uint64_t declared = nodes_.read_state_count(id);
      in_.expect('{');
      node.states = states(id, declared);
      in_.accept(';');
    }
    nodes_.declare(place, id, std::move(node));
  }

  States states(std::string_view id, std::uint64_t declared) {
    const Scanner::Place start = in_.here();
    Labels labels;
    if (!read_tokens(labels) || labels.size() != declared) {
      in_.move_to(start);
      labels = read_bare_names(id, declared);
    }
    std::vector<std::string> names;
    names.reserve(labels.size());
    for (const std::string_view label : labels) names.push_back(in_.checked(label));
    return States(std::move(names));
  }

  /// Tells whether the list was all words and strings, as the format has it.
  bool read_tokens(Labels& labels) {
    while (in_.at_name()) {
      const bool bare = in_.peek() != '"';
      labels.push_back(in_.name("a state's name"));
      if (bare && (in_.rest().starts_with('"') || in_.rest().starts_with("//"))) return false;
    }
    return in_.accept('}');
  }

  /// Reads names that have spaces or marks but no quotes. A comma may be part of such a name, so
  /// each rule for commas is tried until one gives the declared number of names.
  Labels read_bare_names(std::string_view id, std::uint64_t declared) {
    const Scanner::Place start = in_.here();
    const std::string_view list = up_to_closing_brace(in_.rest());
    in_.move_to(start + list.size());
    in_.expect('}');
    Labels labels;
    for (const Commas commas : {Commas{true, false}, Commas{true, true}, Commas{false, true}}) {
      labels = split(list, commas);
      if (labels.size() != declared) continue;
      for (const std::string_view label : labels) {
        longest_bare_state_ = std::clamp(label.size(), longest_bare_state_, kLongestBareName);
      }
      return labels;
    }
    in_.fail_at(start, in_quotes(id) + " declares " + std::to_string(declared) +
                           " states but lists " + std::to_string(labels.size()) +
                           "; a name that holds a comma needs double quotes");
  }

  void probability() {
    rows_.read_block([&](FileNode& node) {
      if (in_.accept('(')) {
        rows_.read_row(labelled_row(node));
      } else if (in_.accept("table")) {
        rows_.read_table();
      } else if (in_.accept("default")) {
        rows_.read_default_row();
      } else if (!property(node.notes)) {
        in_.fail_expecting("a row, 'table', 'default' or '}'");
      }
    });
  }

  std::size_t labelled_row(const Node& node) {
    std::size_t row = 0;
    std::size_t found = 0;
    for (; found < node.parents.size() && in_.peek() != ')'; ++found) {
      const States& states = nodes_.states(node.parents[found]);
      const std::string_view label = state_label(states);
      const int state = states.find(label);
      if (state < 0) nodes_.fail_unknown_state(node.parents[found], label);
      row = row * states.size() + state;
    }
    for (; !in_.accept(')'); ++found) in_.name("')'");
    if (found != node.parents.size()) {
      in_.fail("a row of " + in_quotes(node.name) + " has " + std::to_string(found) +
               " labels for " + std::to_string(node.parents.size()) + " parents");
    }
    return row;
  }

  std::string_view state_label(const States& states) {
    if (longest_bare_state_ == 0) return in_.name("a state's name");
    return in_.known_name("a state's name", longest_bare_state_,
                          [&](std::string_view label) { return states.find(label) >= 0; });
  }

  Scanner in_;
  Declarations nodes_;
  TableRows rows_;
  std::size_t longest_bare_state_ = 0;  ///< Among those with marks or spaces but no quotes.
};

}  // namespace

Model parse_bif(const Source& source) { return BifParser(source).parse(); }

}  // namespace tallynet::formats
