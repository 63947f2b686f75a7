#pragma once

#include <Keyfold/spgemm/detail/team/phases/RowCounter.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkItems.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Counts the listed rows. A row that proves too large for its worker passes to the next larger
/// one of the same team, and from the team to the wide rows.
template <class Index, class Offset>
struct CountRows {
  RowCounter<Index, Offset> counter;
  ClassThresholds thresholds;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const auto& tables = counter.tables;
    const WorkItems<Index> items{tables.counters->to_count};
    const auto size = static_cast<std::int64_t>(items.size());
    bool left_over = false;
    // The first round does the team's own rows, then lets its groups run on with no barrier.
    // A second round, seldom needed, does the rows that they have left.
    KEYFOLD_DO_NOT_UNROLL
    for (bool again = false; team.index() < size; again = true) {
      KEYFOLD_DO_NOT_UNROLL
      for (std::int64_t i = team.index(); i < size; i += team.teams()) {
        const WorkItem<Index> item = items[static_cast<Index>(i)];
        const bool for_groups = item.kind < WorkerClass::team;
        if (for_groups && !again) {
          left_over = !count_in_groups(team, item) || left_over;
        } else if (for_groups == again) {
          count_in_team(team, item, again);
        }
      }
      if (again || !team.any(left_over)) break;
    }
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void count_in_team(const Team& team, const WorkItem<Index>& item,
                                                 bool left_only) const {
    const auto& tables = counter.tables;
    KEYFOLD_DO_NOT_UNROLL
    for (int i = 0; i < item.count; ++i) {
      const Index row = tables.listed(item.kind, item.first + i);
      if (!left_only || tables.classes[row] == WorkerClass::wide) {
        const bool counted = counter.count(team, team.scratch(), row, thresholds.team_terms);
        if (team.rank() == 0) tables.classes[row] = counted ? WorkerClass::team : WorkerClass::wide;
      }
    }
  }

  /// Marks as wide the rows that it leaves, and says whether it has counted all.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_in_groups(
      const Team& team, const WorkItem<Index>& item) const {
    using lanes = typename Team::lanes;
    const auto row_of = [&](int worker) {
      return counter.tables.listed(item.kind, item.first + worker);
    };
    const auto memory = team.scratch().piece(team.part(), thresholds.group_bytes());

    std::uint32_t pending = team.part() < item.count ? 1U << team.part() : 0;
    if (item.kind == WorkerClass::narrow) {
      const int worker = narrow_index(team.part());
      const bool active = worker < item.count;
      const bool counted = counter.count_narrow(
          NarrowWorker{}, memory.piece(NarrowWorker::lanes::index(), thresholds.narrow_bytes()),
          active, active ? row_of(worker) : 0, thresholds.narrow_count<Index>());
      pending = lanes::bit_or(active && !counted ? 1U << worker : 0U);
    }
    bool all = true;
    KEYFOLD_DO_NOT_UNROLL
    for (; pending != 0; pending &= pending - 1) {
      const Index row = row_of(lowest_bit(pending));
      if (!counter.count(GroupWorker{}, memory, row, 2 * thresholds.group_terms)) {
        all = false;
        if (lanes::rank() == 0) counter.tables.classes[row] = WorkerClass::wide;
      }
    }
    return all;
  }
};

}  // namespace Keyfold::detail::team
