// Small helpers for text and for numbers as text. None of them depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tallynet {

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Only the ASCII letters change.
inline char lower_case(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

/// Whether the text is this lower-case word, in any letter case.
inline bool spells(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, [](char byte) { return lower_case(byte); });
}

/// Without the white space at both ends.
std::string_view trimmed(std::string_view text);

/// The number that the whole text spells, if it spells one.
std::optional<double> parse_double(std::string_view text);
std::optional<int> parse_int(std::string_view text);

/// The shortest digits that read back as the same number.
std::string exact_text(double number);
/// A number in at most ten digits, for a message.
std::string number_text(double number);

/// A byte spelled as \xNN.
std::string hex_escape(unsigned char byte);

/// A message shows at most this many bytes of a name.
inline constexpr std::size_t kLongestName = 80;
/// A name as a message shows it: cut short if it is very long, and with control characters escaped.
std::string printable(std::string_view name);
/// The printable name between apostrophes.
std::string in_quotes(std::string_view name);

}  // namespace tallynet
