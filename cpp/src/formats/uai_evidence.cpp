// The evidence and query files that go with a UAI model. Both are lists of whole numbers.
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/scanner.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/formats.hpp"

namespace tallynet {
namespace {

constexpr formats::Syntax kSyntax("", "", '#');

struct Numbers {
  std::vector<int> values;
  std::vector<bool> starts_line;
};

Numbers read_numbers(std::string_view text, std::string_view file) {
  const Control control;
  formats::Scanner in(text, file, kSyntax, control);
  Numbers numbers{{in.index("a count")}, {true}};
  for (const char* last = in.here(); in.peek() != formats::Scanner::kEnd; last = in.here()) {
    const std::string_view gap(last, in.place());
    numbers.starts_line.push_back(gap.find_first_of("\r\n") != std::string_view::npos);
    numbers.values.push_back(in.index("a whole number"));
  }
  return numbers;
}

/// Whether the first number counts samples, each a count and its pairs on a line of its own.
/// The lines matter: "2, 0, 1 3 1" is two samples, while "2, 0 1, 3 1" is two findings.
bool holds_several_samples(const Numbers& numbers) {
  std::size_t at = 1;
  int samples = 0;
  for (; at < numbers.values.size() && numbers.starts_line[at]; ++samples) {
    at += 1 + 2 * static_cast<std::size_t>(numbers.values[at]);
  }
  return at == numbers.values.size() && samples == numbers.values[0] && samples > 1;
}

void refuse_repeats(std::vector<int> variables, std::string_view file) {
  std::ranges::sort(variables);
  if (const auto twice = std::ranges::adjacent_find(variables); twice != variables.end()) {
    throw FormatError("variable " + std::to_string(*twice) + " is listed twice", std::string(file),
                      0);
  }
}

}  // namespace

Evidence parse_evidence(std::string_view text, std::string_view file) {
  const Numbers numbers = read_numbers(text, file);
  const std::vector<int>& values = numbers.values;
  if (holds_several_samples(numbers)) {
    throw FormatError("the file holds " + std::to_string(values[0]) +
                          " samples; give each a file of its own, or use a table of cases",
                      std::string(file), 0);
  }
  // A count and its pairs make an odd length, so an even one starts with the number of samples.
  const std::size_t first = values.size() % 2 == 0 ? 2 : 1;
  if ((first == 2 && values[0] != 1) ||
      values.size() - first != 2 * static_cast<std::size_t>(values[first - 1])) {
    throw FormatError(
        "expected a count and that many pairs of variable and state; the file is truncated or "
        "holds several samples",
        std::string(file), 0);
  }
  Evidence evidence;
  std::vector<int> observed;
  for (std::size_t at = first; at < values.size(); at += 2) {
    evidence.push_back({values[at], values[at + 1]});
    observed.push_back(values[at]);
  }
  refuse_repeats(std::move(observed), file);
  return evidence;
}

std::vector<int> parse_query(std::string_view text, std::string_view file) {
  std::vector<int> variables = read_numbers(text, file).values;
  const int count = variables.front();
  variables.erase(variables.begin());
  if (std::ssize(variables) != count) {
    throw FormatError("the file declares " + std::to_string(count) + " query variables but lists " +
                          std::to_string(variables.size()),
                      std::string(file), 0);
  }
  refuse_repeats(variables, file);
  return variables;
}

}  // namespace tallynet
