#pragma once

// Reals to and from text where <charconv> does not serve: libc++ has no std::from_chars for long
// double, nor for any real before release 20, and its std::to_chars rounds long double to double.

#include <charconv>
#include <clocale>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <locale>
#include <new>
#include <optional>
#include <string>
#include <string_view>

namespace Keyfold::detail {

/// While it lives, this thread's C library writes and reads a decimal point, whatever the locale.
class PlainLocale {
 public:
  PlainLocale() = default;
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale(PlainLocale&&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  PlainLocale& operator=(PlainLocale&&) = delete;
  ~PlainLocale() { ::uselocale(earlier_); }

 private:
  static locale_t create() {
    locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
    if (plain == nullptr) throw std::bad_alloc();
    return plain;
  }

  static locale_t enter() {
    static locale_t plain = create();  // NOLINT(*-non-const-global-variables)
    return ::uselocale(plain);
  }

  locale_t earlier_ = enter();
};

/// The value nearest to all of `text`, which may be zero or infinite, or none if it is no number.
template <std::floating_point Real>
std::optional<Real> nearest_real(const std::string& text) {
  // The C library would also take hexadecimal numbers, white space and a plus.
  if (text.empty() || text.find_first_of("xX\v\f") != std::string::npos || text[0] == '+') {
    return std::nullopt;
  }
  const PlainLocale locale;
  char* stop = nullptr;
  Real real = 0;
  if constexpr (std::same_as<Real, float>) {
    real = std::strtof(text.c_str(), &stop);
  } else if constexpr (std::same_as<Real, double>) {
    real = std::strtod(text.c_str(), &stop);
  } else {
    real = std::strtold(text.c_str(), &stop);
  }
  return stop == text.c_str() + text.size() ? std::optional(real) : std::nullopt;
}

/// What becomes of a whole number that falls between two values of a floating-point type.
enum class Rounding : std::uint8_t { allowed, refused };

/// Whether every whole number up to this one in size is a value of Real.
template <std::floating_point Real>
bool is_below_gaps(Real value) {
  return std::abs(value) < 2 / std::numeric_limits<Real>::epsilon();
}

/// The digits before any exponent, less the zeros at both ends.
inline std::string significant_digits(std::string_view text) {
  std::string digits(text.substr(0, text.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// Whether `text` lost nothing when it was rounded to the finite whole number `rounded`.
inline bool is_exactly(std::string_view text, long double rounded) {
  std::string digits(std::numeric_limits<long double>::max_exponent10 + 3, '\0');
  digits.resize(std::snprintf(digits.data(), digits.size(), "%.0Lf", rounded));
  return significant_digits(text) == significant_digits(digits);
}

/// Writes text that reads back as `number` into `room` bytes, which suffice, and returns its end.
template <class Number>
char* spell(char* text, std::size_t room, Number number) {
#ifdef _LIBCPP_VERSION
  if constexpr (std::same_as<Number, long double>) {
    const PlainLocale locale;
    constexpr int digits = std::numeric_limits<long double>::max_digits10;
    return text + std::snprintf(text, room, "%.*Lg", digits, number);
  }
#endif
  return std::to_chars(text, text + room, number).ptr;
}

}  // namespace Keyfold::detail
