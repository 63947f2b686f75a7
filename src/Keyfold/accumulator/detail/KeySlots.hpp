#pragma once

#include <Keyfold/accumulator/Insert.hpp>
#include <Keyfold/accumulator/detail/Probing.hpp>
#include <Keyfold/backend/Atomics.hpp>
#include <Keyfold/backend/cpu/Bucket.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>

namespace Keyfold::detail {

/// An array of keys under open addressing. A slot goes from empty to its key in one step and
/// stays so. All who seek a key visit the same slots in the same order, and so agree on its slot.
template <class Key, class HashOp, class Sharing>
struct KeySlots {
  static constexpr Key empty = std::numeric_limits<Key>::max();

  /// On a CPU, one thread's paths start with a whole bucket.
  static constexpr bool has_buckets =
      std::same_as<Sharing, Sequential> && sizeof(Key) == 4 && cpu::bucket_size > 1;

  static constexpr bool has_stride = !has_buckets && requires(Key key) { HashOp::stride(key, 1); };

  Key* keys = nullptr;
  int* used = nullptr;
  int capacity = 0;

  /// Finds or takes a slot for `key` among the first `probes` of its path, which is one or more.
  /// The key is not `empty`. Unless `Bounded`, the caller knows that there is room.
  template <bool Bounded = true>
  KOKKOS_FORCEINLINE_FUNCTION InsertResult claim(Key key, int probes) const {
    int slot = home(key);
    if constexpr (has_buckets) {
      KOKKOS_IF_ON_HOST((if (InsertResult result; claim_by_buckets<Bounded>(
                                 key, slot, probes, result)) [[likely]] { return result; }))
    }
    Key seen = visit(slot, key);
    // New and known keys take one path, as a branch between them would diverge or be mispredicted.
    KEYFOLD_DO_NOT_UNROLL
    while (!ends_search(seen, key)) {
      if (Bounded && --probes == 0) {
        return {InsertStatus::full, no_slot};
      }
      slot = next(slot, key);
      seen = visit(slot, key);
    }
    if constexpr (std::same_as<Sharing, Sequential>) {
      keys[slot] = key;
      *used += seen == empty ? 1 : 0;
    } else if (seen == empty) {
      relaxed_add(used, 1);
    }
    return {seen == empty ? InsertStatus::inserted : InsertStatus::merged, slot};
  }

  /// As claim, for any key and any number of probes.
  KOKKOS_FORCEINLINE_FUNCTION InsertResult insert(Key key, int probes) const {
    if (key == empty || probes == 0) [[unlikely]] {
      return {key == empty ? InsertStatus::reserved_key : InsertStatus::full, no_slot};
    }
    return claim(key, probes);
  }

  /// The slot of `key` among the first `probes` of its path, or no_slot.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int find(Key key, int probes) const {
    int slot = probes > 0 ? home(key) : 0;
    KEYFOLD_DO_NOT_UNROLL
    for (; probes > 0; --probes, slot = next(slot, key)) {
      const Key seen = read(slot);
      if (seen == empty) {
        break;
      }
      if (seen == key) {
        return slot;
      }
    }
    return no_slot;
  }

  /// The slot of a key that is known to be there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_of(Key key) const {
    int slot = home(key);
    KEYFOLD_DO_NOT_UNROLL
    while (keys[slot] != key) {
      slot = next(slot, key);
    }
    return slot;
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

  /// Goes on from `slot` while there are whole buckets, and says whether one of them had room.
  template <bool Bounded>
  KEYFOLD_ALWAYS_INLINE bool claim_by_buckets(Key key, int& slot, int& probes,
                                              InsertResult& result) const {
    constexpr int size = cpu::bucket_size;
    while (slot < (!Bounded || probes > size ? capacity & -size : 0)) {
      int is_new = 0;
      const unsigned place =
          cpu::claim_in_bucket(reinterpret_cast<int*>(keys + slot), key, empty, is_new);
      if (place < size) [[likely]] {
        *used += is_new;
        result = {is_new != 0 ? InsertStatus::inserted : InsertStatus::merged,
                  slot + static_cast<int>(place)};
        if (result.slot < 0) __builtin_unreachable();  // which spares the caller a test
        return true;
      }
      slot = next_slot(slot + size - 1, capacity);
      probes -= size;
    }
    return false;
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

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int home(Key key) const {
    const auto slot = static_cast<int>(HashOp{}(key, capacity));
    KOKKOS_IF_ON_HOST((return has_buckets ? slot & -cpu::bucket_size : slot;))
    KOKKOS_IF_ON_DEVICE((return slot;))
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next(int slot, [[maybe_unused]] Key key) const {
    if constexpr (has_stride) {
      const unsigned further = slot + HashOp::stride(key, capacity);
      return static_cast<int>(Kokkos::min(further, further - capacity));
    } else {
      return next_slot(slot, capacity);
    }
  }
};

}  // namespace Keyfold::detail
