#include "formats/declarations.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "formats/limits.hpp"
#include "network/model/checks.hpp"
#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

constexpr const char* kWanted = "a variable's name";

}  // namespace

std::string_view Declarations::new_id() {
  const Scanner::Place start = in_.place();
  if (in_.at_name()) {
    const std::string_view id = in_.name(kWanted);
    if (in_.peek() == '{') return id;
    in_.move_to(start);
  }
  const std::string_view line = in_.rest().substr(0, kLongestBareName);
  const std::string_view id = trimmed(line.substr(0, line.find_first_of("{\r\n")));
  if (id.empty()) in_.fail_expecting(kWanted);
  in_.move_to(start + id.size());
  bare_ids_.push_back(id);
  longest_bare_id_ = std::max(longest_bare_id_, id.size());
  return id;
}

std::string_view Declarations::known_id() {
  if (bare_ids_.empty()) return in_.name(kWanted);
  return in_.known_name(kWanted, longest_bare_id_,
                        [&](std::string_view id) { return index_.contains(id); });
}

std::uint64_t Declarations::read_state_count(std::string_view id) {
  if (in_.accept("continuous")) in_.fail(in_quotes(id) + " is a continuous node");
  in_.expect("discrete");
  in_.expect('[');
  const std::uint64_t count = in_.count("the number of states");
  in_.expect(']');
  return count;
}

void Declarations::declare(Scanner::Place place, std::string_view id, FileNode node) {
  if (!index_.emplace(id, static_cast<int>(nodes_.size())).second) {
    in_.fail_at(place, in_quotes(id) + " is declared twice");
  }
  try {
    check_variable({node.name, node.states});
  } catch (const ModelError& error) {
    in_.fail_at(place, error.what());
  }
  nodes_.push_back(std::move(node));
  places_.push_back(place);
}

FileNode* Declarations::open_table() {
  const Scanner::Place start = in_.place();
  in_.expect('(');
  int child = -1;
  std::vector<int> parents;
  do {
    const std::string_view id = known_id();
    const auto found = index_.find(id);
    if (found == index_.end() && !all_declared_) {
      postponed_.push_back(start);
      while (!in_.accept('}')) in_.skip("'}'");
      return nullptr;
    }
    const int node = found == index_.end() ? find(id) : found->second;
    if (child >= 0) {
      parents.push_back(node);
    } else {
      child = node;
      in_.accept('|');
    }
  } while (!in_.accept(')'));
  FileNode& node = nodes_[child];
  if (std::exchange(node.defined, true)) in_.fail(in_quotes(node.name) + " has two tables");
  node.parents = std::move(parents);
  return &node;
}

int Declarations::find(std::string_view id) const {
  if (const auto found = index_.find(id); found != index_.end()) return found->second;
  const auto name = [&](int node) { return nodes_[node].name; };
  in_.fail("unknown variable " + in_quotes(id) +
           suggestion(id, static_cast<int>(nodes_.size()), name));
}

std::size_t Declarations::rows(const Node& node) const {
  double rows = 1;
  for (const int parent : node.parents) rows *= states(parent).size();
  if (const double entries = rows * node.states.size(); entries > kMostEntries) {
    refuse_size(in_.where() + ": the table of " + in_quotes(node.name) + " has", entries, "entries",
                kMostEntries);
  }
  return static_cast<std::size_t>(rows);
}

void Declarations::check_entries(const Node& node, std::size_t found) const {
  if (const std::size_t needed = rows(node) * node.states.size(); found != needed) {
    in_.fail("the table of " + in_quotes(node.name) + " has " + std::to_string(found) +
             " entries but needs " + std::to_string(needed));
  }
}

void Declarations::fail_unknown_state(int node, std::string_view state) const {
  in_.fail(unknown_state(state, {nodes_[node].name, nodes_[node].states}));
}

void Declarations::refuse_ids_that_are_lists() const {
  for (const std::string_view id : bare_ids_) {
    for (auto at = id.find(' '); at != std::string_view::npos; at = id.find(' ', at + 1)) {
      if (!index_.contains(id.substr(0, at)) || !index_.contains(id.substr(at + 1))) continue;
      in_.fail_at(places_[find(id)], "in a list of parents, " + in_quotes(id) +
                                         " could be one node or two; save the network as BIF");
    }
  }
}

Network Declarations::build() {
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].defined || nodes_[node].type == NodeType::Decision) continue;
    in_.fail_at(places_[node],
                in_quotes(nodes_[node].name) + " has no table; is the file truncated?");
  }
  return assemble(std::move(nodes_), std::move(network_notes_), weights_);
}

}  // namespace tallynet::formats
