#pragma once

#include <cstddef>
#include <cstdint>

/// The constants of the team engine.
namespace Keyfold::detail::team {

/// Narrow groups to a lane group. Short rows would leave most of 32 lanes idle.
inline constexpr int narrow_per_group = 4;

/// Teams that share a multiprocessor when they merge, which takes more registers.
inline constexpr int resident_merge_teams = 3;

/// What Kokkos and the driver keep of a team's share of scratch.
inline constexpr int kept_scratch_bytes = 5 * 1024;

/// On a device with little scratch, fewer teams run rather than smaller ones: two in 64 KB.
inline constexpr int least_scratch_bytes = 29 * 1024;

/// Loads that a lane has in flight before it uses the first.
inline constexpr int terms_in_flight = 4;

/// Likewise for a group of 4 lanes that takes a row of B in each step, and has few steps to take.
inline constexpr int short_steps_in_flight = 2;

/// The rows of a supernode that one step takes. Most nodes have three or six unknowns.
inline constexpr int supernode_rows = 3;

/// Teams of bundles are small, so that a slow bundle holds little scratch idle.
inline constexpr int bundles_per_team = 4;

/// Chunks of packed rows for each large team that the device holds: a few waves balance the load.
inline constexpr std::int64_t chunks_per_team = 64;

/// Such teams that share a multiprocessor, which sets a thread's registers.
inline constexpr int resident_counting_bundles = 10;
inline constexpr int resident_filling_bundles = 9;
inline constexpr int resident_replaying_bundles = 10;
inline constexpr int resident_supernode_bundles = 8;

/// A row gets twice the lanes once B's rows have this many entries for each.
inline constexpr double longest_mean_row = 1.25;

/// The entries of a packed row for each of its lanes. A table for 32 lanes has the 256 that a byte
/// can number.
inline constexpr int packed_entries_per_lane = 8;

/// A row suits packing if its rows of B are within this factor of its lanes, on average.
inline constexpr int packed_spread = 3;

/// Rows are packed only if there are so many terms for each team.
inline constexpr int least_packed_team_terms = 8192;

/// Where the rows of B are shorter than this on average, slices replay faster than rows.
inline constexpr int least_replayed_length = 3;

/// The most scratch for the sums of a replayed bundle. More would leave too few running.
inline constexpr std::size_t most_bundle_bytes = 7680;

/// Recording a row takes more scratch, and so its teams are smaller.
inline constexpr int recording_bundles_per_team = 2;
inline constexpr std::size_t most_recording_bytes = 2 * most_bundle_bytes;

/// A row is replayed whole if it takes no longer than a launch, which is so many steps, and the
/// rest of the product, in which each team does so many terms for each of the row's steps.
inline constexpr int free_steps = 64;
inline constexpr std::int64_t terms_per_step = 75;

/// The other way to reproducible sums is so slow that a row may then take this many times as long.
inline constexpr int ordered_patience = 16;

/// The most rows of B that one thread merges: their cursors fill its registers.
inline constexpr int merge_ways = 8;

/// A merging thread holds up its whole lane group, so its row must be short.
inline constexpr int merge_terms = 96;

/// A B of up to this many entries stays in the L2 cache, and can be merged in any order.
inline constexpr int cached_entries = 1 << 21;

/// Entries that a merging thread stages before its group writes them out: a sector of columns.
inline constexpr int merge_round = 8;

/// Entries of A's row from which its terms are estimated.
inline constexpr int sample_size = 16;

/// Past this many terms, a narrow group keeps its neighbours waiting.
inline constexpr int narrow_terms = 256;

/// A bitmap over this many columns costs less than finding a row's span.
inline constexpr int few_columns = 8192;

/// The cost of each way to fill a row, for a term, a tile or an entry. A bitmap's word costs 1.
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

/// A lane group takes rows up to twice its fair share of all terms, within these bounds.
inline constexpr int least_group_terms = 512;
inline constexpr int most_group_terms = 32768;

/// Rows past this many terms start first, so that none is left running alone at the end.
inline constexpr int heavy_terms = 16384;

/// A team takes rows up to twice its fair share of all terms, within these bounds.
inline constexpr int least_team_terms = 1 << 18;
inline constexpr int most_team_terms = 1 << 21;

/// It takes rows up to four times its fair share of A's entries, and at least this many.
inline constexpr int least_team_length = 1 << 13;

/// The terms that a thread replays, all in registers.
inline constexpr int slots_per_thread = 8;

/// A team that replayed more terms of one entry than this would be left running alone.
inline constexpr int long_entry = 8192;

/// Each window of a bitmap walks the row again; past this many, global memory is faster.
inline constexpr int most_windows = 8;

/// Terms to a team where all are visited alike: enough to pay for finding their rows.
inline constexpr std::int64_t visit_share = 8192;

/// Terms that each team takes of a wide row. With few, the running teams are on few rows, whose
/// entries stay in the L2 cache.
inline constexpr std::int64_t wide_share = 2048;

/// Entries of C to a lane group of reproducible sums: a few short rows, which share a search.
inline constexpr int ordered_chunk = 64;

/// A longer row is cut into pieces of this many entries, and at most so many: each reads A's row.
inline constexpr int ordered_piece = 512;
inline constexpr int most_pieces = 64;

/// The tables of one batch of wide rows should stay in the L2 cache.
inline constexpr std::size_t wide_batch_bytes = std::size_t{32} << 20;

/// A wide row's entries that each team sums in scratch.
inline constexpr int wide_scratch_slots = 512;

/// Sorting a wide row in global memory is slow enough to be worth a bitmap of this many words a
/// term.
inline constexpr std::size_t wide_words_per_term = 8;

/// Clearing this many bytes of a wide row's table takes as long as a term.
inline constexpr std::size_t wide_bytes_per_term = 64;

/// A few waves of teams balance the load; more would only cost launch time.
inline constexpr int most_waves = 8;

/// B's columns cluster if it has fewer tiles than this for each entry.
inline constexpr float clustered_tiles_per_entry = 0.5F;

/// Clustered entries come from meshes, where this many terms of a row share each of its tiles.
inline constexpr float mesh_overlap = 8;

/// A row's columns are scattered if it has fewer entries than this for each tile.
inline constexpr int scattered_tile_fill = 3;

/// How full a hashmap may get: when its size is a guess, for a narrow group whose terms all prove
/// distinct, and when the row has been counted. Probing slows sharply beyond.
inline constexpr float guessed_load = 0.6F;
inline constexpr int narrow_load_percent = 70;
inline constexpr int slots_per_two_keys = 3;

/// Of 32 neighbouring rows, those that must suit merging or packing, since the others wait for
/// them.
inline constexpr int least_alike_lanes = 24;

/// Columns that a thread loads at once when it compresses a row of B.
inline constexpr int columns_in_flight = 8;

}  // namespace Keyfold::detail::team
