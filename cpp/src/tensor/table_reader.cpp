#include "tensor/table_reader.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "tallynet/errors.hpp"
#include "tensor/counts.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tallynet {
namespace {

class RowScanner {
 public:
  RowScanner(std::string_view text, std::int64_t line, bool last, const TableLayout& layout)
      : text_(text), line_(line), last_(last), separator_(layout.separator), file_(layout.file) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] std::int64_t line() const { return line_; }

  /// Calls take(column, cell) along the next row. False if the text ends before the row does.
  template <class Take>
  bool scan(const Take& take) {
    if (at_ == text_.size()) return false;
    auto at = at_;
    std::size_t column = 0;
    do {
      while (is_blank(text_[at])) ++at;
      if (text_[at] == '"') [[unlikely]] {
        at_ = at;
        std::optional<std::string_view> inside;
        if (!scan_quoted(inside)) return false;
        if (inside) {
          take(column++, *inside);
          at = at_;
          continue;
        }
      }
      const auto start = at;
      auto end = at = next(separator_, start);
      while (end > start && is_blank(text_[end - 1])) --end;
      take(column++, std::string_view(text_.data() + start, end - start));
    } while (text_[at++] != '\n');
    at_ = at;
    ++line_;
    return true;
  }

 private:
  [[nodiscard]] bool is_blank(char c) const { return (c == ' ' || c == '\t') && c != separator_; }
  [[nodiscard]] bool ends_cell(char c) const { return c == separator_ || c == '\n'; }

  /// The next `mark` or line end.
  [[nodiscard]] std::size_t next(char mark, std::size_t at) const {
#ifdef __SSE2__
    for (; at + 16 <= text_.size(); at += 16) {
      const auto bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text_[at]));
      const unsigned found = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark)) |
                                               _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
      if (found != 0) return at + std::countr_zero(found);
    }
#endif
    while (text_[at] != mark && text_[at] != '\n') ++at;
    return at;
  }

  /// Leaves `cell` alone if the quote is plain text, as in `"Emma" by Austen` or, since TSV is
  /// often written with no quoting, one that would swallow whole rows there.
  bool scan_quoted(std::optional<std::string_view>& cell) {
    const bool tabs = separator_ == '\t';
    std::int64_t newlines = 0;
    bool separated = false;
    bool doubled = false;
    for (auto end = at_ + 1; end < text_.size(); ++end) {
      const auto from = std::exchange(end, next('"', end));
      newlines += text_[end] == '\n' ? 1 : 0;
      separated = separated ||
                  (tabs && text_.substr(from, end - from).find('\t') != std::string_view::npos);
      if (separated && newlines > 0) return true;
      if (text_[end] == '\n') continue;
      if (text_[++end] == '"') {
        doubled = true;
        continue;
      }
      const auto inside = text_.substr(at_ + 1, end - at_ - 2);
      while (is_blank(text_[end])) ++end;
      if (!ends_cell(text_[end])) {
        if (newlines > 0 && !tabs) refuse_quote();
        return true;
      }
      cell = doubled ? undouble_quotes(inside) : inside;
      at_ = end;
      line_ += newlines;
      return true;
    }
    if (last_ && !tabs) refuse_quote();
    return last_;
  }

  std::string_view undouble_quotes(std::string_view text) {
    undoubled_.reserve(text_.size());  // So it never moves.
    const auto start = undoubled_.size();
    for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1)
      undoubled_ += text[at];
    return std::string_view(undoubled_).substr(start);
  }

  [[noreturn]] void refuse_quote() const {
    throw FormatError("a quote opens here and is not closed", file_, line_);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::int64_t line_;
  bool last_;
  char separator_;
  const std::string& file_;
  std::string undoubled_;  ///< The cells that are not in the text as they stand.
};

void take_counts(std::span<std::string_view> cells, Array<double>& counts) {
  reserve_more(counts, cells.size());
  for (auto& cell : cells) {
    const auto count = parse_count(cell);
    counts.push_back(count.value_or(0));
    if (count) cell = "0";
  }
}

}  // namespace

TableReader::TableReader(TableLayout layout, std::int64_t first_line)
    : layout_(std::move(layout)), line_(first_line) {
  if (std::ranges::any_of(layout_.wanted, [&](auto column) { return column >= layout_.width; })) {
    throw Error("a wanted column is outside the table");
  }
  take();
}

TableRows TableReader::take() {
  return std::exchange(rows_, {std::vector<TextColumn>(layout_.wanted.size()), {}, {}});
}

std::size_t TableReader::read(std::string_view text, bool last) {
  if (!text.empty() && text.back() != '\n') throw Error("a table is read in whole lines");
  const auto width = layout_.width;
  // Cells wait here, column by column, until the dictionaries take a batch of rows.
  const auto batch = std::clamp<std::size_t>((1U << 14U) / width, 1, 250);
  std::vector<std::string_view> cells(width * batch);
  std::size_t waiting = 0;
  const auto encode = [&] {
    for (std::size_t at = 0; at < layout_.wanted.size(); ++at) {
      auto& [codes, texts] = rows_.columns[at];
      const std::span column(&cells[layout_.wanted[at] * batch], waiting);
      if (layout_.counted && at + 1 == layout_.wanted.size()) take_counts(column, rows_.counts);
      texts.encode(column, codes);
    }
    waiting = 0;
    reserve_more(rows_.lines, batch);
  };
  RowScanner scanner(text, line_, last, layout_);
  for (std::size_t used = 0;; used = scanner.position()) {
    const auto line = line_ = scanner.line();
    std::size_t count = 0;
    std::size_t extent = 0;  // The count without the empty cells at the end.
    const bool whole = scanner.scan([&](std::size_t column, std::string_view cell) {
      if (column < width) cells[column * batch + waiting] = cell;
      count = column + 1;
      extent = cell.empty() ? extent : count;
    });
    if (!whole) {
      encode();
      return used;
    }
    if (extent == 0) {
      const bool blank = count == 1 && text[text.find_first_not_of(" \t", used)] != '"';
      if (!layout_.keep_empty_rows || count < width || blank) continue;
    }
    // Editors trim the tabs that end a line, but nothing trims commas.
    if (extent > width || (count < width && layout_.separator != '\t')) {
      throw FormatError("this row has " + std::to_string(extent > width ? extent : count) +
                            " cells, the table " + std::to_string(width) + " columns",
                        layout_.file, line);
    }
    for (; count < width; ++count) cells[count * batch + waiting] = {};
    rows_.lines.push_back(line);
    if (++waiting == batch) encode();
  }
}

}  // namespace tallynet
