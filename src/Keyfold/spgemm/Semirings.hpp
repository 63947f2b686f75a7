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

}  // namespace Keyfold
