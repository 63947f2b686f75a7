#pragma once

#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// InspectPatterns as a team kernel, which takes half the time of Kokkos::parallel_reduce.
template <class ExecutionSpace, class Index, class Offset>
struct InspectOperands {
  InspectPatterns<ExecutionSpace, Index, Offset> inspect;
  std::int64_t steps;
  PatternStats* stats;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    using lanes = typename Team::lanes;
    PatternStats mine;
    for_each_row<std::int64_t>(team, steps, [&](bool active, std::int64_t step) {
      if (active) inspect(step, mine);
    });
    const PatternStats sum =
        team.combine(PatternStats{lanes::sum(mine.faults), lanes::sum(mine.descents),
                                  lanes::sum(mine.tile_runs), lanes::sum(mine.long_rows)},
                     [](PatternStats& x, const PatternStats& y) { x += y; });
    if (team.rank() == 0) {
      Kokkos::atomic_add(&stats->faults, sum.faults);
      Kokkos::atomic_add(&stats->descents, sum.descents);
      Kokkos::atomic_add(&stats->tile_runs, sum.tile_runs);
      Kokkos::atomic_add(&stats->long_rows, sum.long_rows);
    }
  }
};

}  // namespace Keyfold::detail::team
