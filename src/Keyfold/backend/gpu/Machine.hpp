#pragma once

#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <string>

// All that kernels of lanes and teams ask of a GPU. The tests put a header of their own in the
// place of this one, and so run those kernels on a CPU.

namespace Keyfold::detail {

/// Whether `Exec` takes the algorithms for CPUs, or else those for GPUs.
template <class Exec>
inline constexpr bool is_cpu = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// The lanes that run together in hardware: 32 on NVIDIA, and 32 or 64 on AMD. Each call is made
/// by 32 neighbouring lanes. The other half of a wavefront of 64 may or may not be making it too.
struct Wavefront {
#if defined(KEYFOLD_COMPILING_CUDA)
  /// Whether `shuffle` takes its source modulo the width.
  static constexpr bool wraps_sources = true;
  static constexpr std::uint32_t all = ~std::uint32_t{0};

  KOKKOS_FORCEINLINE_FUNCTION static int lane() { return static_cast<int>(threadIdx.x & 31); }
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() { __syncwarp(all); }
  KOKKOS_FORCEINLINE_FUNCTION static auto ballot(bool vote) { return __ballot_sync(all, vote); }

  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T shuffle(T value, int source, int width) {
    return __shfl_sync(all, value, source, width);
  }
#elif defined(KEYFOLD_COMPILING_HIP)
  static constexpr bool wraps_sources = false;

  KOKKOS_FORCEINLINE_FUNCTION static int lane() { return static_cast<int>(__lane_id()); }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t ballot(bool vote) { return __ballot(vote); }

  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T shuffle(T value, int source, int width) {
    return __shfl(value, source, width);
  }
#else
  // A host's thread is a wavefront of one.
  static constexpr bool wraps_sources = true;

  KOKKOS_FORCEINLINE_FUNCTION static int lane() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {}
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t ballot(bool vote) { return vote ? 1 : 0; }
  KOKKOS_FORCEINLINE_FUNCTION static auto shuffle(auto value, int, int) { return value; }
#endif

  /// Marks a point where it matters that other lanes may overtake the caller.
  KOKKOS_FORCEINLINE_FUNCTION static void let_others_run() {}
};

struct GpuLimits {
  int threads;         ///< that can be resident at once
  int team_scratch;    ///< the most bytes of level-0 scratch that a team can have
  int shared_scratch;  ///< the bytes that the teams on one multiprocessor share
};

template <class Exec>
GpuLimits limits_of(const Exec& exec) {
  const int team = Kokkos::TeamPolicy<Exec>::scratch_size_max(0);
#ifdef KOKKOS_ENABLE_HIP
  const auto shared = exec.hip_device_prop().maxSharedMemoryPerMultiProcessor;
#else
  const auto shared = exec.cuda_device_prop().sharedMemPerMultiprocessor;
#endif
  return {exec.concurrency(), team, static_cast<int>(shared)};
}

/// Kokkos launches a CUDA block for each team, yet wraps the kernel in a loop over teams. The
/// compiler hoists the set-up of every branch out of that loop, and spills it. This check, at the
/// end of a kernel, tells it that the loop runs once.
KOKKOS_FORCEINLINE_FUNCTION void end_team([[maybe_unused]] const auto& team) {
#ifdef KEYFOLD_COMPILING_CUDA
  if (static_cast<int>(team.league_rank() + gridDim.x) < team.league_size()) {
    __trap();
    __builtin_unreachable();
  }
#endif
}

/// Calls `kernel(team handle)` in `league` teams of `Groups` threads with 32 vector lanes each, and
/// leaves registers for `Resident` teams on a multiprocessor.
template <int Groups, int Resident, class Exec, class Kernel>
void run_teams(const std::string& label, const Exec& exec, int league, int scratch_bytes,
               const Kernel& kernel) {
  // The bounds name as few and as large teams as they can, since Kokkos refuses a least number of
  // teams that the scratch cannot hold. AMD's compiler cannot keep to such a bound in functions
  // that are not inlined.
#ifdef KOKKOS_ENABLE_CUDA
  constexpr int threads = Groups * 32 * Resident;
  constexpr int large_teams = threads > 1024 ? 2 : 1;
  using Bounds = Kokkos::LaunchBounds<threads / large_teams, (Resident > 1 ? large_teams : 0)>;
#else
  using Bounds = Kokkos::LaunchBounds<Groups * 32, 1>;
#endif
  Kokkos::TeamPolicy<Exec, Bounds> policy(exec, league, Groups, 32);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  constexpr auto light = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
  Kokkos::parallel_for(label, Kokkos::Experimental::require(policy, light), kernel);
}

}  // namespace Keyfold::detail
