#pragma once

#include <cstddef>

namespace Keyfold::detail::map_tuning {

/// A map's slots for each ten keys of capacity. More would take more memory than
/// Kokkos::UnorderedMap; fewer would lengthen the paths of a full map steeply.
inline constexpr int slots_per_ten_keys = 13;

/// Values up to this size lie beside their keys, so that an insert touches memory once. Larger
/// ones would spread the keys over too many cache lines.
inline constexpr std::size_t largest_adjacent_value = 8;

/// The counters among which a table's size is split. Each more relieves concurrent inserts, and
/// adds a load to reading the size.
inline constexpr int most_counters = 64;

/// A CPU has a counter for each thread, and a GPU one for this many keys: a team that must gather
/// its tickets from several waits for each in turn.
inline constexpr int keys_per_counter = 4096;

/// Bytes between counters: a pair of CPU cache lines, which are fetched together.
inline constexpr std::size_t counter_spacing = 128;

/// A GPU has a count of pins for this many slots, up to a number that stays in its cache.
inline constexpr int slots_per_pin_count = 32;
inline constexpr int most_pin_counts = 1 << 16;

/// Keys in a CPU thread's piece of work: enough to hide the start of the prefetching.
inline constexpr int host_chunk = 2048;

/// Bytes that a CPU thread clears in one call of memset, which then need not read them first.
inline constexpr std::size_t host_clear_bytes = std::size_t{1} << 19;

/// Keys between a prefetch and its use: as many misses as a core keeps in flight.
inline constexpr int prefetch_distance = 32;

/// A coordinate map's slots for each row of capacity. Most of a convolution's look-ups miss, and
/// a miss costs the square of the load.
inline constexpr int slots_per_coordinate = 2;

/// A path this long means that a coordinate map is well over its capacity. Within it, the chance
/// is about 1e-20, and costs only a retry in a table that sets no limit.
inline constexpr int longest_coordinate_path = 256;

/// Cells that a sweep passes in the time that a row takes to reach its own at random.
inline constexpr int cells_swept_per_row = 8;

/// Steps between a long path's looks at whether another has already given up.
inline constexpr int steps_between_looks = 16;

}  // namespace Keyfold::detail::map_tuning
