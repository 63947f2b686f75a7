#pragma once

#include <Keyfold/backend/gpu/Machine.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold::test {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;

/// Whether the GPU's kernels run on the emulator, which is too slow for the larger cases.
inline constexpr bool is_emulated =
    !detail::is_cpu<Exec> && std::same_as<Memory, Kokkos::HostSpace>;

}  // namespace Keyfold::test
