#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace Keyfold {
namespace detail {

template <class From, class To>
concept FitsIn = requires(const From& from) { To{from}; };

}  // namespace detail

/// Different values of `From` stay different as keys. An integer may change its sign, but not lose
/// bits. What converts to a class is for that class to say.
template <class From, class Key>
concept ConvertsWithoutNarrowingTo =
    !std::is_arithmetic_v<Key> || detail::FitsIn<From, Key> ||
    (std::integral<Key> && !std::same_as<Key, bool> &&
     (detail::FitsIn<From, std::make_signed_t<Key>> ||
      detail::FitsIn<From, std::make_unsigned_t<Key>>)) ||
    (std::integral<From> && std::numeric_limits<From>::digits <= std::numeric_limits<Key>::digits);

/// A parameter that takes a number for a key, unless that would narrow it. It is trivially
/// copyable, so that it is passed as the number would be.
template <class Key>
class KeyThatMustNotNarrow {
 public:
  // NOLINTBEGIN(*-explicit-*): callers pass plain numbers
  KeyThatMustNotNarrow() = default;

  template <ConvertsWithoutNarrowingTo<Key> From>
    requires std::convertible_to<const From&, Key>
  KOKKOS_FORCEINLINE_FUNCTION constexpr KeyThatMustNotNarrow(const From& key)
      : key_(static_cast<Key>(key)) {}

  /// A literal has a wider type than a short key, but its value is known.
  template <class Literal>
    requires(!ConvertsWithoutNarrowingTo<Literal, Key> &&
             (std::same_as<Literal, int> ||
              (std::same_as<Literal, double> && std::floating_point<Key>)))
  KOKKOS_FUNCTION consteval KeyThatMustNotNarrow(const Literal& key) : key_(static_cast<Key>(key)) {
    if (static_cast<Literal>(key_) != key) this_constant_narrows();
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr operator Key() const { return key_; }
  // NOLINTEND(*-explicit-*)

 private:
  /// Not a constant expression, so the compiler stops at a call and quotes the name.
  KOKKOS_FUNCTION static void this_constant_narrows() {}

  Key key_{};
};

/// How a table's functions take a key.
template <class Key>
using KeyArgument =
    std::conditional_t<std::is_arithmetic_v<Key>, KeyThatMustNotNarrow<Key>, const Key&>;

}  // namespace Keyfold
