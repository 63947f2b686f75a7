#pragma once

// Each table behind one interface. On a GPU a group of lanes shares it; on a CPU one thread has it.

#include "Stream.hpp"

#include <Keyfold/accumulator/HashmapAccumulator.hpp>

#include <Kokkos_Core.hpp>
#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS
#include <KokkosKernels_HashmapAccumulator.hpp>
#endif

#include <cstddef>
#include <type_traits>

namespace bench {

using Team = Kokkos::TeamPolicy<>::member_type;

template <class HashOp,
          class Sharing = std::conditional_t<on_cpu, Keyfold::Sequential, Keyfold::DistinctKeys>>
struct KeyfoldTable {
  using Accumulator = Keyfold::HashmapAccumulator<int, double, HashOp, Keyfold::Sum, Sharing>;
  static constexpr std::size_t bytes = Accumulator::shmem_size(capacity);

  Accumulator table;

  KOKKOS_FUNCTION explicit KeyfoldTable(const Team& team)
      : table(team.thread_scratch(0), capacity) {}

  KOKKOS_FUNCTION void clear(const Team& team) const { table.clear(Keyfold::VectorLanes(team)); }

  KOKKOS_FORCEINLINE_FUNCTION void insert(int key, double value) const {
    static_cast<void>(table.insert(key, value));
  }

  [[nodiscard]] KOKKOS_FUNCTION double weight(int slot) const {
    return table.occupied(slot) ? table.key(slot) * table.value(slot) : 0;
  }
};

#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS

/// Used and cleared as Kokkos Kernels' own SpGEMM does.
struct KokkosKernelsTable {
  using Accumulator = KokkosKernels::Experimental::HashmapAccumulator<
      int, int, double, KokkosKernels::Experimental::HashOpType::pow2Modulo>;
  static constexpr int arrays = on_cpu ? 4 : 3;
  static constexpr std::size_t bytes =
      (capacity * (sizeof(double) + (arrays * sizeof(int)))) + (4 * sizeof(int));

  double* values;
  int* begins = reinterpret_cast<int*>(values + capacity);
  int* sizes = begins + (arrays * capacity);  ///< of the entries, and of the used buckets
  int* buckets = begins + (3 * capacity);
  Accumulator table{capacity, capacity, begins, begins + capacity, begins + (2 * capacity), values};

  KOKKOS_FUNCTION explicit KokkosKernelsTable(const Team& team)
      : values(static_cast<double*>(team.thread_scratch(0).get_shmem_aligned(bytes - 8, 8))) {
    if constexpr (on_cpu) {
      for (int i = 0; i < capacity; ++i) begins[i] = -1;
      sizes[1] = 0;
    }
  }

  KOKKOS_FUNCTION void clear(const Team& team) const {
    const Keyfold::VectorLanes lanes(team);
    lanes.barrier();
    lanes.for_each(on_cpu ? sizes[1] : capacity,
                   [&](int i) { begins[on_cpu ? buckets[i] : i] = -1; });
    lanes.for_each(2, [&](int i) { sizes[i] = 0; });
    lanes.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void insert(int key, double value) {
    if constexpr (on_cpu) {
      table.sequential_insert_into_hash_mergeAdd_TrackHashes(key, value, sizes, sizes + 1, buckets);
    } else {
      table.vector_atomic_insert_into_hash_mergeAdd(key, value, sizes);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION double weight(int slot) const {
    return slot < sizes[0] ? table.keys[slot] * values[slot] : 0;
  }
};

#endif

}  // namespace bench
