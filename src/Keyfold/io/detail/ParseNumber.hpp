#pragma once

#include <Keyfold/io/detail/LineCursor.hpp>

#include <charconv>
#include <climits>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

namespace Keyfold::detail {

template <class Number>
std::string describe_type() {
  const char* const integer = std::is_signed_v<Number> ? "integer" : "unsigned integer";
  return "a " + std::to_string(sizeof(Number) * CHAR_BIT) + "-bit " +
         (std::integral<Number> ? integer : "floating-point number");
}

/// Respells for std::from_chars a leading plus, and Fortran's exponents: 1.5D+3, 1.5Q+3, and
/// 1.5+300, where a third digit has pushed the letter out.
inline std::string respell(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text(word);
  const std::size_t mark = text.find_first_not_of("0123456789.", 1);
  if (mark == std::string::npos) return text;
  if (std::string_view("dDqQ").find(text[mark]) != std::string_view::npos) {
    text[mark] = 'e';
  } else if ((text[mark] == '+' || text[mark] == '-') && text.size() - mark == 4 &&
             text.find('.') < mark) {
    text.insert(mark, 1, 'e');
  }
  return text;
}

template <class Number>
std::errc parse_all(std::string_view text, Number& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return stop == text.data() + text.size() ? error : std::errc::invalid_argument;
}

/// Takes what std::from_chars refuses for `Number` but has a clear meaning in it: a real too small
/// for it, which rounds to zero, and a whole number written as a real.
template <class Number>
bool narrow(long double wide, Number& number) {
  if constexpr (std::integral<Number>) {
    // Beyond this, the program that wrote a real may have rounded it.
    constexpr auto exact = std::int64_t{1} << std::numeric_limits<double>::digits;
    if (std::trunc(wide) != wide || std::abs(wide) > exact) return false;
    if (!std::in_range<Number>(static_cast<std::int64_t>(wide))) return false;
  } else if (std::abs(wide) >= 1) {
    return false;
  }
  number = static_cast<Number>(wide);
  return true;
}

template <class Number>
Number parse_unusual_number(LineCursor& cursor, const char* what) {
  if (!cursor.has_word()) cursor.refuse(std::string("the line ends before ") + what);
  const std::string_view word = cursor.word();
  const std::string text = respell(word);
  Number number{};
  if (parse_all(text, number) == std::errc{}) return number;
  long double wide = 0;
  const std::errc error = parse_all(text, wide);
  if (error == std::errc{} && narrow(wide, number)) return number;

  const std::string subject = std::string(what) + ", " + quote(word) + ", ";
  if (error != std::errc::invalid_argument) {
    cursor.refuse(subject + "does not fit " + describe_type<Number>());
  }
  if (word.find(',') != std::string_view::npos) {
    cursor.refuse(subject + "has a comma; use a decimal point, and only blanks between numbers");
  }
  cursor.refuse(subject + "is not a number");
}

/// Takes the next word as a number, or refuses it under the name `what`.
template <class Number>
Number parse_number(LineCursor& cursor, const char* what) {
  if (cursor.has_word()) {
    const std::string_view text = cursor.rest();
    Number number{};
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && cursor.end_word_at(stop)) return number;
  }
  return parse_unusual_number<Number>(cursor, what);
}

}  // namespace Keyfold::detail
