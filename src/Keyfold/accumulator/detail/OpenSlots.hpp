#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/Level.hpp>
#include <Keyfold/accumulator/detail/Path.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/cpu/Bucket.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace Keyfold::detail {

/// An array of keys under open addressing. A slot goes from empty to its key in one step and
/// stays so. All who seek a key visit the same slots in the same order, and so agree on its slot:
/// those of its Path for a while, and then every slot in turn.
template <class Key, class HashOp, class Sharing>
struct OpenSlots {
  static constexpr Key empty = no_key<Key>;
  static constexpr int max_capacity = 1 << 30;

  /// On a CPU, one thread tries the whole bucket of each slot on its path.
  static constexpr bool has_buckets =
      std::same_as<Sharing, Sequential> && sizeof(Key) == 4 && cpu::bucket_size > 1;

  /// A key tries at least this many slots of its path.
  static constexpr int least_probes = 32;

  /// On CUDA, a key makes this many probes after its first before it enters a loop.
  static constexpr int unrolled_probes = 5;

  Key* keys = nullptr;
  int* used = nullptr;
  int capacity = 0;

  template <class G>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const G& group) const {
    for_each(group, 1, [size = used](int) { *size = 0; });
    fill(group, keys, capacity, Key{empty});
  }

  /// Finds or stores `key` among the first `probes` slots of its path. With `Anywhere`, it then
  /// tries all the others.
  template <bool Anywhere>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(Key key, int probes) const {
    if (key == empty || capacity == 0) [[unlikely]] {
      return {key == empty ? InsertStatus::reserved_key : InsertStatus::full, no_slot};
    }
    const InsertResult result = claim(key, probes);
    if (Anywhere && result.slot == no_slot) [[unlikely]] {
      return claim_among(key, 0, capacity);
    }
    return result;
  }

  template <bool Anywhere = true>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(Key key) const {
    return insert<Anywhere>(key, probes_before_sweep());
  }

  /// The slot of `key` among the first `probes` of its path, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key, int probes) const {
    return search(key, probes, [] { return no_slot; });
  }

  /// The slot of `key` anywhere in the table, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key) const {
    return search(key, probes_before_sweep(), [&] {
      KEYFOLD_DO_NOT_UNROLL
      for (int slot = 0; slot < capacity && key != empty; ++slot) {
        if (read(slot) == key) return slot;
      }
      return no_slot;
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Key read(int slot) const { return load(keys + slot); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return load(used); }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T load(const T* word) {
    if constexpr (std::same_as<Sharing, Sequential>) {
      return *word;
    } else {
      return relaxed_load(word);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InsertResult claim(Key key, int probes) const {
    if constexpr (has_buckets) {
      KOKKOS_IF_ON_HOST((return claim_by_buckets(key, probes);))
    }
    Path<Key, HashOp> path(key, capacity);
    Key seen = visit(path.slot(), key);
    const auto probe = [&] {
      if (--probes == 0) return false;
      path.advance();
      seen = visit(path.slot(), key);
      return true;
    };
#ifdef KEYFOLD_COMPILING_CUDA
    // Lanes that leave a loop of atomics at different times run on apart, and each part then pays
    // for all that follows. So the probes that most keys need are not in a loop.
    KEYFOLD_UNROLL
    for (int i = 0; i < unrolled_probes; ++i) {
      if (ends_search(seen, key) || probes == 1) break;
      probe();
    }
    seen = opaque(seen);
#endif
    // New and known keys take one path, as a branch between them would diverge or be mispredicted.
    KEYFOLD_DO_NOT_UNROLL
    while (!ends_search(seen, key)) {
      if (!probe()) return {InsertStatus::full, no_slot};
    }
    return settle(path.slot(), key, seen);
  }

  /// Only the last few keys of a table get this far, and a full one is swept hardly any later.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int probes_before_sweep() const {
    return least_probes + (capacity >> 3);
  }

  /// The slots that are tried for each step of a path.
  KOKKOS_FORCEINLINE_FUNCTION static int width() {
    KOKKOS_IF_ON_HOST((return has_buckets ? cpu::bucket_size : 1;))
    KOKKOS_IF_ON_DEVICE((return 1;))
  }

  /// As find. If all of the `probes` slots hold other keys, it returns `beyond()`.
  template <class Beyond>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int search(Key key, int probes,
                                                       const Beyond& beyond) const {
    if (capacity == 0) return no_slot;
#ifdef KEYFOLD_COMPILING_CUDA
    // A key never moves, so plain loads can find it, and lanes stay together after a loop of those.
    Path<Key, HashOp> first(key, capacity);
    KEYFOLD_DO_NOT_UNROLL
    for (int left = probes; key != empty; first.advance()) {
      const Key found = keys[first.slot()];
      if (found == key) [[likely]]
        return first.slot();
      if (found == empty || left == 1) break;
      --left;
    }
    if (read(first.slot()) == empty) return no_slot;
#endif
    KEYFOLD_DO_NOT_UNROLL
    for (Path<Key, HashOp> path(key, capacity); probes > 0; probes -= width(), path.advance()) {
      int slot = path.slot() & -width();
      do {
        const Key seen = read(slot);
        if (seen == empty) return no_slot;
        if (seen == key) return slot;
        ++slot;
      } while ((slot & (width() - 1)) != 0 && slot < capacity);
    }
    return beyond();
  }

  [[nodiscard]] KEYFOLD_ALWAYS_INLINE InsertResult claim_by_buckets(Key key, int probes) const {
    constexpr int size = cpu::bucket_size;
    for (Path<Key, HashOp> path(key, capacity);; path.advance()) {
      const int first = path.slot() & -size;
      if (first < (capacity & -size)) [[likely]] {
        int is_new = 0;
        const unsigned place =
            cpu::claim_in_bucket(reinterpret_cast<int*>(keys + first), key, empty, is_new);
        if (place < size) [[likely]] {
          *used += is_new;
          const int slot = first + static_cast<int>(place);
          if (slot < 0) __builtin_unreachable();  // which spares the caller a test
          return {is_new != 0 ? InsertStatus::inserted : InsertStatus::merged, slot};
        }
      } else if (const auto result = claim_among(key, first, capacity); result.slot != no_slot) {
        return result;
      }
      probes -= size;
      if (probes <= 0) return {InsertStatus::full, no_slot};
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InsertResult claim_among(Key key, int first,
                                                                     int end) const {
    KEYFOLD_DO_NOT_UNROLL
    for (int slot = first; slot < end; ++slot) {
      if (const Key seen = visit(slot, key); ends_search(seen, key)) return settle(slot, key, seen);
    }
    return {InsertStatus::full, no_slot};
  }

  /// What `slot` held. If it was empty and the table is shared, it now holds `key`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Key visit(int slot, Key key) const {
    if constexpr (std::same_as<Sharing, Sequential>) {
      return read(slot);
    } else {
      // On a GPU, looking first pays only where many lanes may seek one key.
      Key seen = empty;
      KOKKOS_IF_ON_HOST((seen = read(slot);))
      KOKKOS_IF_ON_DEVICE((seen = std::same_as<Sharing, Concurrent> ? read(slot) : seen;))
      return seen == empty ? compare_and_swap(keys + slot, Key{empty}, key) : seen;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool ends_search(Key seen, Key key) {
    KOKKOS_IF_ON_HOST(
        (return Kokkos::min<std::make_unsigned_t<Key>>(seen ^ key, seen ^ empty) == 0;))
    KOKKOS_IF_ON_DEVICE((return seen == key || seen == empty;))
  }

  /// Finishes an insert whose visit to `slot` ended the search.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InsertResult settle(int slot, Key key, Key seen) const {
    if constexpr (std::same_as<Sharing, Sequential>) {
      keys[slot] = key;
      *used += seen == empty ? 1 : 0;
    } else if (seen == empty) {
      relaxed_add(used, 1);
    }
    return {seen == empty ? InsertStatus::inserted : InsertStatus::merged, slot};
  }
};

}  // namespace Keyfold::detail
