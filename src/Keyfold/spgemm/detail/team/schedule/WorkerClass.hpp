#pragma once

#include <Keyfold/core/Workers.hpp>
#include <Keyfold/spgemm/detail/team/Tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace Keyfold::detail::team {

/// Who takes a row. The classes before `merged` have lists.
enum class WorkerClass : std::uint8_t {
  narrow,       ///< a quarter of a lane group, which hashes
  narrow_sort,  ///< likewise, and it sorts its terms
  group,        ///< a lane group
  team,         ///< a team
  heavy,        ///< a team, before all others
  wide,         ///< any number of teams, in global memory
  merged,       ///< one thread, which merges the rows of B
  empty,        ///< nobody: it has no terms
};

inline constexpr int listed_classes = static_cast<int>(WorkerClass::merged);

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
