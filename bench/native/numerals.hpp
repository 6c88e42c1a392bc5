// Numbers as bare text: the least that any writer or reader of a text format must do.
#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace tallynet::bench {

template <class Number>
void append_number(std::string& text, Number number, char after = ' ') {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr) += after;
}

/// Reads what `append_number` wrote.
template <class Number>
std::vector<Number> scan_numbers(std::string_view text) {
  std::vector<Number> numbers;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end; ++at)
    at = std::from_chars(at, end, numbers.emplace_back()).ptr;
  return numbers;
}

}  // namespace tallynet::bench
