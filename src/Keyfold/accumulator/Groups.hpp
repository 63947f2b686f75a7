#pragma once

#include <Keyfold/backend/gpu/Lanes.hpp>
#include <Keyfold/core/Arguments.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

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

/// Those who call a collective function together: a Kokkos team handle, VectorLanes or OneThread.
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

/// Calls `emit(i, place)` for each i below `count` that `keep` accepts, with places counted from
/// zero, then waits for the whole group. `*kept` holds the number accepted before and after; in
/// between it may serve as the cursor.
template <Group G, class Keep, class Emit>
KOKKOS_FORCEINLINE_FUNCTION void pack(const G& group, int count, int* kept, const Keep& keep,
                                      const Emit& emit) {
  if constexpr (requires { group.pack(count, keep, emit); }) {
    group.pack(count, keep, emit);
  } else if constexpr (std::same_as<G, OneThread>) {
    int place = 0;
    group.for_each(count, [&](int i) {
      if (keep(i)) emit(i, place++);
    });
  } else {
    synchronise(group);
    for_each_then_barrier(group, 1, [&](int) { *kept = 0; });
    for_each_then_barrier(group, count, [&](int i) {
      if (keep(i)) emit(i, Kokkos::atomic_fetch_add(kept, 1));
    });
  }
}

}  // namespace detail
}  // namespace Keyfold
