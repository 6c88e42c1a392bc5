// The per-cell loop of reading CSV and TSV; python/tallynet/_tabular does the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/array.hpp"
#include "tensor/dictionary.hpp"

namespace tallynet {

struct TableLayout {
  std::string file;  ///< For errors.
  char separator = ',';
  std::size_t width = 1;
  std::vector<std::size_t> wanted;  ///< The columns to keep.
  bool keep_empty_rows = false;     ///< Keep a row of empty cells. An empty line is never a row.
  /// The last wanted column holds counts. Those plainly spelled go to `TableRows::counts`, and read
  /// as "0" in the column, since most of them may differ.
  bool counted = false;
};

/// Row r of the column holds texts[codes[r]].
struct TextColumn {
  Array<std::int32_t> codes;
  Dictionary texts;
};

struct TableRows {
  std::vector<TextColumn> columns;
  Array<double> counts;       ///< 0 where the count stays text.
  Array<std::int64_t> lines;  ///< Where each row starts.
};

/// Splits lines into cells without surrounding blanks or quotes.
class TableReader {
 public:
  TableReader(TableLayout layout, std::int64_t first_line);

  /// Takes whole lines, each ending in '\n'; `last` says that none follow. Returns the bytes used:
  /// all, unless the text ends inside quotes. Throws FormatError.
  std::size_t read(std::string_view text, bool last);
  /// The rows read since the last call.
  TableRows take();
  /// Where the unused text starts.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  TableLayout layout_;
  std::int64_t line_;
  TableRows rows_;
};

}  // namespace tallynet
