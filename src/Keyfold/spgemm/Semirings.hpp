#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace Keyfold {

/// The arithmetic of a product: `Semiring::multiply(a, b)` forms each term, and the merge rule
/// `Semiring::Add` folds the terms of an entry.
template <class Semiring, class Value>
concept SemiringFor = MergeRuleFor<typename Semiring::Add, Value> && requires(Value value) {
  { Semiring::multiply(value, value) } -> std::convertible_to<Value>;
};

/// The ordinary product. Integers wrap around, so an entry that fits its type is exact even if
/// its terms do not.
struct PlusTimes {
  /// An entry is the sum of its terms.
  using Add = Sum;

  /// The term `a * b`; for integers, modulo the range of the type.
  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(const Value& a, const Value& b) {
    if constexpr (std::integral<Value>) {
      using Unsigned = std::make_unsigned_t<decltype(a * b)>;
      return static_cast<Value>(static_cast<Unsigned>(a) * static_cast<Unsigned>(b));
    } else {
      return a * b;
    }
  }
};

/// Shortest paths: the least sum. For integers the largest value stands for infinity: it stays so
/// whatever is added to it, and a sum that would overflow stops at the end of the type's range.
struct MinPlus {
  /// An entry is the least of its terms.
  using Add = Min;

  /// The term `a + b`, the length of a path of two steps.
  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(Value a, Value b) {
    if constexpr (std::integral<Value>) {
      if (a == top<Value> || b == top<Value>) return top<Value>;
      if (b > Value{} && a > top<Value> - b) return top<Value>;
      if (b <= Value{} && a < bottom<Value> - b) return bottom<Value>;
    }
    return static_cast<Value>(a + b);
  }

 private:
  template <class Value>
  static constexpr Value top = std::numeric_limits<Value>::max();
  template <class Value>
  static constexpr Value bottom = std::numeric_limits<Value>::lowest();
};

/// Reachability: 1 where some term has two factors that are not zero, and 0 in other entries.
struct OrAnd {
  /// Terms are 0 or 1, so the greatest is their logical or.
  using Add = Max;

  /// The term 1 if neither factor is zero, and otherwise 0.
  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(Value a, Value b) {
    return a != Value{} && b != Value{} ? Value{1} : Value{};
  }
};

/// The number of terms, whatever their values.
struct PlusPair {
  /// Adding the terms, which are all 1, counts them.
  using Add = Sum;

  /// The term 1, even for factors that are stored zeros.
  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(const Value& /*a*/, const Value& /*b*/) {
    return Value{1};
  }
};

}  // namespace Keyfold
