#pragma once

#include <Keyfold/spgemm/detail/engine/Operands.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Bundles.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>
#include <Keyfold/spgemm/detail/team/schedule/WorkerClass.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

namespace Keyfold::detail::team {

/// What each class of worker can take.
struct ClassThresholds {
  int team_bytes = 0;
  int group_terms = 0;
  int team_terms = 0;
  int team_length = 0;      ///< of a row of A
  int merge_terms = 0;      ///< zero where merged rows are not worth a launch
  int merge_scattered = 0;  ///< terms, for rows that are far from their neighbours
  int packed_width = 0;     ///< the lanes to a packed row
  int packed_terms = 0;     ///< zero where packed rows are not worth a launch

  [[nodiscard]] KOKKOS_FUNCTION int group_bytes() const { return team_bytes / groups_per_team; }
  [[nodiscard]] KOKKOS_FUNCTION int narrow_bytes() const {
    return group_bytes() / narrow_per_group;
  }

  /// The terms that a narrow group counts.
  template <class Index>
  [[nodiscard]] KOKKOS_FUNCTION int narrow_count() const {
    return Kokkos::min(narrow_load_percent * narrow_bytes() / (100 * int{sizeof(Index)}),
                       int{narrow_terms});
  }

  KOKKOS_FUNCTION static WorkerClass team_class(std::int64_t terms) {
    return terms > heavy_terms ? WorkerClass::heavy : WorkerClass::team;
  }
};

/// Each worker's fair share of the terms, as far as the mean row of B tells.
template <class Index, class Offset>
ClassThresholds choose_thresholds(const Device& device, const Operands<Index, Offset>& operands) {
  const auto& [a, b] = operands;
  const double mean_row = static_cast<double>(b.nnz) / std::max(1.0, static_cast<double>(b.rows));
  const double per_team = static_cast<double>(a.nnz) * mean_row / device.teams;
  const auto share = [](double fair, int least, int most) {
    return static_cast<int>(std::clamp<double>(fair, least, most));
  };
  // A merge is a long chain of loads, which only a device full of rows can hide.
  const bool merging =
      static_cast<double>(a.nnz) < (merge_ways + 1) * static_cast<double>(a.rows) &&
      static_cast<double>(a.rows) * 2 >= device.teams * threads_per_team;
  // Packed rows have launches of their own, which only a device full of rows repays.
  const int packed_width = width_for(mean_row);
  const bool packing =
      !merging && a.nnz >= static_cast<Offset>(a.rows) && per_team >= least_packed_team_terms &&
      static_cast<double>(a.rows) * packed_width >= device.teams * threads_per_team;
  const int group_terms =
      share(per_team * 2 / groups_per_team, least_group_terms, most_group_terms);
  return {.team_bytes = device.scratch_bytes,
          .group_terms = group_terms,
          .team_terms = share(2 * per_team, least_team_terms, most_team_terms),
          .team_length = share(4.0 * static_cast<double>(a.nnz) / device.teams, least_team_length,
                               most_team_terms),
          .merge_terms = merging ? merge_terms : 0,
          .merge_scattered = b.nnz <= cached_entries ? merge_terms / 2 : merge_terms / 4,
          .packed_width = packed_width,
          .packed_terms = packing ? group_terms : 0};
}

}  // namespace Keyfold::detail::team
