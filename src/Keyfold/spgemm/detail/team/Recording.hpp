#pragma once

#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A plan's record of a product. Line all products up by their entry of C, and cut the line into
// tasks of about equal length. A team multiplies a task's products in runs along the rows of B,
// and drops each into its slot of the line, in scratch. Its threads then add up neighbouring
// slots. That takes no atomics, and the same time whatever the shape of the rows.

namespace Keyfold::detail::team {

/// The entries of C whose first products lie in one stretch of the line.
template <class Offset>
struct alignas(16) Task {
  std::int64_t first_run;
  /// The products of a last entry that the slots cannot hold. Each is a run, before `first_run`.
  std::int64_t overflow;
  Offset first_entry;
  int entries;
  int products;  ///< in the slots
};

/// Products of one entry of A. The task's product number i takes entry `b_shift + i` of B.
struct alignas(8) Run {
  std::uint32_t a;
  std::uint32_t b_shift;

  template <class Arithmetic>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto product(const Arithmetic& values, int i) const {
    return Arithmetic::multiply(values.a[a], values.b[b_shift + i]);
  }
};

/// For each product of one thread: its position in scratch, and whether it starts a run.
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

  /// The task's entries that end before the thread's slots.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int entries() const {
    return static_cast<int>((bits >> slots_per_thread) % (1U << count_bits));
  }

  /// In a group's first lane, the task's runs that start before the group's products.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int runs() const {
    return static_cast<int>(bits >> (slots_per_thread + count_bits));
  }
};

template <class Offset>
struct Recording {
  int threads = 0;  ///< to a team
  Task<Offset>* tasks = nullptr;
  Guide* guides = nullptr;  ///< for each thread of each task
  Moves* moves = nullptr;   ///< likewise
  Run* runs = nullptr;
  int* long_tasks = nullptr;  ///< how many overflow by more than long_entry, and then which

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots() const { return threads * slots_per_thread; }

  /// Tasks start this far apart. The rest of the slots are for the last entry to end in.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int stretch() const { return slots() - (slots() / 32); }

  /// Where a slot lies in scratch. The gaps put the threads' first slots in different banks.
  KOKKOS_FORCEINLINE_FUNCTION static int position(unsigned slot) {
    return static_cast<int>(slot + (slot / (2 * slots_per_thread)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_guide(std::int64_t task, int thread, Guide part) const {
    Kokkos::atomic_or(&guides[(task * threads) + thread].bits, part.bits);
  }
};

}  // namespace Keyfold::detail::team
