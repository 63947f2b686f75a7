#pragma once

#include <cstddef>
#include <cstdint>

/// The constants of the team engine.
namespace Keyfold::detail::team {

/// Lane groups to a team. Eight groups of 32 leave each enough scratch for a row of its own.
inline constexpr int groups_per_team = 8;

/// Narrow groups to a lane group. Short rows would leave most of 32 lanes idle.
inline constexpr int narrow_per_group = 4;

/// Teams that share a multiprocessor, which caps a thread at 64 registers.
inline constexpr int resident_teams = 4;

/// A merge needs more registers.
inline constexpr int resident_merge_teams = 3;

/// What Kokkos and the driver keep of a team's share of scratch.
inline constexpr int kept_scratch_bytes = 5 * 1024;

/// On a device with little scratch, fewer teams run rather than smaller ones: two in 64 KB.
inline constexpr int least_scratch_bytes = 29 * 1024;

/// Loads that a lane has in flight before it uses the first.
inline constexpr int products_in_flight = 4;

/// The most rows of B that one thread merges: their cursors fill its registers.
inline constexpr int merge_ways = 8;

/// A merging thread holds up its whole lane group, so its row must be short.
inline constexpr int merge_products = 96;

/// A B of up to this many entries stays in the L2 cache, and can be merged in any order.
inline constexpr int cached_entries = 1 << 21;

/// Entries that a merging thread stages before its group writes them out: a sector of columns.
inline constexpr int merge_round = 8;

/// Entries of A's row from which its products are estimated.
inline constexpr int sample_size = 16;

/// Past this many products, a narrow group keeps its neighbours waiting.
inline constexpr int narrow_products = 256;

/// What a narrow group sorts in its registers.
inline constexpr int narrow_keys = 128;

/// A bitmap over this many columns costs less than finding a row's span.
inline constexpr int few_columns = 8192;

/// The cost of each way to fill a row, for a product, a tile or an entry. A bitmap's word costs 1.
inline constexpr int bitmap_cost = 3;
inline constexpr int hashmap_cost = 4;
inline constexpr int tile_cost = 10;
inline constexpr int sort_cost = 5;
inline constexpr int sums_cost = 3;
inline constexpr int sums_entry_cost = 8;

/// Slots to a key where there is room: clearing one costs less than a second probe.
inline constexpr int roomy_slots = 4;

/// When counting, a bitmap beats a hashmap up to this many words for each step of the walk.
inline constexpr int words_per_step = 3;

/// Compressing B pays from rows of this length on, if each is used so many times.
inline constexpr int least_compressed_length = 16;
inline constexpr int least_compressed_uses = 4;

/// A table in which a key needs more probes than this is too small.
inline constexpr int most_probes = 32;

/// A lane group takes rows up to twice its fair share of all products, within these bounds.
inline constexpr int least_group_products = 512;
inline constexpr int most_group_products = 8192;

/// Rows past this many products start first, so that none is left running alone at the end.
inline constexpr int heavy_products = 16384;

/// Likewise for a team.
inline constexpr int least_team_products = 1 << 18;
inline constexpr int most_team_products = 1 << 21;

/// Likewise for the entries of A.
inline constexpr int least_team_length = 1 << 13;

/// The products that a thread replays, all in registers.
inline constexpr int slots_per_thread = 8;

/// A team that replayed more products of one entry than this would be left running alone.
inline constexpr int long_entry = 8192;

/// Each window of a bitmap walks the row again; past this many, global memory is faster.
inline constexpr int most_windows = 8;

/// Products to a team where all are visited alike: enough to pay for finding their rows.
inline constexpr std::int64_t visit_share = 8192;

/// Products that each team takes of a wide row. With few, the running teams are on few rows, whose
/// entries stay in the L2 cache.
inline constexpr std::int64_t wide_share = 2048;

/// Entries of C to a lane group of reproducible sums: a few short rows, which share a search.
inline constexpr int ordered_chunk = 64;

/// Such a row is cut into pieces of this many entries, and at most so many: each reads A's row.
inline constexpr int ordered_piece = 512;
inline constexpr int most_pieces = 64;

/// The tables of one batch of wide rows should stay in the L2 cache.
inline constexpr std::size_t wide_batch_bytes = std::size_t{32} << 20;

}  // namespace Keyfold::detail::team
