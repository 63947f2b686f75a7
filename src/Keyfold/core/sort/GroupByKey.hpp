#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/sort/RadixPass.hpp>
#include <Keyfold/core/sort/RunningMaximum.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace Keyfold::detail {

/// Key k is at the positions `origins[starts[k]]` up to `origins[starts[k + 1]]`, in rising order.
template <class Position, class MemorySpace>
struct KeyPositions {
  Kokkos::View<Position*, MemorySpace> starts;
  Kokkos::View<Position*, MemorySpace> origins;
};

template <class Keys, class Positions>
struct MarkGroupEnds {
  Keys sorted_keys;
  Positions starts;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (i + 1 == sorted_keys.size() || sorted_keys(i + 1) != sorted_keys(i)) {
      starts(sorted_keys(i) + 1) = static_cast<typename Positions::value_type>(i + 1);
    }
  }
};

/// KeyPositions the positions of `keys` by key, in time that does not depend on the sizes of the
/// groups. Every key is in [0, key_count), and Position can count the keys.
template <class Position, class ExecutionSpace, class Key, class MemorySpace>
KeyPositions<Position, MemorySpace> group_by_key(const ExecutionSpace& exec,
                                                 Kokkos::View<const Key*, MemorySpace> keys,
                                                 std::size_t key_count) {
  using Keys = Kokkos::View<Key*, MemorySpace>;
  using Positions = Kokkos::View<Position*, MemorySpace>;

  // The larger of the two, so that a count at the very top of its type does not wrap to nothing.
  const auto starts = allocate<Position, MemorySpace>(exec, "Keyfold::group_by_key::starts",
                                                      Kokkos::max(key_count, key_count + 1));
  Kokkos::deep_copy(exec, starts, Position{0});
  if (keys.size() == 0) return {starts, {}};

  const RadixShape shape(keys.size(), key_count, exec.concurrency());
  const auto counters = allocate<Position, MemorySpace>(exec, "Keyfold::group_by_key::counters",
                                                        shape.chunks * shape.digits());
  Positions origins;
  for (int pass = 0; pass < shape.passes; ++pass) {
    const auto moved_keys =
        allocate<Key, MemorySpace>(exec, "Keyfold::group_by_key::keys", shape.items);
    const auto moved_origins =
        allocate<Position, MemorySpace>(exec, "Keyfold::group_by_key::origins", shape.items);
    RadixPass<Keys, Positions>{
        shape, pass * shape.digit_bits, counters, keys, origins, moved_keys, moved_origins}
        .run(exec);
    keys = moved_keys;
    origins = moved_origins;
  }

  Kokkos::parallel_for("Keyfold::group_by_key::mark_ends",
                       Kokkos::RangePolicy(exec, 0, shape.items),
                       MarkGroupEnds<decltype(keys), Positions>{keys, starts});
  running_maximum(exec, "Keyfold::group_by_key::spread_ends", starts);
  return {starts, origins};
}

}  // namespace Keyfold::detail
