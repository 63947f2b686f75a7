#pragma once

#include <Keyfold/scan/detail/Sequences.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// T, or Out if that is a wider number of the same kind, so that a sum that fits does not overflow.
template <class T, class Out>
using Widened = std::conditional_t<((std::integral<T> && std::integral<Out>) ||
                                    (std::floating_point<T> && std::floating_point<Out>)) &&
                                       (sizeof(Out) > sizeof(T)),
                                   Out, T>;

/// The type of the initial value, except that `0` does not make a sum of floats an integer.
template <class Value, class Init>
using WithInit =
    typename std::conditional_t<std::is_arithmetic_v<Value> && std::is_arithmetic_v<Init>,
                                std::common_type<Value, Init>, std::type_identity<Init>>::type;

/// The types in which values are folded.
template <class Values, class Out>
using FoldOf = Widened<typename Values::non_const_value_type, typename Out::value_type>;

template <class Values, class Out, class Init>
using FoldFrom =
    Widened<WithInit<typename Values::non_const_value_type, Init>, typename Out::value_type>;

/// The user's operator, from and to `Fold`.
template <class Fold, class Op>
struct Folding {
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION Fold operator()(const Fold& left, const Fold& right) const {
    return static_cast<Fold>(op(left, right));
  }
};

/// The input of a scan or reduction. A run is a longest stretch of equal neighbouring keys, and its
/// first item is its head.
template <class Fold, class Keys, class Values, class Equal, class Op>
struct Runs {
  using fold_type = Fold;

  std::int64_t count;
  Keys keys;
  Values values;
  Equal equal;
  Folding<Fold, Op> fold;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_head(std::int64_t i) const {
    return i == 0 || !equal(keys[i - 1], keys[i]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Fold value(std::int64_t i) const {
    return static_cast<Fold>(values[i]);
  }
};

template <class Fold, class Keys, class Values, class Equal, class Op>
KOKKOS_FORCEINLINE_FUNCTION auto runs_of(std::size_t count, Keys keys, Values values,
                                         const Equal& equal, const Op& op) {
  return Runs<Fold, Keys, Values, Equal, Op>{
      static_cast<std::int64_t>(count), keys, values, equal, {op}};
}

template <class Sequence, class T>
KOKKOS_FORCEINLINE_FUNCTION void put(const Sequence& out, std::int64_t i, const T& value) {
  out[i] = static_cast<ItemOf<Sequence>>(value);
}

/// The initial value of an inclusive scan.
struct NoInit {};

template <class Out, class Init>
struct Scanned {
  static constexpr bool reduces = false;
  static constexpr bool inclusive = std::same_as<Init, NoInit>;

  Out out;
  Init init;
};

/// Only the first `room` runs may be written.
template <class KeysOut, class ValuesOut>
struct Reduced {
  static constexpr bool reduces = true;

  KeysOut keys;
  ValuesOut values;
  std::int64_t room;
  std::int64_t* total;
};

template <class KeysOut, class ValuesOut>
KOKKOS_FORCEINLINE_FUNCTION auto reduced_into(const KeysOut& keys, const ValuesOut& values) {
  const auto room = static_cast<std::int64_t>(Kokkos::min<std::size_t>(keys.size(), values.size()));
  return Reduced<decltype(output_of(keys)), decltype(output_of(values))>{
      output_of(keys), output_of(values), room, nullptr};
}

}  // namespace Keyfold::detail
