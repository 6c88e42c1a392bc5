// Reads the FROSTT text format of sparse tensors.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "support/read_double.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/tensor.hpp"
#include "tensor/cells.hpp"
#include "tensor/counts.hpp"

namespace tallynet {
namespace {

bool is_gap(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// NumPy and MATLAB write a whole number in a table of floats as 1.000e+00.
std::optional<std::int64_t> parse_whole(std::string_view word) {
  const std::optional<double> number = parse_double(word);
  if (!number || *number != std::trunc(*number) || std::abs(*number) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

/// Reads up to 18 digits, which cannot overflow. The text must end in a byte that is no digit.
std::int64_t read_digits(const char*& at) {
  std::int64_t number = 0;
  for (int left = 18; left > 0 && is_digit(*at); --left) {
    number = number * 10 + (*at++ - '0');
  }
  return number;
}

}  // namespace

class TnsReader::Parser {
 public:
  explicit Parser(std::string file) : file_(std::move(file)) {}

  void read(std::string_view lines) {
    if (line_ == 0 && lines.starts_with("\xEF\xBB\xBF")) lines.remove_prefix(3);
    while (!lines.empty()) {
      if (order_ > 0 && lines.back() == '\n') lines.remove_prefix(read_plain_lines(lines));
      if (lines.empty()) break;
      const auto end = std::min(lines.find('\n'), lines.size());
      ++line_;
      read_line(lines.substr(0, end));
      lines.remove_prefix(std::min(end + 1, lines.size()));
    }
  }

  [[nodiscard]] SparseTensor finish(std::span<const std::int64_t> shape,
                                    const Control& control) const {
    if (shape.empty()) shape = stated_shape_;
    if (stated_cells_ && *stated_cells_ != std::ssize(cells_.values)) {
      throw FormatError("the header states " + std::to_string(*stated_cells_) +
                            " cells, but the file holds " + std::to_string(cells_.values.size()),
                        file_, 0);
    }
    if (order_ == 0 && shape.empty()) throw FormatError("the file holds no cells", file_, 0);
    const auto bound = SparseTensor::kMostSpareSlices + std::ssize(cells_.values);
    if (shape.empty() && largest_index_ > bound) {
      refuse_largest("is far past the number of cells; if it is meant, give the shape", bound);
    }
    const int order = order_ > 0 ? order_ : static_cast<int>(shape.size());
    return {columns_of<std::int32_t>(cells_.indices, order), cells_.values.size(), cells_.values,
            shape, control};
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw FormatError(cause, file_, line_); }
  [[noreturn]] void refuse_largest(const std::string& cause, std::int64_t bound) const {
    throw TooLarge(file_ + ":" + std::to_string(line_of_largest_) + ": index " +
                       std::to_string(largest_index_) + " " + cause,
                   largest_index_, bound);
  }

  /// Reads the usual lines fast: numbers, single gaps, and no index larger than those before.
  /// Returns the bytes used; `read_line` takes any other line, and names what is wrong with it.
  std::size_t read_plain_lines(std::string_view lines) {
    const char* const end = lines.data() + lines.size();
    const char* line = lines.data();
    for (; line < end; ++line_) {
      reserve_more(cells_.indices, order_);
      reserve_more(cells_.values, 1);
      const char* at = line;
      bool plain = true;
      for (int mode = 0; plain && mode < order_; ++mode, ++at) {
        const auto index = read_digits(at);
        plain = is_gap(*at) && index >= 1 && index <= largest_index_;
        cells_.indices.push_back(static_cast<std::int32_t>(index - 1));
      }
      if (!plain) break;
      const char* const first = at;
      auto value = static_cast<double>(read_digits(at));
      if (*at != '\n') {
        const auto [stop, error] = read_double(first, end, value);
        at = error == std::errc() && is_count(value) ? stop + (*stop == '\r' ? 1 : 0) : first;
      }
      if (at == first || *at != '\n') break;
      cells_.values.push_back(value);
      line = at + 1;
    }
    cells_.indices.resize(cells_.values.size() * order_);
    return line - lines.data();
  }

  [[nodiscard]] std::int64_t whole(std::string_view word, const char* what) const {
    const auto number = parse_whole(word);
    if (!number) fail(in_quotes(word) + " is not " + what);
    return *number;
  }

  /// Takes the line if it belongs to a header. That is perhaps the word "sptensor", then the number
  /// of modes, then a line of sizes. The number of cells may follow either of the last two.
  bool read_header(const std::vector<std::string_view>& words) {
    if (stated_order_ == 0) {
      if (words.size() == 1 && words[0] == "sptensor") return true;
      if (words.size() > 2) return false;
      stated_order_ = whole(words[0], "the number of modes, nor the start of a cell");
      if (stated_order_ < 2) fail("expected two or more indices and a value, between spaces");
      if (words.size() == 2) stated_cells_ = whole(words[1], "the number of cells");
    } else if (stated_shape_.empty()) {
      if (std::ssize(words) != stated_order_) {
        fail("expected the sizes of the " + std::to_string(stated_order_) + " modes stated above");
      }
      for (const auto word : words) stated_shape_.push_back(whole(word, "a size"));
    } else if (words.size() == 1 && !stated_cells_) {
      stated_cells_ = whole(words[0], "the number of cells");
    } else {
      order_ = static_cast<int>(stated_order_);
      return false;
    }
    return true;
  }

  void add_index(std::string_view word) {
    const std::int64_t index = whole(word, "an index");
    if (index < 1) fail("index " + in_quotes(word) + ": the indices of a .tns file start at 1");
    if (index > largest_index_) {
      largest_index_ = index;
      line_of_largest_ = line_;
      constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
      if (index > kMost) refuse_largest("is too large; a mode has under 2^31 slices", kMost);
    }
    cells_.indices.push_back(static_cast<std::int32_t>(index - 1));
  }

  void read_line(std::string_view line) {
    // Taken as gaps, they would turn many cells into one cell of many modes.
    if (trimmed(line).find('\r') != std::string_view::npos) {
      fail("lines end in a carriage return alone; end them with a line feed");
    }
    words_.clear();
    for (std::size_t at = 0; at < line.size() && line[at] != '#';) {
      if (is_gap(line[at])) {
        ++at;
        continue;
      }
      if (std::ssize(words_) > SparseTensor::kMostModes) {
        fail("a tensor has at most " + std::to_string(SparseTensor::kMostModes) + " modes");
      }
      const auto start = at;
      while (at < line.size() && !is_gap(line[at]) && line[at] != '#') ++at;
      words_.push_back(line.substr(start, at - start));
    }
    if (words_.empty() || (order_ == 0 && read_header(words_))) return;
    if (order_ == 0) order_ = static_cast<int>(words_.size()) - 1;
    if (std::ssize(words_) != order_ + 1) {
      fail(std::to_string(words_.size()) + " numbers, but earlier lines call for " +
           std::to_string(order_ + 1));
    }
    for (int mode = 0; mode < order_; ++mode) add_index(words_[mode]);
    const auto value = parse_double(words_.back());
    if (!value || !is_count(*value))
      fail(kCountRule + (", but this is " + in_quotes(words_.back())));
    cells_.values.push_back(*value);
  }

  std::string file_;
  std::size_t line_ = 0;
  int order_ = 0;
  std::int64_t largest_index_ = 0;
  std::size_t line_of_largest_ = 0;
  std::int64_t stated_order_ = 0;
  std::vector<std::int64_t> stated_shape_;
  std::optional<std::int64_t> stated_cells_;
  std::vector<std::string_view> words_;
  Cells cells_;
};

TnsReader::TnsReader(std::string file) : parser_(std::make_unique<Parser>(std::move(file))) {}
TnsReader::TnsReader(TnsReader&& other) noexcept = default;
TnsReader& TnsReader::operator=(TnsReader&& other) noexcept = default;
TnsReader::~TnsReader() = default;

void TnsReader::read(std::string_view lines) { parser_->read(lines); }

SparseTensor TnsReader::finish(std::span<const std::int64_t> shape, const Control& control) const {
  return parser_->finish(shape, control);
}

}  // namespace tallynet
