#pragma once

#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>
#include <Keyfold/spgemm/detail/team/schedule/Device.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

// A bundle is the neighbouring rows that 32 lanes take at once, with 4, 8, 16 or all 32 lanes to a
// row. Bundles need no lists and no team barrier.

namespace Keyfold::detail::team {

/// The lanes to a row, where the rows of B that it meets have so many entries on average.
inline int width_for(double mean_length) {
  int width = 4;
  while (width < group_width && mean_length > longest_mean_row * width) width *= 2;
  return width;
}

/// Calls `body(worker)` with a worker of that width.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void with_width(int width, const Body& body) {
  if (width == 4) {
    body(LaneWorker<4>{});
  } else if (width == 8) {
    body(LaneWorker<8>{});
  } else if (width == 16) {
    body(LaneWorker<16>{});
  } else {
    body(LaneWorker<group_width>{});
  }
}

/// Up to 32 rows, one for each lane, that a lane group takes a bundle at a time. The bundles of a
/// team's groups alternate, so that neighbouring rows run at the same time and share the cache.
struct RowChunks {
  std::int64_t rows;
  int width;
  int bundles;  ///< to a chunk

  /// Chunks are as long as leaves the device enough of them.
  RowChunks(const Device& device, std::int64_t row_count, int row_width)
      : rows(row_count),
        width(row_width),
        bundles(static_cast<int>(std::clamp<std::int64_t>(
            rows * width / group_width / (device.teams * chunks_per_team), 1, width))) {}

  [[nodiscard]] std::int64_t size() const {
    return divide_up(rows, bundles_per_team * bundles * (group_width / width)) * bundles_per_team;
  }

  /// The calling lane's row of a chunk, or `rows` if it has none.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t row(std::int64_t chunk) const {
    const int shift = lowest_bit(unsigned{group_width}) - lowest_bit(static_cast<unsigned>(width));
    const int lane = Lanes<group_width>::rank();
    const int bundle = lane >> shift;
    const std::int64_t team_start = chunk & -std::int64_t{bundles_per_team};
    const std::int64_t number =
        (team_start * bundles) + (bundle * bundles_per_team) + (chunk - team_start);
    return bundle < bundles ? Kokkos::min((number << shift) + lane - (bundle << shift), rows)
                            : rows;
  }
};

/// Shares the `wanted` rows of a chunk, a ballot, among groups of `width` lanes. All lanes call
/// `body(worker, lane)` with the lane that has their row, or with -1.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_bundle(int width, std::uint32_t wanted,
                                                 const Body& body) {
  with_width(width, [&](auto worker) {
    using lanes = typename decltype(worker)::lanes;
    KEYFOLD_DO_NOT_UNROLL
    while (wanted != 0) {
      int lane = -1;
      KEYFOLD_UNROLL
      for (int part = 0; part < group_width / lanes::width; ++part) {
        lane = part == lanes::index() && wanted != 0 ? lowest_bit(wanted) : lane;
        wanted &= wanted - 1;
      }
      body(worker, lane);
    }
  });
}

template <int Groups, class Kernel>
struct GroupKernel {
  Kernel kernel;
  std::int64_t groups;
  int group_bytes;

  template <class Handle>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Handle& handle) const {
    const int part = Lanes<group_width>::from(handle.team_rank(), 0);
    const int bytes = Groups * group_bytes;
    void* memory = handle.team_scratch(0).get_shmem_aligned(bytes, Arena<>::alignment);
    const Arena<> scratch(assume_scratch(static_cast<std::byte*>(memory)), bytes);
    const std::int64_t group = (std::int64_t{handle.league_rank()} * Groups) + part;
    if (group < groups) kernel(group, scratch.piece(part, group_bytes));
    end_team(handle);
  }
};

/// Calls `kernel(number, scratch)` on so many lane `groups`, in small teams, with registers for
/// `Resident` of those at a time.
template <int Resident, int Groups = bundles_per_team, class Exec, class Kernel>
void launch_groups(const std::string& label, const Exec& exec, std::int64_t groups,
                   const Kernel& kernel, std::size_t group_bytes) {
  if (groups == 0) return;
  const int bytes = round_up(static_cast<int>(group_bytes), int{Arena<>::alignment});
  run_teams<Groups, Resident>(label, exec, static_cast<int>(divide_up(groups, Groups)),
                              (Groups * bytes) + Arena<>::alignment,
                              GroupKernel<Groups, Kernel>{kernel, groups, bytes});
}

}  // namespace Keyfold::detail::team
