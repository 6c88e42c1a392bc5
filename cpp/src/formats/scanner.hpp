// The tokens that the text formats are made of: words, strings, numbers and marks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "support/context.hpp"
#include "support/text.hpp"

namespace tallynet::formats {

/// The part that each byte plays in one format.
class Syntax {
 public:
  enum Role : std::uint8_t { Letter, Slash, Blank, Comment, Mark };

  /// `blanks` count as white space and `marks` stand alone. `comment` opens a comment that ends
  /// with its line, except that '/' means the comments of C++, and 0 none.
  constexpr Syntax(std::string_view blanks, std::string_view marks, char comment) {
    set(" \t\n\r\f\v\x1a", Blank);
    set(blanks, Blank);
    set(marks, Mark);
    if (comment != 0) set({&comment, 1}, comment == '/' ? Slash : Comment);
  }

  Role operator[](char byte) const { return roles_[static_cast<unsigned char>(byte)]; }

 private:
  constexpr void set(std::string_view bytes, Role role) {
    for (const char byte : bytes) roles_[static_cast<unsigned char>(byte)] = role;
  }

  std::array<Role, 256> roles_{};
};

/// Reads a text from the front. Lines are counted only to report a fault.
class Scanner {
 public:
  static constexpr int kEnd = -1;
  /// A position in the text.
  using Place = const char*;

  /// The arguments must outlive the scanner.
  Scanner(std::string_view text, std::string_view file, const Syntax& syntax,
          const Control& control);

  /// The first byte of the next token, or kEnd.
  int peek() {
    while (at_ < pause_ && syntax_[*at_] == Syntax::Blank) ++at_;
    if (at_ < pause_ && (syntax_[*at_] == Syntax::Letter || syntax_[*at_] == Syntax::Mark)) {
      return static_cast<unsigned char>(*at_);
    }
    return peek_past_comments();
  }

  bool accept(char mark) {
    if (peek() != mark) return false;
    ++at_;
    return true;
  }

  void expect(char mark) {
    if (!accept(mark)) fail_expecting(std::string{'\'', mark, '\''});
  }

  /// Takes the next token if it is this lower-case keyword, in any letter case.
  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);
  void expect_end();

  /// A bare word or a quoted string, valid as long as the scanner. `what` describes it in errors.
  std::string_view name(const char* what);
  /// The longest text of at most `longest` bytes that `is_known` accepts, whatever marks and spaces
  /// it holds; or else the next name.
  std::string_view known_name(const char* what, std::size_t longest,
                              const std::function<bool(std::string_view)>& is_known);
  /// A name, checked to be UTF-8, that the model will keep.
  std::string new_name(const char* what) { return checked(name(what)); }
  [[nodiscard]] std::string checked(std::string_view name) const;
  /// A finite number that is not negative. One within kSinglePrecisionNoise below 0 is read as 0.
  double number();
  /// A finite number of either sign.
  double signed_number();
  /// A whole number that is not negative and has at most 19 digits.
  std::uint64_t count(const char* what);
  /// A whole number of either sign, no further from 0 than `most`.
  std::int64_t integer(const char* what, std::int64_t most);
  /// A whole number below `end`.
  int index(const char* what, std::size_t end = INT32_MAX);
  /// The tokens up to a semicolon, which is passed, as one text. Strings lose their quotes.
  std::string value_text();
  /// Passes one token of any kind, which must exist.
  void skip(const char* wanted);

  /// Whether the next token is a bare word or a string.
  bool at_name() {
    const int next = peek();
    return next == '"' || (next != kEnd && syntax_[*at_] != Syntax::Mark);
  }

  /// Where the next token starts.
  Place place() { return peek(), at_; }
  /// Where the last token ended.
  [[nodiscard]] Place here() const { return at_; }
  /// The text that has not been read.
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  void move_to(Place place) { at_ = place; }

  [[nodiscard]] std::string file() const { return std::string(file_); }
  /// "file:line", for errors other than FormatError.
  [[nodiscard]] std::string where() const;
  [[noreturn]] void fail(const std::string& cause) const { fail_at(at_, cause); }
  [[noreturn]] void fail_at(Place place, const std::string& cause) const;
  [[noreturn]] void fail_expecting(const std::string& what);

 private:
  int peek_past_comments();
  [[nodiscard]] bool ends_word(Place place) const;
  [[nodiscard]] std::string_view next_word() const;
  std::string_view quoted();
  double unusual_number();
  [[nodiscard]] std::size_t line_of(Place place) const;

  Place begin_, at_, end_;
  Place pause_;  ///< Where progress is next reported; never past the end.
  std::string_view file_;
  const Syntax& syntax_;
  Context context_;
  std::deque<std::string> unescaped_;
};

/// The inside of a string, with \", \x22, \x3b, \\, \n, \r and \t turned into what they stand for.
std::string unescaped(std::string_view text);

/// Whether the text is well-formed UTF-8, which has no surrogates and no overlong forms.
bool is_utf8(std::string_view text);

}  // namespace tallynet::formats
