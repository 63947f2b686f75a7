#pragma once

#include <Keyfold/io/detail/Decimal.hpp>

#include <Kokkos_Complex.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>
#include <utility>

namespace Keyfold::detail {

template <class T>
inline constexpr bool is_complex_value = false;
template <class Real>
inline constexpr bool is_complex_value<Kokkos::complex<Real>> = true;

/// A value that has a spelling in a file.
template <class T>
concept FileValue = (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || is_complex_value<T>;

/// Adds `term` to `sum`, and tells whether the result fits the type.
template <FileValue Value>
[[nodiscard]] bool checked_add(Value& sum, Value term, Rounding rounding) {
  if constexpr (is_complex_value<Value>) {
    return checked_add(sum.real(), term.real(), rounding) &&
           checked_add(sum.imag(), term.imag(), rounding);
  } else if constexpr (std::integral<Value>) {
    using Limits = std::numeric_limits<Value>;
    const bool fits = term > 0 ? sum <= Limits::max() - term : sum >= Limits::min() - term;
    if (fits) sum += term;
    return fits;
  } else {
    const Value earlier = std::exchange(sum, sum + term);
    if (!std::isfinite(earlier) || !std::isfinite(term)) return true;
    if (rounding == Rounding::allowed || is_below_gaps(sum)) return std::isfinite(sum);
    // Taking away the larger of the two is exact, and so shows any rounding.
    return sum - earlier == term && sum - term == earlier;
  }
}

template <FileValue Value>
[[nodiscard]] bool has_negative(Value value) {
  if constexpr (std::signed_integral<Value>) {
    return value != std::numeric_limits<Value>::min();
  } else {
    return !std::unsigned_integral<Value> || value == Value(0);
  }
}

}  // namespace Keyfold::detail
