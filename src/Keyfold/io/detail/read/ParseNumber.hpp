#pragma once

#include <Keyfold/io/detail/Decimal.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>

#include <charconv>
#include <climits>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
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

/// Respells a leading plus, and Fortran's exponents: 1.5D+3, 1.5Q+3, and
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

/// Takes a whole number, also one that is written as a real, and tells whether it fits.
template <std::integral Number>
bool convert(const std::string& text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (stop == end && error == std::errc{}) return true;
  // Beyond this, the program that wrote a real may have rounded it.
  constexpr auto exact = 2 / std::numeric_limits<double>::epsilon();
  const double real = nearest_real<double>(text).value_or(0);
  if (std::trunc(real) != real || std::abs(real) > exact || !is_exactly(text, real)) return false;
  if (!std::in_range<Number>(static_cast<std::int64_t>(real))) return false;
  number = static_cast<Number>(real);
  return true;
}

/// Every spelling, and every refusal.
template <class Number>
Number parse_any_number(LineCursor& cursor, const char* what, Rounding rounding) {
  if (!cursor.has_word()) cursor.refuse(std::string("the line ends before ") + what);
  const std::string_view word = cursor.word();
  const std::string text = respell(word);
  const auto refuse = [&](const std::string& cause) {
    cursor.refuse(std::string(what) + ", " + quote(word) + ", " + cause);
  };
  using Real = std::conditional_t<std::integral<Number>, double, Number>;
  const std::optional<Real> real = nearest_real<Real>(text);
  if (!real) {
    refuse(word.find(',') == std::string_view::npos
               ? "is not a number"
               : "has a comma; use a decimal point, and only blanks between numbers");
  }
  Number number{};
  if constexpr (std::integral<Number>) {
    if (!convert(text, number)) refuse("does not fit " + describe_type<Number>());
  } else {
    number = real.value_or(0);
    if (std::isinf(number) && text.find_first_of("iI") == std::string::npos) {
      refuse("does not fit " + describe_type<Number>());
    }
    if (rounding == Rounding::refused && std::isfinite(number) && !is_below_gaps(number) &&
        !is_exactly(text, number)) {
      refuse("would be rounded in " + describe_type<Number>() +
             "; use an integer type, or declare the file real");
    }
  }
  return number;
}

/// Takes the next word as a number, or refuses it under the name `what`. The plain spellings take a
/// faster way, if the standard library has one for the type.
template <class Number>
Number parse_number(LineCursor& cursor, const char* what, Rounding rounding = Rounding::allowed) {
  if constexpr (requires(Number number) { std::from_chars(what, what, number); }) {
    if (cursor.has_word()) {
      const std::string_view text = cursor.rest();
      Number number{};
      const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
      bool settled = error == std::errc{};
      if constexpr (std::floating_point<Number>) {
        settled = settled && (rounding == Rounding::allowed || is_below_gaps(number));
      }
      if (settled && cursor.end_word_at(stop)) return number;
    }
  }
  return parse_any_number<Number>(cursor, what, rounding);
}

}  // namespace Keyfold::detail
