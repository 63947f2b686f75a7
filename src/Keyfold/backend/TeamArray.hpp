#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// Calls `body(items)` with room for `Count` items that the whole team shares, taking none of the
/// user's scratch: it is static shared memory on a GPU, and the first thread's stack on a CPU.
/// Collective. `body` must end with a barrier.
template <class T, int Count, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_team_array([[maybe_unused]] const Team& team,
                                                 const Body& body) {
  struct alignas(T) Room {
    unsigned char bytes[Count * sizeof(T)];
  };
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  __shared__ Room room;
  body(reinterpret_cast<T*>(&room));
#else
  Room room;
  auto* items = reinterpret_cast<T*>(&room);
  team.team_broadcast(items, 0);
  body(items);
#endif
}

}  // namespace Keyfold::detail
