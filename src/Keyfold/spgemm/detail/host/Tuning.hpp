#pragma once

#include <cstddef>
#include <cstdint>

/// The constants of the host engine.
namespace Keyfold::detail::host {

/// Tasks to a thread: enough that the last one leaves the other threads little to wait for.
inline constexpr std::int64_t tasks_per_thread = 16;

/// The least weight of a task, in terms. A smaller one is not worth waking a thread for.
inline constexpr std::int64_t least_task_weight = 16384;

/// What a row costs beyond its terms and its entries of A, in terms.
inline constexpr std::int64_t row_weight = 8;

/// The entries of A whose terms are counted in one loop.
inline constexpr std::size_t weighed_entries = 256;

/// What it costs a piece to find its columns in a row of B, in terms.
inline constexpr std::uint64_t clipping_cost = 12;

/// A long row is cut into pieces that weigh this many tasks: fewer repeat less searching.
inline constexpr std::int64_t tasks_per_piece = 4;

/// The terms from which the cuts in a long row are chosen.
inline constexpr std::size_t cut_samples = 1024;

/// The most terms that are gathered into buffers, and so the most that are sorted.
inline constexpr std::uint64_t gathered_terms = 2048;

/// Over rows of B that are shorter than this, a loop loses more to its mispredicted end than
/// gathering them costs.
inline constexpr std::uint64_t least_looped_length = 14;

/// A longer row is gathered in stretches of this many entries of A, which mostly fit the buffers.
inline constexpr std::size_t gathered_segments = 96;

/// The entries of A from which the lengths of B's rows are judged.
inline constexpr std::size_t length_samples = 128;

/// One in this many may take a second step. A longer step would read cache lines for nothing.
inline constexpr std::size_t second_step_rarity = 10;

/// A long row is gathered if the length of B's rows changes at one in this many of its entries.
inline constexpr std::size_t change_rarity = 4;

/// Entries of A between the prefetch of a row of B and its use: a miss to memory's worth.
inline constexpr std::size_t prefetch_distance = 32;

/// A B of fewer entries stays in the L2 cache, and is not prefetched.
inline constexpr std::size_t least_prefetched_entries = std::size_t{1} << 16;

/// Sorting beats the dense arrays up to this many vectors of 32-bit keys...
inline constexpr std::uint64_t sorted_vectors = 8;

/// ...unless each entry has this many terms.
inline constexpr std::uint64_t least_dense_terms_per_entry = 3;

/// Dense arrays of this many bytes mostly stay in the L2 cache. Short rows use no longer ones.
inline constexpr std::size_t cached_bytes = std::size_t{2} << 20;

/// Starting a window of columns costs as much as hashing and sorting this many terms.
inline constexpr std::uint64_t window_cost = 32;

/// Scanning this many columns for each term costs less than finding the row's span.
inline constexpr std::uint64_t cheap_span_per_term = 1024;

/// Scanning the flags of this many columns for each term costs less than raising their groups.
inline constexpr std::uint64_t ungrouped_span_per_term = 32;

/// The dense arrays of all threads take at most this fraction of the matrices' memory.
inline constexpr std::size_t dense_fraction = 2;

/// The hashmaps take this fraction of that, until a row proves too long for them.
inline constexpr std::size_t hashmap_fraction = 4;

/// A hashmap of this many slots leaves the L2 cache, and from there on is filled more tightly.
inline constexpr std::size_t roomy_slots = std::size_t{1} << 16;

/// A thread may have this much scratch memory however small the matrices are: its buffers' worth.
inline constexpr std::size_t least_scratch_bytes = std::size_t{128} << 10;

/// Under a limit, B's shapes and its tiles each take at most this fraction of what is left.
inline constexpr std::size_t description_fraction = 4;

/// Listing B's tiles pays if each entry of B is in this many terms...
inline constexpr std::int64_t least_tile_uses = 12;

/// ...and a tile of the pattern has more than this many entries.
inline constexpr std::int64_t least_pattern_tile_fill = 3;

/// Adding a vector costs as much as adding this many terms by a list.
inline constexpr std::int64_t least_value_tile_fill = 3;

/// Rows of B that are shorter than this have too few tiles to repay a loop over them.
inline constexpr std::uint64_t least_tiled_length = 12;

/// The tiles take at most this fraction of the memory of A and B.
inline constexpr std::size_t tile_fraction = 3;

/// Rows of fewer terms are made again faster than they are found to repeat.
inline constexpr std::uint64_t least_repeated_terms = 12;

/// Repeats are sought if, in a sample of this many rows...
inline constexpr std::size_t repeat_samples = 128;

/// ...one term in this many is in a row that may repeat. Fewer would not repay the search.
inline constexpr std::int64_t repeat_rarity = 8;

/// The search for a run skips a row for every so many since the last run, and at most so many: a
/// grid's boundary is searched in full, and an irregular stretch costs little.
inline constexpr std::size_t rows_per_skip = 16;
inline constexpr std::size_t most_skip = 7;

/// The longest period of repeating rows that is sought: that of aggregates or cubic elements.
inline constexpr std::size_t most_period = 3;

/// Repeating rows are summed this many terms at a time, or more, which hides a loop's overhead.
inline constexpr std::uint64_t stride_terms = 256;

/// Short rows are taken as one block, up to this many terms: all stays in the L1 cache.
inline constexpr std::uint64_t block_terms = 1024;

/// If each entry of B is in this many terms, a packed list mostly finds it in the cache.
inline constexpr std::size_t least_cached_uses = 6;

/// Otherwise this much of a row of B is prefetched, unless the rows repeat.
inline constexpr std::size_t prefetched_bytes = 256;

/// Where rows do not repeat, a step of a packed list costs as much as this many plain places.
inline constexpr std::size_t irregular_step_cost = 3;

/// Outside a plan, packing a list is repaid if it serves this many strides.
inline constexpr std::size_t least_packed_strides = 12;

/// The most places that a thread holds outside a plan: 32 KB of them.
inline constexpr std::uint64_t held_places = 16384;

/// A fused product first has room for this fraction of R's entries. Then it makes room for what
/// its rows so far suggest, and this fraction more.
inline constexpr std::size_t first_room_fraction = 4;
inline constexpr std::size_t spare_room_fraction = 4;

/// It takes R·A to have an entry for every so many terms, or more. Finite elements have 25.
inline constexpr std::size_t most_terms_per_entry = 64;

/// It sets aside at most this many times the entries of R, A and P. A larger C is counted first.
inline constexpr std::size_t most_room_multiple = 4;

/// A binary search in a row of B costs as much as looking this many of its entries up in a mask.
inline constexpr std::size_t search_cost = 16;

/// In an unsorted B, rows of more entries than this are put in order for a mask to search them...
inline constexpr std::size_t most_unordered_length = 128;

/// ...if there are this many terms for each of their entries, which repays the sort.
inline constexpr std::int64_t least_ordered_uses = 128;

/// The sums for a mask's entries take at most this fraction of the memory of A and B, and of a
/// limit.
inline constexpr std::size_t mask_sum_fraction = 2;

/// The terms that pass a mask and wait to be formed: they stay in the L1 cache.
inline constexpr std::size_t held_matches = 512;

}  // namespace Keyfold::detail::host
