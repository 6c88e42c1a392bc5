// The per-cell loop of writing CSV and TSV; python/tallynet/_tabular does the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tallynet {

/// Numbers if there are any, else texts[codes[r]].
struct OutputColumn {
  std::span<const double> numbers;
  std::span<const std::int64_t> codes;
  std::vector<std::string_view> texts;
};

/// Texts are quoted where they must be. Numbers take their shortest exact spelling, and NaN an
/// empty cell.
std::string join_rows(std::span<const OutputColumn> columns, std::size_t rows, char separator);

}  // namespace tallynet
