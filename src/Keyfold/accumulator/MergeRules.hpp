#pragma once

#include <Keyfold/backend/Atomics.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Keyfold {

/// A stateless, associative and commutative operation `Merge{}(x, y)`, with its identity as
/// `Merge::identity<Value>()`. It may also have `static void atomic(Value*, Value)`; otherwise
/// concurrent merges use compare-and-swap, which takes values of 4 or 8 bytes.
template <class Merge, class Value>
concept MergeRuleFor = std::default_initializable<Merge> && requires(Merge merge, Value value) {
  { merge(value, value) } -> std::convertible_to<Value>;
  { Merge::template identity<Value>() } -> std::convertible_to<Value>;
};

/// The merge rule that adds. Integers wrap around, signed ones too.
struct Sum {
  /// Zero, as a value-initialised `Value`.
  template <class Value>
  KOKKOS_FUNCTION static constexpr Value identity() {
    return Value{};
  }

  /// Returns `x + y`; for integers, modulo the range of the type.
  template <class Value>
  KOKKOS_FUNCTION constexpr Value operator()(const Value& x, const Value& y) const {
    if constexpr (std::integral<Value>) {
      // Unsigned, so that a sum which overflows on the way and then comes back is exact.
      using Unsigned = std::make_unsigned_t<decltype(x + y)>;
      return static_cast<Value>(static_cast<Unsigned>(x) + static_cast<Unsigned>(y));
    } else {
      return x + y;
    }
  }

  /// Adds `value` to `*sum` while others may do the same.
  template <class Value>
    requires std::is_arithmetic_v<Value>
  KOKKOS_FORCEINLINE_FUNCTION static void atomic(Value* sum, Value value) {
    detail::relaxed_add(sum, value);
  }

  /// Adds each part atomically by itself, since Kokkos takes a lock for an atomic of 16 bytes.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void atomic(Kokkos::complex<Real>* sum,
                                                 Kokkos::complex<Real> value) {
    atomic(&sum->real(), value.real());
    atomic(&sum->imag(), value.imag());
  }
};

/// The merge rule for sets of bits in an integer: bitwise or.
struct Or {
  /// The word with no bit set.
  template <std::integral Value>
  KOKKOS_FUNCTION static constexpr Value identity() {
    return 0;
  }

  /// The bits that are set in either word.
  template <std::integral Value>
  KOKKOS_FUNCTION constexpr Value operator()(Value x, Value y) const {
    return x | y;
  }

  /// Sets the bits of `value` in `*bits` while others may do the same. Lanes can read one word
  /// together, but must change it in turn, so it looks first.
  template <std::integral Value>
  KOKKOS_FORCEINLINE_FUNCTION static void atomic(Value* bits, Value value) {
    if ((detail::relaxed_load(bits) & value) != value) detail::relaxed_or(bits, value);
  }
};

/// The merge rule that keeps the least value.
struct Min {
  /// Infinity or, for a type that has none, its largest value.
  template <class Value>
    requires std::is_arithmetic_v<Value>
  KOKKOS_FUNCTION static constexpr Value identity() {
    return top<Value>;
  }

  /// The lesser of the two, or `x` if either is a NaN.
  template <class Value>
  KOKKOS_FUNCTION constexpr Value operator()(Value x, Value y) const {
    return y < x ? y : x;
  }

 private:
  template <class Value, class Limits = std::numeric_limits<Value>>
  static constexpr Value top = Limits::has_infinity ? Limits::infinity() : Limits::max();
};

/// The merge rule that keeps the greatest value.
struct Max {
  /// Minus infinity or, for a type that has none, its lowest value.
  template <class Value>
    requires std::is_arithmetic_v<Value>
  KOKKOS_FUNCTION static constexpr Value identity() {
    return bottom<Value>;
  }

  /// The greater of the two, or `x` if either is a NaN.
  template <class Value>
  KOKKOS_FUNCTION constexpr Value operator()(Value x, Value y) const {
    return x < y ? y : x;
  }

 private:
  template <class Value, class Limits = std::numeric_limits<Value>>
  static constexpr Value bottom = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
};

namespace detail {

/// Folds `value` into `*target`, which may hold `seen`, by compare-and-swap.
template <class Merge, class Value>
KOKKOS_FORCEINLINE_FUNCTION void merge_by_swaps(Value* target, const Value& value, Value seen) {
  static_assert((sizeof(Value) == 4 || sizeof(Value) == 8) && alignof(Value) == sizeof(Value),
                "Keyfold: to merge concurrently, a value must be 4 or 8 bytes long and aligned "
                "to its size, or the merge rule must have a static atomic(Value*, Value)");
  // Compared as bits, or a NaN would never equal itself and the loop would never end.
  using Bits = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
  const auto bits = [](const Value& x) { return Kokkos::bit_cast<Bits>(x); };
  KEYFOLD_DO_NOT_UNROLL
  while (true) {
    const Value merged = Merge{}(seen, value);
    // Sums seldom leave a value as it is, and so do not look.
    if (!std::same_as<Merge, Sum> && bits(merged) == bits(seen)) return;
    const Value found = compare_and_swap(target, seen, merged);
    if (bits(found) == bits(seen)) return;
    seen = found;
  }
}

/// Folds `value` into `*target` while others may do the same. No lane waits for another.
template <class Merge, class Value>
KOKKOS_FORCEINLINE_FUNCTION void merge_atomically(Value* target, const Value& value) {
  if constexpr (requires { Merge::atomic(target, value); }) {
    Merge::atomic(target, value);
  } else {
    merge_by_swaps<Merge>(target, value, relaxed_load(target));
  }
}

/// Likewise in global memory, where Kokkos' atomic sum is the faster: it asks for no reply.
template <class Merge, class Value>
KOKKOS_FORCEINLINE_FUNCTION void merge_globally(Value* target, const Value& value) {
  if constexpr (std::same_as<Merge, Sum> && std::is_arithmetic_v<Value>) {
    Kokkos::atomic_add(target, value);
  } else {
    merge_atomically<Merge>(target, value);
  }
}

}  // namespace detail
}  // namespace Keyfold
