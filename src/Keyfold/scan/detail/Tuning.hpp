#pragma once

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::scan_tuning {

/// A chunk of a device-wide scan has at least this many items: fewer cost less than a launch.
inline constexpr std::int64_t least_chunk = 8192;

/// Each chunk may look at the summaries of all the others, so their number is bounded.
inline constexpr int most_chunks = 8192;

/// On a GPU a chunk is a multiple of this many items, which keeps its lanes' loads aligned and is
/// worth its look at the summaries.
inline constexpr std::int64_t lane_chunk_unit = 256;

/// The least chunk and the room for summaries within a team. The summaries take shared memory from
/// the user's kernel.
inline constexpr std::int64_t least_team_chunk = 8;
inline constexpr std::size_t team_summary_bytes = 4096;

}  // namespace Keyfold::detail::scan_tuning
