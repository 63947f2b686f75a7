#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace Keyfold {
namespace detail {

/// An integer that refuses a number which it would change.
template <class Value>
class ExactInteger {
  using Limits = std::numeric_limits<Value>;
  using Signed = std::make_signed_t<std::conditional_t<std::same_as<Value, bool>, char, Value>>;

 public:
  template <std::convertible_to<long double> Number>
  ExactInteger(const Number& number) {  // NOLINT(*-explicit-*): it stands in for a number
    const auto exact = static_cast<long double>(number);
    // Unsigned integers wrap around, so a negative coefficient subtracts.
    constexpr long double lowest = std::numeric_limits<Signed>::min();
    if (exact != std::trunc(exact) || exact < lowest || exact > Limits::max()) {
      throw std::invalid_argument("Keyfold: the coefficient " + std::to_string(exact) +
                                  " does not fit the matrices' values, which are integers");
    }
    value_ =
        exact < 0 ? static_cast<Value>(static_cast<long long>(exact)) : static_cast<Value>(exact);
  }

  operator Value() const { return value_; }  // NOLINT(*-explicit-*)

 private:
  Value value_;
};

}  // namespace detail

/// A number that scales a matrix of `Value`. For an integer matrix, one that is not whole or is out
/// of range, such as 0.5, throws std::invalid_argument.
template <class Value>
using Coefficient = std::conditional_t<std::integral<Value>, detail::ExactInteger<Value>, Value>;

}  // namespace Keyfold
