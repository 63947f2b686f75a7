#pragma once

// Stands in for the library's header of this name, and makes the CPU an emulated GPU. Kernels of
// teams run on the emulator. Other kernels run on the CPU's threads, in their form for GPUs.

#include "Emulator.hpp"

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>

namespace Keyfold::detail {

template <class Exec>
inline constexpr bool is_cpu = false;

struct Wavefront {
  static constexpr bool wraps_sources = false;

  static int lane() { return test::emulator::lane; }
  static void barrier() { test::emulator::lane_barrier(); }
  static std::uint64_t ballot(bool vote) { return test::emulator::ballot(vote); }
  static void let_others_run() { test::emulator::pause(); }

  template <std::integral T>
  static T shuffle(T value, int source, int width) {
    return static_cast<T>(test::emulator::shuffle(value, source, width));
  }
};

struct GpuLimits {
  int threads;
  int team_scratch;
  int shared_scratch;
};

/// Room for two teams. Each has an H100's scratch or, with wavefronts of 64, an MI300's.
GpuLimits limits_of(const auto& /*exec*/) {
  const bool wide = test::emulator::wavefront_width() == 64;
  return {.threads = 1024, .team_scratch = 40 << 10, .shared_scratch = (wide ? 64 : 228) << 10};
}

/// As much of Kokkos' team handle as the library uses.
struct EmulatedTeam {
  test::emulator::Place place;
  int teams;

  [[nodiscard]] int league_rank() const { return place.team; }
  [[nodiscard]] int league_size() const { return teams; }
  [[nodiscard]] int team_rank() const { return place.group; }
  static void team_barrier() { test::emulator::team_barrier(); }
  [[nodiscard]] const EmulatedTeam& team_scratch(int /*level*/) const { return *this; }
  [[nodiscard]] void* get_shmem_aligned(std::size_t, std::size_t) const { return place.scratch; }
};

inline void end_team(const EmulatedTeam& /*team*/) {}

template <int Groups, int Resident, class Exec, class Kernel>
void run_teams(const std::string& label, const Exec& exec, int league, int scratch_bytes,
               const Kernel& kernel) {
  exec.fence(label);
  test::emulator::run(league, Groups, scratch_bytes,
                      [&](test::emulator::Place place) { kernel(EmulatedTeam{place, league}); });
}

}  // namespace Keyfold::detail
