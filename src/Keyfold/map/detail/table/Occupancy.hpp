#pragma once

#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/Publish.hpp>
#include <Keyfold/map/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

namespace Keyfold::detail {

/// Counts a table's keys, and keeps them to its capacity exactly.
///
/// There is a ticket for each key that fits. A thread takes one before it claims a slot, and then
/// either spends it or puts it back. So a lack of tickets does not yet mean that the table is
/// full: only a size that has reached the capacity does.
struct Occupancy {
  /// All wrap. A key's erasure need not go to its insert's counter.
  struct Counter {
    unsigned taken;     ///< beyond `refunded` for a moment when more were asked for than there are
    unsigned refunded;  ///< by erasures; it only grows
    unsigned spent;     ///< on inserts; it only grows
    char spacing[map_tuning::counter_spacing - (3 * sizeof(unsigned))];
  };

  Counter* counters = nullptr;
  int counter_count = 0;  ///< a power of two
  int capacity = 0;

  KOKKOS_FUNCTION void reset(int counter) const {
    counters[counter].taken = -((capacity + counter) / counter_count);
    counters[counter].refunded = 0;
    counters[counter].spent = 0;
  }

  /// Takes all of `wanted` tickets, or none.
  [[nodiscard]] KOKKOS_FUNCTION bool take_all(int wanted) const {
    const int got = take(wanted);
    if (got < wanted) put_back(got);
    return got == wanted;
  }

  // For single keys, whose threads on a GPU would otherwise queue at the counters.

  [[nodiscard]] KOKKOS_FUNCTION bool take_one() const {
    return together(counters, [&](int lanes) { return take(lanes); }) > 0;
  }

  KOKKOS_FUNCTION void spend_one() const {
    together(counters, [&](int lanes) { return spend(lanes), 0; });
  }

  KOKKOS_FUNCTION void refund_one() const {
    together(counters, [&](int lanes) { return refund(lanes), 0; });
  }

  KOKKOS_FUNCTION void put_back(int tickets) const {
    if (tickets > 0) relaxed_add(&own().taken, static_cast<unsigned>(-tickets));
  }

  /// Call release_fence first: whoever sees the table full must also see its keys.
  KOKKOS_FUNCTION void spend(int tickets) const {
    if (tickets > 0) relaxed_add(&own().spent, static_cast<unsigned>(tickets));
  }

  KOKKOS_FUNCTION void refund(int erased) const {
    if (erased > 0) relaxed_add(&own().refunded, static_cast<unsigned>(erased));
  }

  /// The inserts so far, which the caller then sees.
  [[nodiscard]] KOKKOS_FUNCTION unsigned spent() const {
    const unsigned inserts = sum(&Counter::spent);
    acquire_fence();
    return inserts;
  }

  /// The keys that the table has held at least, ever since spent() gave `inserts`.
  [[nodiscard]] KOKKOS_FUNCTION int size_since(unsigned inserts) const {
    acquire_fence();
    return Kokkos::max(static_cast<int>(inserts - sum(&Counter::refunded)), 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return size_since(sum(&Counter::spent)); }

  /// Whether each ticket is either spent or free, as it is between operations.
  [[nodiscard]] KOKKOS_FUNCTION bool balanced() const {
    return static_cast<int>(sum(&Counter::spent) - sum(&Counter::taken)) == capacity;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION unsigned sum(unsigned Counter::* field) const {
    unsigned total = 0;
    for (int i = 0; i < counter_count; ++i) total += relaxed_load(&(counters[i].*field));
    return total;
  }

  /// Takes up to `wanted` tickets, and says how many.
  [[nodiscard]] KOKKOS_FUNCTION int take(int wanted) const {
    int missing = wanted;
    KEYFOLD_DO_NOT_UNROLL
    for (int i = 0; i < counter_count && missing > 0; ++i) {
      Counter& counter = own(i);
      const unsigned refunded = relaxed_load(&counter.refunded);
      const auto left = [&](unsigned taken) { return static_cast<int>(refunded - taken); };
      // Those who wait only look, or their asking could hide a ticket that was put back.
      if (left(relaxed_load(&counter.taken)) <= 0) continue;
      const unsigned taken =
          Kokkos::atomic_fetch_add(&counter.taken, static_cast<unsigned>(missing));
      missing -= Kokkos::clamp(left(taken), 0, missing);
      if (missing > 0) relaxed_add(&counter.taken, static_cast<unsigned>(-missing));
    }
    return wanted - missing;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Counter& own(int step = 0) const {
    return counters[(worker_number() + step) & (counter_count - 1)];
  }
};

}  // namespace Keyfold::detail
