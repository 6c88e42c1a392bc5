// The DSC format of Microsoft Belief Networks, as bnlearn writes it. It is BIF with colons, and
// with rows labelled by the numbers of the parents' states.
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "formats/declarations.hpp"
#include "formats/note_text.hpp"
#include "formats/parsers.hpp"
#include "formats/table_rows.hpp"
#include "support/text.hpp"

namespace tallynet::formats {
namespace {

constexpr Syntax kSyntax(",|", "(){};:=\"", '/');

class DscParser {
 public:
  explicit DscParser(const Source& source)
      : in_(source.text, source.file, kSyntax, source.control),
        nodes_(in_, source.options.normalise),
        rows_(in_, nodes_) {}

  Network parse() {
    in_.accept("belief");
    in_.expect("network");
    if (const std::string_view name = in_.name("the network's name"); name != "unknown") {
      add_note(nodes_.network_notes(), kNetworkName, name);
    }
    if (in_.peek() == '{') skip_block();
    while (in_.peek() != Scanner::kEnd) {
      if (in_.accept("node")) {
        node();
      } else if (in_.accept("probability")) {
        probability();
      } else if (in_.accept("properties")) {
        skip_block();
      } else {
        in_.fail_expecting("'node' or 'probability'");
      }
    }
    return nodes_.finish([&] { probability(); });
  }

 private:
  void skip_block() {
    in_.expect('{');
    while (!in_.accept('}')) in_.skip("'}'");
  }

  bool accept_sign() { return in_.accept(':') || in_.accept('=') || in_.accept("is"); }

  void node() {
    const Scanner::Place place = in_.place();
    const std::string_view id = nodes_.new_id();
    FileNode node{{in_.checked(id), States(0)}};
    in_.expect('{');
    while (!in_.accept('}')) {
      const std::string_view key = in_.name("an attribute or '}'");
      accept_sign();
      if (key == "type") {
        node.states = states(id);
        in_.accept(';');
      } else {
        add_note(node.notes, key == "name" ? "label" : key, in_.value_text());
      }
    }
    nodes_.declare(place, id, std::move(node));
  }

  States states(std::string_view id) {
    const std::uint64_t declared = nodes_.read_state_count(id);
    accept_sign();
    in_.expect('{');
    std::vector<std::string> names;
    while (!in_.accept('}')) names.push_back(in_.new_name("a state's name"));
    if (names.size() != declared) {
      in_.fail(in_quotes(id) + " declares " + std::to_string(declared) + " states but lists " +
               std::to_string(names.size()));
    }
    return States(std::move(names));
  }

  void probability() {
    rows_.read_block([&](const FileNode& node) {
      if (in_.accept("default")) {
        accept_sign();
        return rows_.read_default_row();
      }
      std::size_t row = 0;
      if (!node.parents.empty()) {
        in_.expect('(');
        for (const int parent : node.parents) {
          const std::size_t size = nodes_.states(parent).size();
          row = row * size + in_.index("a state's number", size);
        }
        in_.expect(')');
        accept_sign();
      }
      rows_.read_row(row);
    });
  }

  Scanner in_;
  Declarations nodes_;
  TableRows rows_;
};

}  // namespace

Model parse_dsc(const Source& source) { return DscParser(source).parse(); }

}  // namespace tallynet::formats
