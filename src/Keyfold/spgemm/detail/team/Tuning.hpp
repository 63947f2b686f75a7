#pragma once

#include <cstdint>

/// The constants of the team engine.
namespace Keyfold::detail::team {

/// Lane groups to a team. Eight groups of 32 leave each enough scratch for a row of its own.
inline constexpr int groups_per_team = 8;

/// Narrow groups to a lane group. Short rows would leave most of 32 lanes idle.
inline constexpr int narrow_per_group = 4;

/// Teams that share a multiprocessor, which caps a thread at 64 registers.
inline constexpr int resident_teams = 4;

/// More scratch than this would cost a resident team.
inline constexpr int most_scratch_bytes = 52 * 1024;

/// Loads that a lane has in flight before it uses the first.
inline constexpr int products_in_flight = 4;

/// The most rows of B that one thread merges: their cursors fill its registers.
inline constexpr int merge_ways = 8;

/// A merging thread holds up its whole lane group, so its row must be short.
inline constexpr int merge_products = 96;

/// Entries that a merging thread stages before its group writes them out: a sector of columns.
inline constexpr int merge_round = 8;

/// Entries of A's row from which its products are estimated.
inline constexpr int sample_size = 16;

/// Past this many products, a narrow group keeps its neighbours waiting.
inline constexpr int narrow_products = 256;

/// What a narrow group sorts in its registers.
inline constexpr int narrow_tiles = 64;

/// A lane group takes rows up to its fair share of all products, within these bounds.
inline constexpr int least_group_products = 512;
inline constexpr int most_group_products = 8192;

/// Rows past this many products start first, so that none is left running alone at the end.
inline constexpr int heavy_products = 16384;

/// Past either of these, one team would take longer than the rest of the product.
inline constexpr int team_products = 1 << 19;
inline constexpr int team_row_length = 1 << 13;

/// The longest row whose places a plan can record in 16 bits, with room for one task beside it.
inline constexpr int team_nnz = 65536 - 8192;

/// The sums that a replaying team holds.
inline constexpr int replay_bytes = 32 * 1024;

/// Each window of a bitmap walks the row again; past this many, global memory is faster.
inline constexpr int most_windows = 8;

/// Products that each team takes of a wide row.
inline constexpr std::int64_t wide_share = 8192;

/// The tables of one batch of wide rows should stay in the L2 cache.
inline constexpr std::int64_t wide_batch_bytes = 32 << 20;

}  // namespace Keyfold::detail::team
