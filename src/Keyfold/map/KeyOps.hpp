#pragma once

#include <Keyfold/EqualTo.hpp>
#include <Keyfold/map/detail/Hashing.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace Keyfold {

/// A type that can be copied as bytes, and is not const, a reference or an array.
template <class T>
concept TriviallyCopyable = std::is_trivially_copyable_v<T> && std::same_as<T, std::decay_t<T>>;

/// A type whose values are equal exactly when their bytes are: no padding, no floating point.
template <class T>
concept ComparableAsBytes = std::has_unique_object_representations_v<T>;

/// A trivially copyable functor from a key to an integer. Equal keys must get equal numbers. The
/// table mixes them, so they need not look random.
template <class Hash, class Key>
concept HashFor = std::is_trivially_copyable_v<Hash> && requires(const Hash hash, const Key key) {
  { hash(key) } -> std::integral;
};

/// A trivially copyable functor that says whether two keys are equal. One that returns a key is
/// refused, since it is more likely a merge rule in the wrong place.
template <class Equal, class Key>
concept EqualityFor =
    std::is_trivially_copyable_v<Equal> && std::predicate<const Equal, const Key&, const Key&> &&
    (std::same_as<Key, bool> ||
     !std::same_as<std::remove_cvref_t<std::invoke_result_t<const Equal, const Key&, const Key&>>,
                   Key>);

/// A memory space such as Kokkos::HostSpace, as opposed to an execution space or a device.
template <class T>
concept KokkosMemorySpace = Kokkos::is_memory_space_v<T>;

/// What a map holds for each key, or void. A Kokkos space there was meant for a Set.
template <class T>
concept MapValue = std::is_void_v<T> || (TriviallyCopyable<T> && !Kokkos::is_space<T>::value);

/// A map's default hash. It reads the key's bytes, so the key must be ComparableAsBytes.
struct BytewiseHash {
  /// The bits of a key of up to 8 bytes, unmixed, or a hash of all the bytes of a longer one.
  template <ComparableAsBytes Key>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(const Key& key) const {
    if constexpr (sizeof(Key) <= sizeof(std::uint64_t)) {
      return detail::to_bits(key);
    } else {
      std::uint64_t hash = 0;
      for (const auto piece : detail::pieces_of(key).items) hash = detail::absorb(hash, piece);
      return hash;
    }
  }
};

/// The equality that goes with BytewiseHash. It ignores any `==` that the key has.
struct BytewiseEqual {
  /// Whether the two keys agree in every byte.
  template <ComparableAsBytes Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Key& a, const Key& b) const {
    const auto left = detail::pieces_of(a);
    const auto right = detail::pieces_of(b);
    bool same = true;
    for (int i = 0; i < left.count; ++i) same &= left.items[i] == right.items[i];
    return same;
  }
};

/// The equality that suits `Hash`: the key's own == beside a hash of the user's, else the bytes.
template <class Key, class Hash>
using DefaultEqual =
    std::conditional_t<std::equality_comparable<Key> && !std::same_as<Hash, BytewiseHash>, EqualTo,
                       BytewiseEqual>;

}  // namespace Keyfold
