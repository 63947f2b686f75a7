#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/map/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// How bulk operations visit their keys.

namespace Keyfold::detail {

/// The work of a bulk operation, which it does for item i in `operator()(i, hash)`. `address` is
/// the first memory that the item will need. It may also have `next_address(hash)`, the memory that
/// the first leads to.
template <class Kernel>
concept KeyedKernel = requires(const Kernel kernel, std::int64_t i, std::uint64_t hashed) {
  { kernel.hash(i) } -> std::same_as<std::uint64_t>;
  { kernel.address(hashed) } -> std::same_as<const void*>;
};

/// One that is opened and closed once for each chunk of items. The answer of `open` is the third
/// argument of `operator()`, and `close` learns how many of those calls returned true.
template <class Kernel>
concept CountingKernel =
    KeyedKernel<Kernel> && requires(const Kernel kernel, int items, int count) {
      kernel.close(items, kernel.open(items), count);
    };

/// A CPU thread takes a chunk, and fetches each item's memory well before it is needed.
template <class Kernel>
struct PrefetchedChunks {
  Kernel shared;
  std::int64_t count;

  KEYFOLD_INLINE_CALLEES void operator()(std::int64_t chunk) const {
    const Kernel kernel = shared;  // a copy that stores and atomics cannot alias
    const std::int64_t first = chunk * map_tuning::host_chunk;
    const auto items =
        static_cast<int>(Kokkos::min(count - first, std::int64_t{map_tuning::host_chunk}));
    if constexpr (CountingKernel<Kernel>) {
      const bool answer = kernel.open(items);
      int counted = 0;
      visit(kernel, first, items,
            [&](std::int64_t i, std::uint64_t hash) { counted += kernel(i, hash, answer); });
      kernel.close(items, answer, counted);
    } else {
      visit(kernel, first, items, kernel);
    }
  }

 private:
  template <class Body>
  static void visit(const Kernel& kernel, std::int64_t first, unsigned items, const Body& body) {
    constexpr unsigned ahead = map_tuning::prefetch_distance;
    std::uint64_t hashes[ahead] = {};
    const auto fetch = [&](unsigned i) {
      hashes[i % ahead] = kernel.hash(first + i);
      cpu::prefetch(kernel.address(hashes[i % ahead]));
    };
    for (unsigned i = 0; i < Kokkos::min(ahead, items); ++i) fetch(i);
    for (unsigned i = 0; i < items; ++i) {
      const std::uint64_t hash = hashes[i % ahead];
      if (i + ahead < items) fetch(i + ahead);
      if constexpr (requires { kernel.next_address(hash); }) {
        cpu::prefetch(kernel.next_address(hashes[(i + (ahead / 2)) % ahead]));
      }
      body(first + i, hash);
    }
  }
};

/// A GPU thread takes an item.
template <class Kernel>
struct SingleItems {
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { kernel(i, kernel.hash(i)); }
};

/// A GPU team takes a chunk.
template <class Kernel>
struct TeamChunks {
  Kernel kernel;
  std::int64_t count;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = std::int64_t{team.index()} * team.size();
    const auto items = static_cast<int>(Kokkos::min<std::int64_t>(count - first, team.size()));
    const bool answer = team.any(team.rank() == 0 && kernel.open(items));
    const std::int64_t i = first + team.rank();
    const int counted = team.sum(i < count && kernel(i, kernel.hash(i), answer) ? 1 : 0);
    if (team.rank() == 0) kernel.close(items, answer, counted);
  }
};

template <class Exec, KeyedKernel Kernel>
void for_each_key(const char* label, const Exec& exec, std::size_t keys, const Kernel& kernel) {
  const auto count = static_cast<std::int64_t>(keys);
  if (count == 0) return;
  if constexpr (is_cpu<Exec>) {
    Kokkos::parallel_for(label, range(exec, divide_up(count, map_tuning::host_chunk)),
                         PrefetchedChunks<Kernel>{kernel, count});
  } else if constexpr (CountingKernel<Kernel>) {
    // One resident team leaves registers for whatever the user's functors take.
    launch_teams<1>(label, exec, divide_up(count, threads_per_team),
                    TeamChunks<Kernel>{kernel, count});
  } else {
    Kokkos::parallel_for(label, range(exec, count), SingleItems<Kernel>{kernel});
  }
}

}  // namespace Keyfold::detail
