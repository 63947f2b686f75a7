#pragma once

#include <Keyfold/accumulator/Groups.hpp>
#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <concepts>
#include <limits>

// A bitonic network in which every exchange puts the smaller key first. Keys past the end can
// then be taken for infinite, so any count works.

namespace Keyfold::detail {

/// `PerLane * Lanes::width` keys in registers. Lane l holds those from `l * PerLane` on.
template <class Lanes, class Key, int PerLane>
struct RegisterRun {
  static constexpr int size = PerLane * Lanes::width;
  static constexpr Key padding = std::numeric_limits<Key>::max();

  Key keys[PerLane];

  KOKKOS_FORCEINLINE_FUNCTION void load(const Key* from, int count) {
    KEYFOLD_UNROLL
    for (int r = 0; r < PerLane; ++r) keys[r] = place(r) < count ? from[place(r)] : padding;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Key* to, int count) const {
    KEYFOLD_UNROLL
    for (int r = 0; r < PerLane; ++r)
      if (place(r) < count) to[place(r)] = keys[r];
  }

  /// Sorts each block of `Block` keys.
  template <int Block = size>
  KOKKOS_FORCEINLINE_FUNCTION void sort() {
    if constexpr (Block > 1) {
      sort<Block / 2>();
      exchange<Block - 1>();
      finish<Block / 4>();
    }
  }

  /// The last stages of a merge, from `Distance` down.
  template <int Distance = size / 2>
  KOKKOS_FORCEINLINE_FUNCTION void finish() {
    if constexpr (Distance > 0) {
      exchange<Distance>();
      finish<Distance / 2>();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int place(int r) { return (Lanes::rank() * PerLane) + r; }

 private:
  /// Orders each pair of keys whose places differ in `Bits`.
  template <int Bits>
  KOKKOS_FORCEINLINE_FUNCTION void exchange() {
    constexpr int lane_bits = Bits / PerLane;
    constexpr int register_bits = Bits % PerLane;
    const bool first_lane = (Lanes::rank() & (lane_bits & ~(lane_bits / 2))) == 0;
    Key others[PerLane];
    KEYFOLD_UNROLL
    for (int r = 0; r < PerLane; ++r) {
      const Key key = keys[r ^ register_bits];
      others[r] = lane_bits == 0 ? key : Lanes::across(key, lane_bits);
    }
    KEYFOLD_UNROLL
    for (int r = 0; r < PerLane; ++r) {
      const bool first = lane_bits == 0 ? r < (r ^ register_bits) : first_lane;
      keys[r] = first ? Kokkos::min(keys[r], others[r]) : Kokkos::max(keys[r], others[r]);
    }
  }
};

/// Sorts one run or, with `Finish`, ends a merge within it. The networks are long, so all callers
/// in a file share one copy of each. Were it visible to other files, relocatable device code would
/// compile it with no regard to its callers' launch bounds, and fail to link.
template <class Run, bool Finish, class Key>
KEYFOLD_DO_NOT_INLINE static KOKKOS_FUNCTION void sort_run(Key* keys, int count) {
  Run run;
  run.load(keys, count);
  if constexpr (Finish) {
    run.finish();
  } else {
    run.sort();
  }
  run.store(keys, count);
}

/// Gives each run of the keys to one lane group of `group`.
template <int PerLane, bool Finish = false, class G, class Key>
KOKKOS_FORCEINLINE_FUNCTION void sort_runs(const G& group, Key* keys, int count) {
  using Run = RegisterRun<typename G::lanes, Key, PerLane>;
  KEYFOLD_DO_NOT_UNROLL
  for (int first = group.part() * Run::size; G::lanes::in_step(first < count);
       first += group.parts() * Run::size) {
    sort_run<Run, Finish>(keys + first, count - first);
  }
  group.barrier();
}

/// Merges sorted runs of length `run`. `finish()` does the stages that stay within a run. A group
/// with fewer keys than another that moves in step with it repeats stages, which changes nothing.
template <Group G, class Key, class Finish>
KOKKOS_FORCEINLINE_FUNCTION void merge_runs(const G& group, Key* keys, int count, int run,
                                            Finish finish) {
  KEYFOLD_DO_NOT_UNROLL
  for (int half = run; in_step(group, half < count); half *= 2) {
    KEYFOLD_DO_NOT_UNROLL
    for (int distance = half; distance >= run; distance /= 2) {
      const int bits = distance == half ? (half - 1) + half : distance;
      const int pairs = (Kokkos::max(count - 1, 0) / 2) | (distance - 1);
      for_each_then_barrier(group, pairs + 1, [&](int pair) {
        const int low = pair + (pair & ~(distance - 1));
        const int high = low ^ bits;
        if (high < count && keys[high] < keys[low]) Kokkos::kokkos_swap(keys[low], keys[high]);
      });
    }
    finish();
  }
}

/// Sorts at most 2^30 keys that the whole group can see. Collective; ends with a barrier.
template <Group G, class Key>
KOKKOS_FORCEINLINE_FUNCTION void sort_keys(const G& group, Key* keys, int count) {
  if constexpr (requires { requires G::lanes::width > 1; }) {
    constexpr int width = G::lanes::width;

    if (!G::lanes::in_step(count > width)) {
      sort_runs<1>(group, keys, count);
    } else if (!G::lanes::in_step(count > 2 * width)) {
      sort_runs<2>(group, keys, count);
    } else if (!G::lanes::in_step(count > 4 * width)) {
      sort_runs<4>(group, keys, count);
    } else if (width < group_width && !G::lanes::in_step(count > 8 * width)) {
      sort_runs<8>(group, keys, count);
    } else {
      constexpr int most = width < group_width ? 16 : 8;
      sort_runs<most>(group, keys, count);
      merge_runs(group, keys, count, most * width,
                 [&] { sort_runs<most, true>(group, keys, count); });
    }
  } else {
    if constexpr (std::same_as<G, OneThread> || requires { typename G::lanes; }) {
      KOKKOS_IF_ON_HOST((std::sort(keys, keys + count); return;))
    }
    merge_runs(group, keys, count, 1, [] {});
  }
}

}  // namespace Keyfold::detail
