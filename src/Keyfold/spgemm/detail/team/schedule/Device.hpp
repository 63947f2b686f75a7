#pragma once

#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

namespace Keyfold::detail::team {

/// What the engine needs to know of the device.
struct Device {
  int teams;          ///< that run at once
  int scratch_bytes;  ///< to a team

  explicit Device(const GpuLimits& limits)
      : teams(std::max(1, limits.threads / (2 * threads_per_team))) {
    constexpr int unit = groups_per_team * narrow_per_group * Arena<>::alignment;
    const int share = (limits.shared_scratch / resident_teams) - kept_scratch_bytes;
    const int bytes =
        std::min(limits.team_scratch - own_team_bytes, std::max(share, least_scratch_bytes));
    scratch_bytes = bytes / unit * unit;
  }

  /// Teams for a loop over `items`, of which a team takes `per_team` at a time.
  [[nodiscard]] int league_for(std::int64_t items, int per_team = threads_per_team,
                               std::int64_t waves = most_waves) const {
    return static_cast<int>(std::min(divide_up(items, per_team), waves * teams));
  }
};

/// Calls `body(active, row)` on every thread of a team, for a team's worth of rows from `first`,
/// and again every `stride` rows. Lanes past `end` make the call too, without `active`.
template <class Index, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Team& team, std::int64_t first,
                                              std::int64_t end, std::int64_t stride,
                                              const Body& body) {
  KEYFOLD_DO_NOT_UNROLL
  for (; first < end; first += stride) {
    body(first + team.rank() < end, static_cast<Index>(first + team.rank()));
  }
}

/// Likewise for all rows, with all teams.
template <class Index, class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Team& team, Index rows, const Body& body) {
  for_each_row<Index>(team, std::int64_t{team.index()} * team.size(),
                      static_cast<std::int64_t>(rows), std::int64_t{team.teams()} * team.size(),
                      body);
}

}  // namespace Keyfold::detail::team
