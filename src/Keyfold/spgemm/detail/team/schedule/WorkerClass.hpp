#pragma once

#include <Keyfold/core/Workers.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Who takes a row. The classes before `merged` have lists.
enum class WorkerClass : std::uint8_t {
  narrow,       ///< a quarter of a lane group, which hashes to count, and sorts its terms to fill
  group,        ///< a lane group
  team,         ///< a team
  heavy,        ///< a team, before all others
  wide,         ///< any number of teams, in global memory
  merged,       ///< one thread, which merges the rows of B
  packed,       ///< a part of a bundle, which takes one row of B at a time
  packed_long,  ///< likewise, and it needs the scratch of twice the lanes
  empty,        ///< nobody: it has no terms
};

inline constexpr int listed_classes = static_cast<int>(WorkerClass::merged);

/// Whether such a row can be filled with reproducible sums.
KOKKOS_FORCEINLINE_FUNCTION bool sums_in_order(WorkerClass kind, bool b_is_sorted) {
  return kind == WorkerClass::group ? b_is_sorted
                                    : kind < WorkerClass::group || kind > WorkerClass::wide;
}

template <class Index>
struct ListSizes {
  Index sizes[listed_classes] = {};

  KOKKOS_FUNCTION Index& operator[](WorkerClass kind) { return sizes[static_cast<int>(kind)]; }
  KOKKOS_FUNCTION Index operator[](WorkerClass kind) const { return sizes[static_cast<int>(kind)]; }
};

using GroupWorker = LaneWorker<group_width>;
using NarrowWorker = LaneWorker<group_width / narrow_per_group>;

/// The calling lane's narrow group, among those of its team.
KOKKOS_FORCEINLINE_FUNCTION int narrow_index(int group) {
  return (group * narrow_per_group) + NarrowWorker::lanes::index();
}

}  // namespace Keyfold::detail::team
