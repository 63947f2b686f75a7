#pragma once

#include <Keyfold/core/Arguments.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

namespace Keyfold {

/// A View of rank one that kernels on `Exec` can write.
template <class V, class Exec>
concept OutputView = InputView<V, Exec> && !std::is_const_v<typename V::value_type>;

/// A View of rank one that a team reads inside a kernel. It may lie in scratch memory.
template <class V>
concept TeamInput = Kokkos::is_view_v<V> && (int{V::rank} == 1);

/// A TeamInput whose items are not const, so that the team can write them.
template <class V>
concept TeamOutput = TeamInput<V> && !std::is_const_v<typename V::value_type>;

/// Whether a key continues the run of the key before it. It must return bool, so that an operator
/// passed in its place is refused.
template <class Equal, class Keys>
concept RunEqualityFor = requires(const Equal equal, typename Keys::const_value_type key) {
  { equal(key, key) } -> std::same_as<bool>;
};

/// An associative operator. It need not be commutative, nor have an identity.
template <class Op, class T>
concept OperatorOn = std::is_trivially_copyable_v<T> && std::default_initializable<T> &&
                     requires(const Op op, const T value) { static_cast<T>(op(value, value)); };

}  // namespace Keyfold
