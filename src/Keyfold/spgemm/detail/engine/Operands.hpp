#pragma once

#include <Keyfold/sparse/pattern/Pattern.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold::detail {

/// The patterns of A and B: all that the symbolic phase reads.
template <class Index, class Offset>
struct Operands {
  Pattern<Index, Offset> a;
  Pattern<Index, Offset> b;
};

struct NoMask {};

/// The positions that C may have or, if `complemented`, may not. The pattern has been checked: it
/// has C's shape, and sorted rows with no repeated column.
template <class Index, class Offset>
struct MaskPattern {
  Pattern<Index, Offset> pattern;
  bool complemented = false;
};

template <class Mask>
inline constexpr bool is_mask = !std::same_as<Mask, NoMask>;

/// The values of A, B and C, and the arithmetic on them.
template <class Value, class Semiring>
struct Arithmetic {
  using value_type = Value;
  using Add = typename Semiring::Add;
  static constexpr bool with_values = true;

  const Value* a = nullptr;
  const Value* b = nullptr;
  Value* c = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION static Value zero() { return Add::template identity<Value>(); }

  KOKKOS_FORCEINLINE_FUNCTION static Value multiply(const Value& x, const Value& y) {
    return Semiring::multiply(x, y);
  }

  /// The same product on every backend, since it is never fused with the addition.
  KOKKOS_FORCEINLINE_FUNCTION static Value rounded(const Value& x, const Value& y) {
    return rounded_product(Semiring{}, x, y);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value add(const Value& x, const Value& y) {
    return Add{}(x, y);
  }
};

/// Stands in for Arithmetic where only C's columns are wanted.
template <class Value>
struct NoArithmetic {
  using value_type = Value;
  static constexpr bool with_values = false;

  Value* c = nullptr;
};

/// Whether terms cost less to form than to test against a complemented mask, and cannot overflow.
template <class Math>
inline constexpr bool has_cheap_terms = false;

template <class Value, class Semiring>
inline constexpr bool has_cheap_terms<Arithmetic<Value, Semiring>> =
    std::same_as<Semiring, OrAnd> || std::same_as<Semiring, PlusPair> ||
    (std::floating_point<Value> &&
     (std::same_as<Semiring, PlusTimes> || std::same_as<Semiring, MinPlus>));

}  // namespace Keyfold::detail
