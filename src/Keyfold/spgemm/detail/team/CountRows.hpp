#pragma once

#include <Keyfold/spgemm/detail/team/RowClasses.hpp>
#include <Keyfold/spgemm/detail/team/RowCounter.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Counts the listed rows. A row that proves too large for its worker passes to the next larger
/// one of the same team, and from the team to the wide rows.
template <class Index, class Offset>
struct CountRows {
  RowCounter<Index, Offset> counter;
  Limits limits;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const auto& tables = counter.tables;
    const auto turns = Subteams<Team::width>::turns(tables.tally->counters.to_count, team.parts());
    const auto size = static_cast<std::int64_t>(turns.size());
    bool left_over = false;
    // The first round does the team's own rows, then lets its groups run on with no barrier.
    // A second round, seldom needed, does the rows that they have left.
    KEYFOLD_DO_NOT_UNROLL
    for (bool again = false; team.index() < size; again = true) {
      KEYFOLD_DO_NOT_UNROLL
      for (std::int64_t i = team.index(); i < size; i += team.teams()) {
        const Turn<Index> turn = turns[static_cast<Index>(i)];
        const bool for_groups = turn.kind < RowClass::team;
        if (for_groups && !again) {
          left_over = !count_in_groups(team, turn) || left_over;
        } else if (for_groups == again) {
          count_in_team(team, turn, again);
        }
      }
      if (again || !team.any(left_over)) {
        break;
      }
    }
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void count_in_team(const Team& team, const Turn<Index>& turn,
                                                 bool left_only) const {
    const auto& tables = counter.tables;
    KEYFOLD_DO_NOT_UNROLL
    for (int i = 0; i < turn.count; ++i) {
      const Index row = tables.listed(turn.kind, turn.first + i);
      if (!left_only || tables.classes[row] == RowClass::wide) {
        const bool counted = counter.count(team, team.scratch(), row, limits.team_products);
        if (team.rank() == 0) {
          tables.classes[row] = counted ? RowClass::team : RowClass::wide;
        }
      }
    }
  }

  /// Marks as wide the rows that it leaves, and says whether it has counted all.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool count_in_groups(const Team& team,
                                                                 const Turn<Index>& turn) const {
    using Workers = Subteams<Team::width>;
    using lanes = typename Team::lanes;
    const auto row_of = [&](int worker) {
      return counter.tables.listed(turn.kind, turn.first + worker);
    };
    const auto memory = team.scratch().piece(team.part(), limits.group_bytes());

    std::uint32_t pending = team.part() < turn.count ? 1U << team.part() : 0;
    if (turn.kind == RowClass::narrow) {
      using Narrow = typename Workers::Narrow;
      const int worker = Workers::narrow_index(team.part());
      const bool active = worker < turn.count;
      const bool counted = counter.count_narrow(
          Narrow{}, memory.piece(Narrow::lanes::index(), limits.narrow_bytes()), active,
          active ? row_of(worker) : 0, limits.narrow_count<Index>());
      pending = lanes::bit_or(active && !counted ? 1U << worker : 0U);
    }
    bool all = true;
    KEYFOLD_DO_NOT_UNROLL
    for (; pending != 0; pending &= pending - 1) {
      const Index row = row_of(lowest_bit(pending));
      if (!counter.count(typename Workers::Group{}, memory, row, 2 * limits.group_products)) {
        all = false;
        if (lanes::rank() == 0) {
          counter.tables.classes[row] = RowClass::wide;
        }
      }
    }
    return all;
  }
};

}  // namespace Keyfold::detail::team
