#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>

// What operations ask of their instance and their Views.

namespace Keyfold {
namespace detail {

/// Lanes, barriers and shared memory are written for each backend, and would be wrong on others.
template <class Exec>
struct Backend {
  static constexpr bool supported =
#if defined(KOKKOS_ENABLE_CUDA)
      std::same_as<typename Exec::execution_space, Kokkos::Cuda> ||
#elif defined(KOKKOS_ENABLE_HIP)
      std::same_as<typename Exec::execution_space, Kokkos::HIP> ||
#endif
      std::same_as<typename Exec::memory_space, Kokkos::HostSpace>;
  static_assert(supported,
                "Keyfold runs on CUDA, HIP and the host's backends (Serial, OpenMP, Threads, HPX), "
                "and not on SYCL or any other");
};

/// True, or a compile error that names the backends.
template <class Exec>
concept OnKnownBackend = std::is_empty_v<Backend<Exec>>;

}  // namespace detail

/// The handle of a Kokkos team.
template <class T>
concept TeamHandle =
    Kokkos::is_team_handle_v<T> && detail::OnKnownBackend<typename T::execution_space>;

/// An execution space whose kernels can use `MemorySpace`.
template <class Exec, class MemorySpace>
concept ExecutionSpaceOver = Kokkos::is_execution_space_v<Exec> && detail::OnKnownBackend<Exec> &&
                             bool{Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible};

/// A View of any layout that kernels on `Exec` can read.
template <class V, class Exec, int Rank = 1>
concept InputView = Kokkos::is_view_v<V> && (int{V::rank} == Rank) &&
                    ExecutionSpaceOver<Exec, typename V::memory_space>;

/// An InputView whose items have the type T, const or not.
template <class V, class Exec, class T, int Rank = 1>
concept InputViewOf =
    InputView<V, Exec, Rank> && std::is_same_v<typename V::non_const_value_type, T>;

/// A View of any layout to whose items kernels on `Exec` can assign a T.
template <class V, class Exec, class T, int Rank = 1>
concept OutputViewOf = InputView<V, Exec, Rank> && std::is_assignable_v<typename V::value_type&, T>;

/// A writable View of signed integers at least as wide as `int`. A narrower or unsigned type would
/// corrupt the indices that are written to it.
template <class V, class Exec, int Rank = 1>
concept IndexView =
    OutputViewOf<V, Exec, int, Rank> && std::signed_integral<typename V::value_type> &&
    (sizeof(typename V::value_type) >= sizeof(int));

namespace detail {

/// Throws unless the argument called `name` has at least `needed` items.
inline void require_items(const char* operation, const char* name, std::size_t items,
                          std::size_t needed) {
  if (items < needed) {
    throw std::invalid_argument(std::string(operation) + ": " + name + " has " +
                                std::to_string(items) + " items, but needs " +
                                std::to_string(needed));
  }
}

}  // namespace detail
}  // namespace Keyfold
