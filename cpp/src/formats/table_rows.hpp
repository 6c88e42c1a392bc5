// The tables of BIF and DSC, whose rows come in any order and may be left to a default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/declarations.hpp"
#include "formats/scanner.hpp"

namespace tallynet::formats {

/// Reads one table after another.
class TableRows {
 public:
  TableRows(Scanner& in, Declarations& nodes) : in_(in), nodes_(nodes) {}

  /// Reads "(child parents) { ... }", by calling read_statement(child) up to the closing brace.
  template <class ReadStatement>
  void read_block(const ReadStatement& read_statement) {
    const Scanner::Place place = in_.place();
    FileNode* const node = nodes_.open_table();
    if (node == nullptr) return;
    open(*node);
    in_.expect('{');
    while (!in_.accept('}')) read_statement(*node);
    close(place);
  }

  // Each of these reads numbers up to a semicolon.
  void read_row(std::size_t row);
  void read_default_row();
  /// The whole table, in which the node varies slowest and its last parent fastest.
  void read_table();

 private:
  void open(Node& node);
  /// Fills in the default row. Without one, a missing row is a fault at `place`.
  void close(Scanner::Place place);
  void read_entries(double* row);
  void check_implied(std::size_t more) const;
  [[nodiscard]] std::string describe(std::size_t row) const;

  Scanner& in_;
  Declarations& nodes_;
  Node* node_ = nullptr;
  std::size_t width_ = 0;
  std::vector<std::uint8_t> given_;  ///< Which rows have been read.
  std::vector<double> default_row_;
  std::size_t implied_ = 0;  ///< The entries that default rows have filled, in all tables.
};

}  // namespace tallynet::formats
