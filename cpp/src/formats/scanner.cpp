#include "formats/scanner.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "network/model/checks.hpp"
#include "support/read_double.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {
namespace {

constexpr std::ptrdiff_t kBytesBetweenReports = 1 << 18;

constexpr const char* kEncodingHint = "name the file's encoding with encoding= (--encoding)";

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

}  // namespace

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (const std::string_view code = text.substr(at, 4); code == "\\x22" || code == "\\x3b") {
      plain += code == "\\x22" ? '"' : ';';
      at += 3;
      continue;
    }
    if (text.substr(at, 2) == "\r\n") continue;  // The file's line ends are not part of the text.
    const bool escape = text[at] == '\\' && at + 1 < text.size();
    const std::size_t code =
        escape ? std::string_view("\"\\nrt").find(text[at + 1]) : std::string_view::npos;
    plain += code == std::string_view::npos ? text[at] : (++at, "\"\\\n\r\t"[code]);
  }
  return plain;
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    const std::size_t more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    if (text.size() - at < more) return false;
    std::uint32_t code = lead & (0x3FU >> more);
    for (const char next : text.substr(at, more)) {
      if ((next & 0xC0) != 0x80) return false;
      code = code << 6 | (next & 0x3F);
    }
    at += more;
    constexpr std::array<std::uint32_t, 4> kLeast{0, 0x80, 0x800, 0x10000};
    if (code < kLeast[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return false;
  }
  return true;
}

Scanner::Scanner(std::string_view text, std::string_view file, const Syntax& syntax,
                 const Control& control)
    : begin_(text.data()),
      at_(begin_),
      end_(begin_ + text.size()),
      pause_(begin_),
      file_(file),
      syntax_(syntax),
      context_(control) {
  if (text.starts_with("\xEF\xBB\xBF")) at_ += 3;
  if (text.starts_with("\x1F\x8B")) {
    fail("the file is gzipped; unpack it, or in Python name it .gz");
  }
  if (text.substr(0, 4).find('\0') != std::string_view::npos) {
    fail(std::string("the file is UTF-16 or binary; ") + kEncodingHint);
  }
}

int Scanner::peek_past_comments() {
  while (at_ < end_) {
    if (at_ >= pause_) {
      context_.report("reading", at_ - begin_, end_ - begin_);
      pause_ = at_ + std::min(kBytesBetweenReports, end_ - at_);
    }
    const Syntax::Role role = syntax_[*at_];
    if (role == Syntax::Blank) {
      ++at_;
    } else if (role == Syntax::Mark || !ends_word(at_)) {
      return static_cast<unsigned char>(*at_);
    } else if (role == Syntax::Slash && at_[1] == '*') {
      const std::size_t close = rest().find("*/", 2);
      if (close == std::string_view::npos) fail("this comment is never closed");
      at_ += close + 2;
    } else {
      at_ = std::find_if(at_, end_, is_line_end);
    }
  }
  return kEnd;
}

bool Scanner::ends_word(Place place) const {
  if (place == end_) return true;
  const Syntax::Role role = syntax_[*place];
  if (role != Syntax::Slash) return role != Syntax::Letter;
  return place + 1 < end_ && (place[1] == '/' || place[1] == '*');
}

std::string_view Scanner::next_word() const {
  Place stop = at_;
  while (!ends_word(stop)) ++stop;
  return {at_, stop};
}

bool Scanner::accept(std::string_view keyword) {
  if ((peek() | 0x20) != (keyword[0] | 0x20) || rest().size() < keyword.size()) return false;
  const Place stop = at_ + keyword.size();
  if (!spells({at_, stop}, keyword)) return false;
  // Brackets may be part of a BIF name, yet "discrete[2]" is two tokens.
  if (!ends_word(stop) && *stop != '[') return false;
  at_ = stop;
  return true;
}

void Scanner::expect(std::string_view keyword) {
  if (!accept(keyword)) fail_expecting(in_quotes(keyword));
}

void Scanner::expect_end() {
  if (peek() != kEnd) fail_expecting("the end of the file");
}

std::string_view Scanner::name(const char* what) {
  if (peek() == '"') return quoted();
  const std::string_view word = next_word();
  if (word.empty()) fail_expecting(what);
  at_ += word.size();
  return word;
}

std::string_view Scanner::known_name(const char* what, std::size_t longest,
                                     const std::function<bool(std::string_view)>& is_known) {
  peek();
  const std::string_view text = rest();
  for (std::size_t size = std::min(longest, text.size()); size > 0; --size) {
    const bool ends = size == text.size() || text[size] == ')' || text[size] == '|' ||
                      syntax_[text[size]] == Syntax::Blank;
    if (!ends || !is_known(text.substr(0, size))) continue;
    at_ += size;
    return text.substr(0, size);
  }
  return name(what);
}

std::string Scanner::checked(std::string_view name) const {
  if (!is_utf8(name)) fail("the name " + in_quotes(name) + " is not UTF-8; " + kEncodingHint);
  return std::string(name);
}

std::string_view Scanner::quoted() {
  const Place open = at_;
  Place stop = open + 1;
  bool escapes = false;
  for (; stop < end_ && *stop != '"'; ++stop) {
    if (*stop == '\\' && stop + 1 < end_) ++stop, escapes = true;
    if (*stop == '\r') escapes = true;
  }
  if (stop == end_) fail("this string is never closed; is the file truncated?");
  at_ = stop + 1;
  if (!escapes) return {open + 1, stop};
  return unescaped_.emplace_back(unescaped({open + 1, stop}));
}

double Scanner::number() {
  // Nearly all numbers are short decimals. Up to 15 digits and their power of ten are both exact
  // doubles, so one division rounds correctly (Clinger 1990).
  static constexpr std::array<double, 16> kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  peek();
  const Place limit = at_ + std::min<std::ptrdiff_t>(15, end_ - at_);
  Place stop = at_;
  std::int64_t digits = 0;
  for (; stop < limit && is_digit(*stop); ++stop) digits = digits * 10 + (*stop - '0');
  if (stop == at_) return unusual_number();
  std::ptrdiff_t decimals = 0;
  if (stop < limit && *stop == '.') {
    const Place first = ++stop;
    for (; stop < limit && is_digit(*stop); ++stop) digits = digits * 10 + (*stop - '0');
    decimals = stop - first;
  }
  if (!ends_word(stop)) return unusual_number();
  at_ = stop;
  return static_cast<double>(digits) / kPowers[decimals];
}

double Scanner::unusual_number() {
  const Place start = at_;
  const double value = signed_number();
  if (value < -kSinglePrecisionNoise) fail("the entry " + in_quotes({start, at_}) + " is negative");
  return value > 0 ? value : 0;
}

double Scanner::signed_number() {
  double value = 0;
  const Place start = peek() == '+' ? at_ + 1 : at_;
  const auto [stop, error] = read_double(start, end_, value);
  if (error == std::errc::invalid_argument || !ends_word(stop)) fail_expecting("a number");
  const auto refuse = [&](const char* why) { fail("the entry " + in_quotes(next_word()) + why); };
  if (error != std::errc()) refuse(" is outside the range of a double");
  if (!std::isfinite(value)) refuse(" is NaN or infinite");
  at_ = stop;
  return value;
}

std::uint64_t Scanner::count(const char* what) {
  peek();
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(at_, end_, value);
  if (error != std::errc() || (!ends_word(stop) && *stop != ']')) fail_expecting(what);
  at_ = stop;
  return value;
}

std::int64_t Scanner::integer(const char* what, std::int64_t most) {
  const bool negative = accept('-');
  const std::uint64_t size = count(what);
  if (size > static_cast<std::uint64_t>(most)) fail(std::string(what) + " is too large");
  return negative ? -static_cast<std::int64_t>(size) : static_cast<std::int64_t>(size);
}

int Scanner::index(const char* what, std::size_t end) {
  const std::uint64_t value = count(what);
  if (value >= end) {
    fail(std::string(what) + " must be below " + std::to_string(end) + ", not " +
         std::to_string(value));
  }
  return static_cast<int>(value);
}

std::string Scanner::value_text() {
  std::string text;
  for (bool after_item = false; !accept(';');) {
    const int next = peek();
    if (next == kEnd || next == '{' || next == '}') fail_expecting("';'");
    if (after_item && next != ')') text += ' ';
    after_item = next != '(';
    if (at_name()) {
      text += name("';'");
    } else {
      text += *at_++;
    }
  }
  return text;
}

void Scanner::skip(const char* wanted) {
  if (!at_name() && peek() != kEnd) {
    ++at_;
  } else {
    name(wanted);
  }
}

std::size_t Scanner::line_of(Place place) const {
  std::size_t line = 1;
  for (Place at = begin_; at < place; ++at) {
    if (*at == '\n' || (*at == '\r' && (at + 1 == end_ || at[1] != '\n'))) ++line;
  }
  return line;
}

std::string Scanner::where() const { return file() + ":" + std::to_string(line_of(at_)); }

void Scanner::fail_at(Place place, const std::string& cause) const {
  throw FormatError(cause, file(), line_of(place));
}

void Scanner::fail_expecting(const std::string& what) {
  if (peek() == kEnd) fail("expected " + what + ", but the file ends; is it truncated?");
  const std::string_view word = next_word();
  fail("expected " + what + ", found " + in_quotes(word.empty() ? rest().substr(0, 1) : word));
}

}  // namespace tallynet::formats
