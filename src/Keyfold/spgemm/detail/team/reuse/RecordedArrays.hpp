#pragma once

#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A plan's record of a term. Line all terms up by their entry of C, and cut the line into
// slices of about equal length. A team multiplies a slice's terms in runs along the rows of B,
// and drops each into its slot of the line, in scratch. Its threads then add up neighbouring
// slots. That takes no atomics, and the same time whatever the shape of the rows.

namespace Keyfold::detail::team {

/// The entries of C whose first products lie in one stretch of the line.
template <class Offset>
struct alignas(16) Slice {
  std::int64_t first_run;
  /// The terms of a last entry that the slots cannot hold. Each is a run, before `first_run`.
  std::int64_t overflow;
  Offset first_entry;
  int entries;
  int terms;  ///< in the slots
};

/// Terms of one entry of A. The slice's term number i takes entry `b_shift + i` of B.
struct alignas(8) Run {
  std::uint32_t a;
  std::uint32_t b_shift;

  template <class Arithmetic>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto term(const Arithmetic& values, int i) const {
    return Arithmetic::multiply(values.a[a], values.b[b_shift + i]);
  }
};

/// For each term of one thread: its position in scratch, and whether it starts a run.
struct alignas(2 * slots_per_thread) Moves {
  static constexpr std::uint16_t starts_run = 1U << 15U;

  std::uint16_t items[slots_per_thread];
};

/// What a thread needs to know to add up its slots, and its lane group to find its runs.
struct Guide {
  static constexpr int count_bits = 12;

  std::uint32_t bits;

  KOKKOS_FORCEINLINE_FUNCTION static Guide of(std::uint32_t ends, std::uint32_t entries,
                                              std::uint32_t runs) {
    return {ends | (((runs << count_bits) | entries) << slots_per_thread)};
  }

  /// A bit for each of the thread's slots that ends an entry.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ends() const {
    return bits % (1U << slots_per_thread);
  }

  /// The slice's entries that end before the thread's slots.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int entries() const {
    return static_cast<int>((bits >> slots_per_thread) % (1U << count_bits));
  }

  /// In a group's first lane, the slice's runs that start before the group's terms.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int runs() const {
    return static_cast<int>(bits >> (slots_per_thread + count_bits));
  }
};

template <class Offset>
struct RecordedArrays {
  static constexpr int slots = threads_per_team * slots_per_thread;
  /// Slices start this far apart. The rest of the slots are for the last entry to end in.
  static constexpr int stretch = slots - (slots / 32);

  Slice<Offset>* slices = nullptr;
  Guide* guides = nullptr;  ///< for each thread of each slice
  Moves* moves = nullptr;   ///< likewise
  Run* runs = nullptr;
  int* long_slices = nullptr;  ///< how many overflow by more than long_entry, and then which

  /// Where a slot lies in scratch. The gaps put the threads' first slots in different banks.
  KOKKOS_FORCEINLINE_FUNCTION static int position(unsigned slot) {
    return static_cast<int>(slot + (slot / (2 * slots_per_thread)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_guide(std::int64_t slice, int thread, Guide part) const {
    Kokkos::atomic_or(&guides[(slice * threads_per_team) + thread].bits, part.bits);
  }
};

}  // namespace Keyfold::detail::team
