#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/detail/read/Quote.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace Keyfold::detail {

inline constexpr const char* lone_return = "a line ends in CR alone; use LF or CRLF";

/// Walks the words of whole lines. The last line ends in a newline, which stops every scan.
class LineCursor {
 public:
  LineCursor(const std::filesystem::path& path, std::int64_t line, std::string_view lines)
      : path_(&path), line_(line), position_(lines.data()), end_(lines.data() + lines.size()) {}

  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] bool at_end() const { return position_ == end_; }

  /// Skips blanks, and tells whether more than a comment is left of the line.
  [[nodiscard]] bool has_word() {
    skip_blanks();
    return *position_ != '\n' && *position_ != '%';
  }

  /// The text from here to the end of the last line.
  [[nodiscard]] std::string_view rest() const { return {position_, end_}; }

  /// Moves to `stop` if a word ends there, and tells whether one does.
  [[nodiscard]] bool end_word_at(const char* stop) {
    if (!ends_word(*stop)) return false;
    position_ = stop;
    return true;
  }

  /// Takes the next word; it is empty at the end of the line.
  std::string_view word() {
    skip_blanks();
    const char* const begin = position_;
    while (!ends_word(*position_)) ++position_;
    return {begin, position_};
  }

  void skip_line() {
    if (*position_ != '\n') position_ += rest().find('\n');
    ++position_;
    ++line_;
  }

  /// Moves to the next line, refusing more text after `what`.
  void finish_line(const char* what) {
    if (has_word()) refuse_word(what);
    skip_line();
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw MatrixMarketError(*path_, line_, cause);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
  static bool ends_word(char c) { return is_blank(c) || c == '\n'; }

  void skip_blanks() {
    while (is_blank(*position_)) ++position_;
  }

  [[noreturn]] void refuse_word(const char* what) {
    if (position_[-1] == '\r') refuse(lone_return);
    refuse("unexpected " + quote(word()) + " after " + what);
  }

  const std::filesystem::path* path_;
  std::int64_t line_;
  const char* position_;
  const char* end_;
};

}  // namespace Keyfold::detail
