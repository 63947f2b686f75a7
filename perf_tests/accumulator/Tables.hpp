#pragma once

// Each table behind one interface.

#include "Stream.hpp"

#include <Keyfold/accumulator/HashmapAccumulator.hpp>

#include <Kokkos_Core.hpp>
#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS
#include <KokkosKernels_HashmapAccumulator.hpp>
#endif

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace bench {

/// What a table must hold.
template <int Keys, class K = int, class V = double>
struct Shape {
  using Key = K;
  using Value = V;
  static constexpr int keys = Keys;

  /// Kokkos Kernels' table has two links for each entry, and on a CPU also a list of its buckets.
  static constexpr std::size_t peer_bytes =
      (Keys * (sizeof(K) + sizeof(V) + (on_cpu ? 12 : 8))) + 16;
};

template <class S, class Sharing, class HashOp>
struct KeyfoldTable {
  using Accumulator = Keyfold::HashmapAccumulator<typename S::Key, typename S::Value, HashOp,
                                                  Keyfold::Sum, Sharing>;
  static constexpr bool together = std::same_as<Sharing, Keyfold::LanesTogether>;

  /// A table that is not packed spends the peer's bytes on spare slots, if its hash allows.
  static constexpr int spare =
      std::same_as<Sharing, Keyfold::DistinctKeys> ? S::keys / 8 * 5 : S::keys / 2;
  static constexpr int slots =
      together || std::same_as<Sharing, Keyfold::Sequential> ||
              std::same_as<HashOp, Keyfold::Pow2Mask>
          ? S::keys
          : std::min(S::keys + spare, Accumulator::keys_within(S::peer_bytes));
  static constexpr std::size_t bytes = Accumulator::bytes_for(slots);
  static_assert(bytes <= S::peer_bytes);

  Accumulator table;

  KOKKOS_FORCEINLINE_FUNCTION explicit KeyfoldTable(void* block) : table(block, slots) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(const auto& group) const { table.clear(group); }

  KOKKOS_FORCEINLINE_FUNCTION void insert(const auto& group, bool active, typename S::Key key,
                                          typename S::Value value) const {
    if constexpr (together) {
      static_cast<void>(table.insert(group, active, key, value));
    } else {
      if (active) static_cast<void>(table.insert(key, value));
      Keyfold::detail::synchronise(group);
    }
  }

  template <bool Sorted>
  KOKKOS_FORCEINLINE_FUNCTION int extract(const auto& group, typename S::Key* keys,
                                          typename S::Value* values) const {
    return Sorted ? table.extract_sorted(group, keys, values) : table.extract(group, keys, values);
  }
};

#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS

/// Used and cleared as Kokkos Kernels' own SpGEMM does. It cannot sort.
template <class S>
struct KokkosKernelsTable {
  using Key = typename S::Key;
  using Value = typename S::Value;
  using Accumulator = KokkosKernels::Experimental::HashmapAccumulator<
      int, Key, Value, KokkosKernels::Experimental::HashOpType::pow2Modulo>;
  static constexpr std::size_t bytes = S::peer_bytes;

  Value* values;
  Key* keys = reinterpret_cast<Key*>(values + S::keys);
  int* begins = reinterpret_cast<int*>(keys + S::keys);
  int* buckets = begins + (2 * S::keys);
  int* sizes = begins + ((on_cpu ? 3 : 2) * S::keys);  ///< of the entries, and of the used buckets
  Accumulator table{S::keys, S::keys, begins, begins + S::keys, keys, values};

  KOKKOS_FORCEINLINE_FUNCTION explicit KokkosKernelsTable(void* block)
      : values(static_cast<Value*>(block)) {
    if constexpr (on_cpu) {
      for (int i = 0; i < S::keys; ++i) begins[i] = -1;
      sizes[1] = 0;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(const auto& group) const {
    using Keyfold::detail::for_each;
    Keyfold::detail::synchronise(group);
    for_each(group, on_cpu ? sizes[1] : S::keys,
             [&](int i) { begins[on_cpu ? buckets[i] : i] = -1; });
    Keyfold::detail::for_each_then_barrier(group, 2, [&](int i) { sizes[i] = 0; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void insert(const auto& group, bool active, Key key, Value value) {
    if constexpr (on_cpu) {
      table.sequential_insert_into_hash_mergeAdd_TrackHashes(key, value, sizes, sizes + 1, buckets);
    } else {
      if (active) table.vector_atomic_insert_into_hash_mergeAdd(key, value, sizes);
      Keyfold::detail::synchronise(group);
    }
  }

  template <bool Sorted>
  KOKKOS_FORCEINLINE_FUNCTION int extract(const auto& group, Key* key_out, Value* value_out) const {
    const int size = sizes[0];
    Keyfold::detail::for_each_then_barrier(group, size, [&](int i) {
      key_out[i] = keys[i];
      value_out[i] = values[i];
    });
    return size;
  }
};

#endif

}  // namespace bench
