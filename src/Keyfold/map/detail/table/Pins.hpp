#pragma once

#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// Counts the GPU threads that are merging into each slot, which must not pass to another key under
/// them. They are too many to hold a slot in turn, as a CPU's do. Several slots share a count.
struct Pins {
  unsigned* counts = nullptr;
  int mask = 0;  ///< one less than the number of counts, which is a power of two

  /// Calls `body()`, which waits for nothing, with `slot` pinned. Either it sees that the slot is
  /// held, or the holder sees the pin.
  template <class Body>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool with_pin(int slot, const Body& body) const {
    unsigned* count = counts + (slot & mask);
    const auto add = [&](int change) {
      together(count, [&](int lanes) { return relaxed_add<unsigned>(count, change * lanes), 0; });
    };
    add(1);
    Kokkos::memory_fence();
    const bool answer = body();
    release_fence();
    add(-1);
    return answer;
  }

  /// For the holder of `slot`. Afterwards nobody is merging into it.
  KOKKOS_FORCEINLINE_FUNCTION void wait_for(int slot) const {
    while (load_after_stake<false>(counts + (slot & mask)) != 0) {
    }
  }
};

}  // namespace Keyfold::detail
