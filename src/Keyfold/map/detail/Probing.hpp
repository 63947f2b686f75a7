#pragma once

#include <Kokkos_Core.hpp>

// Linear probing: a key's path starts at its home, and wraps around.

namespace Keyfold::detail {

KOKKOS_FORCEINLINE_FUNCTION int next_slot(int slot, int slots) {
  return slot + 1 == slots ? 0 : slot + 1;
}

KOKKOS_FORCEINLINE_FUNCTION int previous_slot(int slot, int slots) {
  return (slot == 0 ? slots : slot) - 1;
}

/// How many steps along a path lead from `home` to `slot`.
KOKKOS_FORCEINLINE_FUNCTION int steps_between(int home, int slot, int slots) {
  return slot - home + (slot < home ? slots : 0);
}

}  // namespace Keyfold::detail
