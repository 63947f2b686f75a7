#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <type_traits>

namespace Keyfold {
namespace detail {

template <class From, class To>
inline constexpr bool fits_in = requires(const From& from) { To{from}; };

/// Whether every integer of the type fits a `Key` of one sign or the other.
template <class From, class Key>
inline constexpr bool fits_either_sign = false;

template <class From, std::integral Key>
  requires(!std::same_as<Key, bool>)
inline constexpr bool fits_either_sign<From, Key> =
    fits_in<From, std::make_signed_t<Key>> || fits_in<From, std::make_unsigned_t<Key>>;

}  // namespace detail

/// Different values of `From` stay different as keys. An integer may change its sign, but not lose
/// bits. What converts to a class is for that class to say.
template <class From, class Key>
concept ConvertsWithoutNarrowingTo =
    std::bool_constant<!std::is_arithmetic_v<Key> || detail::fits_in<From, Key> ||
                       detail::fits_either_sign<From, Key> ||
                       (std::integral<From> && std::numeric_limits<From>::digits <=
                                                   std::numeric_limits<Key>::digits)>::value;

/// A parameter that takes a number for a key, unless that would narrow it. It is trivially
/// copyable, so that it is passed as the number would be.
template <class Key>
class KeyThatMustNotNarrow {
 public:
  // NOLINTBEGIN(*-explicit-*): callers pass plain numbers
  /// The key zero.
  KeyThatMustNotNarrow() = default;

  /// Takes a number of any type whose values all stay distinct as keys.
  template <ConvertsWithoutNarrowingTo<Key> From>
    requires std::convertible_to<const From&, Key>
  KOKKOS_FORCEINLINE_FUNCTION constexpr KeyThatMustNotNarrow(const From& key)
      : key_(static_cast<Key>(key)) {}

  /// Takes a constant of a wider type, such as the literal 1 for a short key. It is a compile error
  /// if the key cannot hold that value.
  template <class Literal>
    requires(!ConvertsWithoutNarrowingTo<Literal, Key> &&
             (std::same_as<Literal, int> ||
              (std::same_as<Literal, double> && std::floating_point<Key>)))
  KOKKOS_FUNCTION consteval KeyThatMustNotNarrow(const Literal& key) : key_(static_cast<Key>(key)) {
    if (static_cast<Literal>(key_) != key) this_constant_narrows();
  }

  /// Gives the number to the table, in the key's own type.
  KOKKOS_FORCEINLINE_FUNCTION constexpr operator Key() const { return key_; }
  // NOLINTEND(*-explicit-*)

 private:
  /// Not a constant expression, so the compiler stops at a call and quotes the name.
  KOKKOS_FUNCTION static void this_constant_narrows() {}

  Key key_{};
};

/// How a table's functions take a key: a number by value, with a compile error if it would be
/// narrowed, and anything else by reference.
template <class Key>
using KeyArgument =
    std::conditional_t<std::is_arithmetic_v<Key>, KeyThatMustNotNarrow<Key>, const Key&>;

}  // namespace Keyfold
