#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/read_double.hpp"

namespace tallynet {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::optional<double> parse_double(std::string_view text) {
  double number = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, fault] = read_double(std::to_address(text.begin()), end, number);
  return fault == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<int> parse_int(std::string_view text) {
  int number = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, fault] = std::from_chars(std::to_address(text.begin()), end, number);
  return fault == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string exact_text(double number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

std::string number_text(double number) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  return {first,
          std::to_chars(first, first + digits.size(), number, std::chars_format::general, 10).ptr};
}

std::string hex_escape(unsigned char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  return {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
}

std::string printable(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name.substr(0, kLongestName)) {
    text +=
        byte < 0x20 || byte == 0x7f ? hex_escape(byte) : std::string(1, static_cast<char>(byte));
  }
  return name.size() > kLongestName ? text + "..." : text;
}

std::string in_quotes(std::string_view name) { return "'" + printable(name) + "'"; }

}  // namespace tallynet
