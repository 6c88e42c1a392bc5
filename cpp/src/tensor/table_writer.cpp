#include "tensor/table_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tallynet {
namespace {

/// Any separator needs quotes, since a reader must guess which one the table has.
bool is_special(char c) {
  return c == '"' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\r' || c == '\n';
}

void append_text(std::string_view cell, std::string& text) {
  if (!cell.starts_with(' ') && !cell.ends_with(' ') && std::ranges::none_of(cell, is_special)) {
    text += cell;
    return;
  }
  text += '"';
  for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

}  // namespace

std::string join_rows(std::span<const OutputColumn> columns, std::size_t rows, char separator) {
  std::string text;
  std::array<char, 32> digits{};
  text.reserve(rows * columns.size() * 24);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto start = text.size();
    for (const auto& column : columns) {
      if (column.numbers.empty()) {
        append_text(column.texts.at(column.codes[row]), text);
      } else if (!std::isnan(column.numbers[row])) {
        char* first = digits.data();
        const char* end = std::to_chars(first, first + digits.size(), column.numbers[row]).ptr;
        text.append(first, end - first);
      }
      if (&column != &columns.back()) text += separator;
    }
    if (text.size() == start) text += "\"\"";  // An empty line would be no row.
    text += '\n';
  }
  return text;
}

}  // namespace tallynet
