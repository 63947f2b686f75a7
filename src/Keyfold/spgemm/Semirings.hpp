#pragma once

#include <Keyfold/accumulator/MergeRules.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold {

/// The arithmetic of a product: `Semiring::multiply(a, b)` forms each term, and the merge rule
/// `Semiring::Add` folds the terms of an entry.
template <class Semiring, class Value>
concept SemiringFor = MergeRuleFor<typename Semiring::Add, Value> && requires(Value value) {
  { Semiring::multiply(value, value) } -> std::convertible_to<Value>;
};

/// The ordinary product.
struct PlusTimes {
  using Add = Sum;

  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(const Value& a, const Value& b) {
    return a * b;
  }
};

/// Shortest paths: the least sum.
struct MinPlus {
  using Add = Min;

  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(Value a, Value b) {
    return a + b;
  }
};

/// Reachability: 1 where some term has two factors that are not zero, and 0 in other entries.
struct OrAnd {
  using Add = Max;

  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(Value a, Value b) {
    return a != Value{} && b != Value{} ? Value{1} : Value{};
  }
};

/// The number of terms, whatever their values.
struct PlusPair {
  using Add = Sum;

  template <class Value>
  KOKKOS_FUNCTION static constexpr Value multiply(const Value& /*a*/, const Value& /*b*/) {
    return Value{1};
  }
};

}  // namespace Keyfold
