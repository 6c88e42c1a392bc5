#include "tensor/table_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tallynet {
namespace {

/// Any separator needs quotes, since a reader must guess which one the table has.
bool is_special(char c) {
  return c == '"' || c == ',' || c == ';' || c == '|' || c == '\t' || c == '\r' || c == '\n';
}

constexpr std::size_t kLongestNumber = 24;

char* write_text(std::string_view cell, char* at) {
  if (!cell.starts_with(' ') && !cell.ends_with(' ') &&
      std::ranges::none_of(cell, [](char c) { return is_special(c); })) {
    return std::ranges::copy(cell, at).out;
  }
  *at++ = '"';
  for (const char c : cell) at = std::fill_n(at, c == '"' ? 2 : 1, c);
  *at++ = '"';
  return at;
}

char* write_number(double number, char* at) {
  if (number == 0 || number == 1) {  // Common, and std::to_chars takes long over them.
    *at = number == 0 ? '0' : '1';
    return at + 1;
  }
  return std::isnan(number) ? at : std::to_chars(at, at + kLongestNumber, number).ptr;
}

}  // namespace

std::string join_rows(std::span<const OutputColumn> columns, std::size_t rows, char separator) {
  std::size_t room = rows * (columns.size() * (kLongestNumber + 1) + 3);
  for (const auto& column : columns) {
    for (const auto code : column.codes) room += 2 * column.texts.at(code).size();
  }
  std::string text(room, '\0');
  char* at = text.data();
  for (std::size_t row = 0; row < rows; ++row) {
    const char* const start = at;
    for (const auto& column : columns) {
      at = column.numbers.empty() ? write_text(column.texts[column.codes[row]], at)
                                  : write_number(column.numbers[row], at);
      if (&column != &columns.back()) *at++ = separator;
    }
    if (at == start) at = std::fill_n(at, 2, '"');  // An empty line would be no row.
    *at++ = '\n';
  }
  text.resize(at - text.data());
  return text;
}

}  // namespace tallynet
