#pragma once

#include <Keyfold/backend/AbortIf.hpp>
#include <Keyfold/backend/gpu/Lanes.hpp>
#include <Keyfold/backend/gpu/Memory.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Workers.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace Keyfold {

/// `Width` neighbouring lanes of a GPU, which work on one table. On a CPU it is one thread.
///
/// Launch the team kernel with a vector length of `vector_length`, and use the group outside any
/// vector loop, where every lane runs the code. Each thread of the team then has `per_thread`
/// groups. Those move in step: all of them must make every call that takes the group, so their
/// loops run `while (lanes.any(...))`. It is a Group.
template <int Width = 32, class ExecutionSpace = Kokkos::DefaultExecutionSpace>
  requires(Width == 4 || Width == 8 || Width == 16 || Width == 32)
class LaneGroup : public detail::LaneWorker<detail::is_cpu<ExecutionSpace> ? 1 : Width> {
  using L = detail::Lanes<detail::is_cpu<ExecutionSpace> ? 1 : Width>;

 public:
  /// The lanes in a group.
  static constexpr int width = L::width;

  /// The third size of the kernel's TeamPolicy.
  static constexpr int vector_length = width == 1 ? 1 : detail::group_width;

  /// The groups in each thread of a team.
  static constexpr int per_thread = vector_length / width;

  /// The calling lane's group. It aborts the kernel if the policy has another vector length.
  KOKKOS_FORCEINLINE_FUNCTION LaneGroup() { detail::require_vector_length(vector_length); }

  /// The calling lane's place in its group, from 0 to `width - 1`.
  KOKKOS_FORCEINLINE_FUNCTION static int rank() { return L::rank(); }

  /// The group's place among those of its thread.
  KOKKOS_FORCEINLINE_FUNCTION static int index() { return L::index(); }

  /// The group's number among all those of the league, which has `per_thread` for each thread.
  template <TeamHandle Team>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t number(const Team& team) {
    const auto first = std::int64_t{team.league_rank()} * team.team_size();
    return ((first + Thread::from(team.team_rank(), 0)) * per_thread) + index();
  }

  /// Whether `condition` holds for any lane of any group of the thread.
  KOKKOS_FORCEINLINE_FUNCTION static bool any(bool condition) { return L::any_in_step(condition); }

  /// The `value` that the group's lane `source` passes.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T from(const T& value, int source) {
    return L::from(value, source);
  }

  /// The group's own `bytes` of thread scratch, of which the policy must ask for
  /// `scratch_size(bytes)`. They are aligned for a table.
  template <TeamHandle Team>
  KOKKOS_FORCEINLINE_FUNCTION static void* scratch(const Team& team, std::size_t bytes) {
    const std::size_t each = detail::round_up(bytes, alignment);
    void* all = team.thread_scratch(0).get_shmem_aligned(per_thread * each, alignment);
    detail::abort_if(all == nullptr,
                     "Keyfold::LaneGroup: the scratch size is less than scratch_size(bytes)");
    return detail::assume_scratch(static_cast<std::byte*>(Thread::from(all, 0))) + (index() * each);
  }

  /// The scratch that each thread needs so that each of its groups has `bytes`.
  KOKKOS_FUNCTION static constexpr std::size_t scratch_size(std::size_t bytes) {
    return (per_thread * detail::round_up(bytes, alignment)) + alignment;
  }

 private:
  /// What is taken from one lane shows the compiler that branches on it do not diverge.
  using Thread = detail::Lanes<vector_length>;

  static constexpr std::size_t alignment = 16;
};

/// Lanes that exchange values through registers, as a LaneGroup does.
template <class T>
concept GroupOfLanes = requires { typename T::lanes; } && !T::is_team;

}  // namespace Keyfold
