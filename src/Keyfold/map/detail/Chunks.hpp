#pragma once

#include <Keyfold/backend/Arguments.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/cpu/Instructions.hpp>
#include <Keyfold/map/detail/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

// How bulk operations visit their keys. A kernel has
//   hash(i)              the hash of item i
//   address(hash)        the first memory that the item will need
//   operator()(i, hash)  the work.
// It may have
//   next_address(hash)   the memory that this first memory leads to.
// A counting kernel also has
//   open(items)                  once a chunk; its answer is operator()'s third argument
//   close(items, answer, count)  once a chunk, with the number of calls that returned true.

namespace Keyfold::detail {

template <class Kernel>
concept CountingKernel = requires(const Kernel kernel) { kernel.open(1); };

template <class Exec>
using Items = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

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
    constexpr int chunk = map_tuning::team_size;
    const std::int64_t first = std::int64_t{team.league_rank()} * chunk;
    const auto items = static_cast<int>(Kokkos::min(count - first, std::int64_t{chunk}));
    int answer = 0;
    Kokkos::single(Kokkos::PerTeam(team), [&](int& own) { own = kernel.open(items); }, answer);
    int counted = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, items),
        [&](int i, int& sum) { sum += kernel(first + i, kernel.hash(first + i), answer != 0); },
        counted);
    Kokkos::single(Kokkos::PerTeam(team), [&] { kernel.close(items, answer != 0, counted); });
  }
};

template <class Exec, class Kernel>
void for_each_key(const char* label, const Exec& exec, std::size_t keys, const Kernel& kernel) {
  const auto count = static_cast<std::int64_t>(keys);
  if (count == 0) return;
  if constexpr (is_cpu<Exec>) {
    Kokkos::parallel_for(label, Items<Exec>(exec, 0, divide_up(count, map_tuning::host_chunk)),
                         PrefetchedChunks<Kernel>{kernel, count});
  } else if constexpr (CountingKernel<Kernel>) {
    const Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<map_tuning::team_size>> teams(
        exec, static_cast<int>(divide_up(count, map_tuning::team_size)), map_tuning::team_size);
    Kokkos::parallel_for(label, teams, TeamChunks<Kernel>{kernel, count});
  } else {
    Kokkos::parallel_for(label, Items<Exec>(exec, 0, count), SingleItems<Kernel>{kernel});
  }
}

}  // namespace Keyfold::detail
