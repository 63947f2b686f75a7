#pragma once

#include <Keyfold/AllocationError.hpp>
#include <Keyfold/backend/cpu/HugePages.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <exception>
#include <limits>
#include <string>

namespace Keyfold::detail {

/// `count` uninitialised items, allocated on the instance `exec`. Throws AllocationError.
template <class T, class MemorySpace, class ExecutionSpace>
Kokkos::View<T*, MemorySpace> allocate(const ExecutionSpace& exec, const std::string& label,
                                       std::size_t count) {
  const auto refusal = [&] {
    return AllocationError(label + ": cannot allocate " + std::to_string(count) + " items of " +
                           std::to_string(sizeof(T)) + " bytes in " + MemorySpace::name() +
                           " memory");
  };
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T)) throw refusal();
  try {
    Kokkos::View<T*, MemorySpace> items(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), count);
    if constexpr (std::same_as<MemorySpace, Kokkos::HostSpace>) {
      cpu::ask_for_huge_pages(items.data(), count * sizeof(T));
    }
    return items;
  } catch (const std::exception&) {
    throw refusal();
  }
}

/// A View of memory that something else owns.
template <class MemorySpace, class T>
Kokkos::View<T*, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> borrow(T* data,
                                                                              std::size_t count) {
  return Kokkos::View<T*, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(data, count);
}

/// Clears every byte of `count` items of `MemorySpace`.
template <class MemorySpace, class ExecutionSpace, class T>
void set_to_zero(const ExecutionSpace& exec, T* items, std::size_t count) {
  Kokkos::deep_copy(exec, borrow<MemorySpace>(reinterpret_cast<char*>(items), count * sizeof(T)),
                    0);
}

/// Copies `count` items of `MemorySpace` to the host, and waits for them on `exec` alone.
template <class MemorySpace, class ExecutionSpace, class T>
void read_back(const ExecutionSpace& exec, const std::string& label, T* to, const T* from,
               std::size_t count = 1) {
  Kokkos::deep_copy(exec, borrow<Kokkos::HostSpace>(to, count), borrow<MemorySpace>(from, count));
  exec.fence(label);
}

}  // namespace Keyfold::detail
