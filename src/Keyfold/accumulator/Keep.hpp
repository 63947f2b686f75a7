#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace Keyfold {

/// The test that every entry passes.
struct EveryEntry {
  /// Always true.
  KOKKOS_FUNCTION constexpr bool operator()(const auto&... /*entry*/) const { return true; }
};

/// The measure by which all entries are equal, so that their keys decide.
struct NoMeasure {};

/// The absolute value of a number.
struct Magnitude {
  /// For an integer it is unsigned, so that the lowest one has a magnitude too.
  template <class Value>
  KOKKOS_FUNCTION auto operator()(const Value& value) const {
    if constexpr (std::integral<Value>) {
      const auto bits = static_cast<std::make_unsigned_t<decltype(+value)>>(value);
      return value > 0 ? bits : 0 - bits;
    } else {
      return Kokkos::abs(value);
    }
  }
};

/// Which entries an extraction writes: of those that pass `test`, the `most` whose values have the
/// largest measure. Among equals the lower key wins, and a NaN counts as the largest.
template <class Test = EveryEntry, class Measure = NoMeasure>
struct Keep {
  Test test{};                                 ///< takes the key and, if there is one, the value
  int most = std::numeric_limits<int>::max();  ///< none are kept if it is zero or less
  Measure measure{};                           ///< takes a value, and gives an integer or a real

  /// Of the entries that pass the test, the `count` with the lowest keys.
  [[nodiscard]] KOKKOS_FUNCTION Keep<Test> at_most(int count) const { return {test, count}; }

  /// Of the entries that pass the test, the `count` that are largest by `by(value)`.
  template <class By = Magnitude>
  [[nodiscard]] KOKKOS_FUNCTION Keep<Test, By> largest(int count, const By& by = {}) const {
    return {test, count, by};
  }
};

/// Keeps every entry.
struct KeepAll {};

/// Keeps the entries for which `test(key, value)` holds, or `test(key)` in a table of keys only.
template <class Test>
KOKKOS_FUNCTION Keep<Test> keep_if(const Test& test) {
  return {test};
}

/// Keeps the `count` entries with the lowest keys, so that outputs of that length cannot overrun.
KOKKOS_INLINE_FUNCTION Keep<> keep_at_most(int count) {
  return {.most = count};
}

/// Keeps the `count` entries that are largest by `by(value)`.
template <class By = Magnitude>
KOKKOS_FUNCTION Keep<EveryEntry, By> keep_largest(int count, const By& by = {}) {
  return {{}, count, by};
}

/// KeepAll, or what keep_if, keep_at_most or keep_largest gives.
template <class T>
concept EntryChoice =
    std::same_as<T, KeepAll> || std::same_as<T, Keep<decltype(T::test), decltype(T::measure)>>;

/// Where an extraction can write items of type T: a pointer, or a contiguous View of rank one.
template <class Output, class T>
concept OutputOf =
    std::same_as<std::decay_t<Output>, T*> || (Kokkos::is_view_v<Output> && Output::rank() == 1 &&
                                               std::same_as<typename Output::value_type, T>);

}  // namespace Keyfold
