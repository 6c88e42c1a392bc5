// The nodes of a file that declares variables by name and gives their tables elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/file_node.hpp"
#include "formats/scanner.hpp"

namespace tallynet::formats {

class Declarations {
 public:
  /// With `weights`, rows need not sum to 1.
  Declarations(Scanner& in, bool weights) : in_(in), weights_(weights) {}

  /// Reads the name before a node's '{'. pgmpy and bnlearn put no quotes round a name such as
  /// `Flow (l/s)`, so whatever stands before the brace is the name.
  std::string_view new_id();

  /// Reads "discrete [ 3 ]", as BIF and DSC have it, for the node with this id.
  std::uint64_t read_state_count(std::string_view id);
  /// `id` is what the rest of the file calls the node, and must come from the scanner.
  void declare(Scanner::Place place, std::string_view id, FileNode node);

  /// Reads "(child parent ... )" and gives the child its parents. If one of them is not declared,
  /// skips the block that follows, to be tried again by `finish`, and returns null.
  FileNode* open_table();

  /// The number of the node that has this id.
  [[nodiscard]] int find(std::string_view id) const;
  [[nodiscard]] FileNode& operator[](int node) { return nodes_[node]; }
  [[nodiscard]] const States& states(int node) const { return nodes_[node].states; }
  [[nodiscard]] Notes& network_notes() { return network_notes_; }

  /// The number of rows in the node's table. Refuses a table past the limit.
  [[nodiscard]] std::size_t rows(const Node& node) const;
  /// Refuses a table for which the file gave this many entries, unless that is all of them.
  void check_entries(const Node& node, std::size_t found) const;
  [[noreturn]] void fail_unknown_state(int node, std::string_view state) const;
  /// Refuses an id such as `a b` beside the ids `a` and `b`. In a list that has only spaces between
  /// its items, it could be read in two ways.
  void refuse_ids_that_are_lists() const;

  /// Calls read_table() at each table that came before its variables, then builds the network.
  template <class ReadTable>
  Network finish(const ReadTable& read_table) {
    all_declared_ = true;
    for (const Scanner::Place place : postponed_) {
      in_.move_to(place);
      read_table();
    }
    return build();
  }
  Network build();

 private:
  std::string_view known_id();

  Scanner& in_;
  bool weights_;
  std::vector<FileNode> nodes_;
  Notes network_notes_;
  std::vector<Scanner::Place> places_;
  std::unordered_map<std::string_view, int> index_;
  std::vector<Scanner::Place> postponed_;
  bool all_declared_ = false;
  std::vector<std::string_view> bare_ids_;  ///< Those with marks or spaces but no quotes.
  std::size_t longest_bare_id_ = 0;
};

}  // namespace tallynet::formats
