#pragma once

#include <Keyfold/backend/Lanes.hpp>
#include <Keyfold/sparse/detail/Loops.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace Keyfold::detail::team {

/// What the engine needs to know of the device.
template <class ExecutionSpace>
struct Device {
  static constexpr int width = lane_width<ExecutionSpace>;

  int parts;          ///< lane groups to a team: a power of two
  int teams;          ///< teams that run at once
  int scratch_bytes;  ///< scratch to a team

  explicit Device(const ExecutionSpace& exec)
      : parts(width > 1 ? groups_per_team : std::min(2, exec.concurrency())),
        teams(std::max(1, exec.concurrency() / (2 * parts * width))),
        scratch_bytes(usable_scratch(exec)) {}

  [[nodiscard]] int threads_per_team() const { return parts * width; }

  /// Teams for a loop over `items`, of which a team takes `per_team` at a time. A few waves
  /// balance the load; more would only cost launch time.
  [[nodiscard]] int league_for(std::int64_t items, int per_team, std::int64_t waves = 8) const {
    return static_cast<int>(std::min(divide_up(items, per_team), waves * teams));
  }

 private:
  static int usable_scratch(const ExecutionSpace& exec) {
    const int offered = Kokkos::TeamPolicy<ExecutionSpace>::scratch_size_max(0);
    const int share = (shared_scratch_bytes(exec) / resident_teams) - kept_scratch_bytes;
    const int bytes = std::min(offered - TeamWorker<ExecutionSpace>::own_bytes,
                               std::max(share, least_scratch_bytes));
    constexpr int unit = groups_per_team * narrow_per_group * Arena<int>::alignment;
    return bytes / unit * unit;
  }
};

template <class ExecutionSpace, class Kernel>
struct TeamKernel {
  Kernel kernel;
  int scratch_bytes;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(
      const typename TeamWorker<ExecutionSpace>::Handle& handle) const {
    kernel(TeamWorker<ExecutionSpace>(handle, scratch_bytes));
    require_last_team_of_block(handle.league_rank(), handle.league_size());
  }
};

/// Runs `kernel(TeamWorker)` in `league` teams, with registers for `Resident` of them at a time.
template <int Resident = resident_teams, class ExecutionSpace, class Kernel>
void launch(const std::string& label, const ExecutionSpace& exec,
            const Device<ExecutionSpace>& device, int league, int scratch_bytes,
            const Kernel& kernel) {
  if (league == 0) {
    return;
  }
  constexpr int width = lane_width<ExecutionSpace>;
  Kokkos::TeamPolicy<ExecutionSpace, RegistersFor<groups_per_team * width, Resident>> policy(
      exec, league, device.parts, width);
  policy.set_scratch_size(0,
                          Kokkos::PerTeam(scratch_bytes + TeamWorker<ExecutionSpace>::own_bytes));
  Kokkos::parallel_for(label,
                       Kokkos::Experimental::require(
                           policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       TeamKernel<ExecutionSpace, Kernel>{kernel, scratch_bytes});
}

}  // namespace Keyfold::detail::team
