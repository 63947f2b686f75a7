#pragma once

#include <Keyfold/backend/gpu/Lanes.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/core/Arguments.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace Keyfold {

/// The calling thread alone.
struct OneThread {
  /// Calls `body(i)` for each i below `count`, in ascending order.
  template <class Body>
  KOKKOS_FUNCTION void for_each(int count, const Body& body) const {
    for (int i = 0; i < count; ++i) body(i);
  }

  /// Does nothing, since there is nobody to wait for.
  KOKKOS_FUNCTION void barrier() const {}
};

/// The vector lanes of the calling thread of a team.
template <TeamHandle Team>
class VectorLanes {
 public:
  /// Keeps a pointer to `team`, which must outlive this object.
  KOKKOS_FUNCTION explicit VectorLanes(const Team& team) : team_(&team) {}

  /// Shares the calls `body(i)`, for each i below `count`, among the lanes.
  template <class Body>
  KOKKOS_FUNCTION void for_each(int count, const Body& body) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(*team_, count), body);
  }

  /// Waits for the thread's other lanes, but not for the rest of the team.
  KOKKOS_FUNCTION void barrier() const { detail::join_vector_lanes(*team_); }

 private:
  const Team* team_;
};

/// Those who call a collective function together: a Kokkos team handle, VectorLanes, a LaneGroup or
/// OneThread.
template <class T>
concept Group = TeamHandle<T> || requires(const T group, void (*body)(int)) {
  group.for_each(1, body);
  group.barrier();
};

namespace detail {

/// Calls `body(i)` once for each i below `count`.
template <Group G, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each(const G& group, int count, const Body& body) {
  if constexpr (Kokkos::is_team_handle_v<G>) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(group, count), body);
  } else {
    group.for_each(count, body);
  }
}

template <Group G>
KOKKOS_FORCEINLINE_FUNCTION void synchronise(const G& group) {
  if constexpr (Kokkos::is_team_handle_v<G>) {
    group.team_barrier();
  } else {
    group.barrier();
  }
}

/// As for_each, and then waits for the whole group.
template <Group G, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_then_barrier(const G& group, int count,
                                                       const Body& body) {
  detail::for_each(group, count, body);
  synchronise(group);
}

/// Whether `condition`, on which the group agrees, holds for any group that moves in step with it.
template <Group G>
KOKKOS_FORCEINLINE_FUNCTION bool in_step(const G& /*group*/, bool condition) {
  if constexpr (requires { typename G::lanes; }) {
    return G::lanes::in_step(condition);
  } else {
    return condition;
  }
}

/// Sets `count` items. A GPU's lane stores 16 bytes at a time where it can.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void fill(const G& group, T* items, int count, const T& value) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    constexpr int per_block = 16 / sizeof(T);
    if (reinterpret_cast<std::uintptr_t>(items) % 16 == 0 && count % per_block == 0) {
      return detail::for_each(group, count / per_block,
                              [&](int i) { store_block(items + (i * per_block), value); });
    }
  }
#endif
  detail::for_each(group, count, [items, value](int i) { items[i] = value; });
}

/// Calls `emit(i, place)` for each i below `count` that `keep` accepts, with places counted from
/// zero, and returns their number after a barrier. It may borrow `*word` for a cursor, and so must
/// follow a barrier if that has been written.
template <Group G, class Keep, class Emit>
KOKKOS_FORCEINLINE_FUNCTION int pack(const G& group, int count, [[maybe_unused]] int* word,
                                     const Keep& keep, const Emit& emit) {
  if constexpr (requires { group.pack(count, keep, emit); }) {
    return group.pack(count, keep, emit);
  } else if constexpr (std::same_as<G, OneThread>) {
    int place = 0;
    group.for_each(count, [&](int i) {
      if (keep(i)) emit(i, place++);
    });
    return place;
  } else {
    const int before = *word;
    synchronise(group);
    for_each_then_barrier(group, 1, [&](int) { *word = 0; });
    for_each_then_barrier(group, count, [&](int i) {
      if (keep(i)) emit(i, Kokkos::atomic_fetch_add(word, 1));
    });
    const int kept = *word;
    synchronise(group);
    if (kept != before) for_each_then_barrier(group, 1, [&](int) { *word = before; });
    return kept;
  }
}

}  // namespace detail
}  // namespace Keyfold
