#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

/// A GPU on one CPU thread. Each lane of a team is a fibre, which runs until it needs other lanes.
///
/// It grants no more than CUDA and HIP do. Teams, the groups of a team, and the lanes of a group
/// between two of their joint calls, all run in an order that is drawn from a seed. Scratch memory
/// starts as junk, and so are the ballot bits and the shuffled values of lanes that take no part in
/// a call. Lanes of a group that make different calls end the program with a message.
namespace Keyfold::test::emulator {

/// Starts again from `seed`, with wavefronts of 32 or of 64 lanes.
void reset(std::uint64_t seed, int wavefront_width);

int wavefront_width();

struct Place {
  int team;
  int group;
  std::byte* scratch;  ///< the team's
};

/// Calls `kernel` on 32 lanes in each of the `groups` of each of the `teams`.
void run(int teams, int groups, std::size_t scratch_bytes,
         const std::function<void(Place)>& kernel);

// For the lanes.

/// The caller's place in its wavefront.
inline int lane = 0;  // NOLINT(*-non-const-global-variables): read at nearly every step
void lane_barrier();
void team_barrier();
std::uint64_t ballot(bool vote);
/// As on AMD, `source` is counted from the start of the caller's `width` lanes, and does not wrap.
std::uint64_t shuffle(std::uint64_t value, int source, int width);
/// At times lets other lanes run first. Outside a kernel it does nothing.
void pause();

}  // namespace Keyfold::test::emulator
