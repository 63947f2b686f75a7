#pragma once

#include <Keyfold/backend/Bits.hpp>
#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Machine.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace Keyfold::detail {

/// How many lanes exchange values through registers. An AMD wavefront of 64 serves as two such
/// groups.
inline constexpr int group_width = 32;

/// `Width` neighbouring vector lanes of a team whose vector length is group_width, or one thread.
/// Every lane of the vector must make each call: groups that share a vector move in step, since
/// calls for part of a warp are many times slower. `in_step` keeps their loops together.
template <int Width>
  requires(Width >= 1 && Width <= 32 && (Width & (Width - 1)) == 0)
struct Lanes {
  static constexpr int width = Width;

  /// The calling lane's place in the group.
  KOKKOS_FORCEINLINE_FUNCTION static int rank() { return lane() & (Width - 1); }

  /// The group's place among those that share a vector.
  KOKKOS_FORCEINLINE_FUNCTION static int index() { return Width == 1 ? 0 : (lane() & 31) / Width; }

  /// Whether `condition`, on which a group's lanes agree, holds in any group of the vector.
  KOKKOS_FORCEINLINE_FUNCTION static bool in_step(bool condition) {
    if constexpr (Width > 1 && Width < 32) {
      return Lanes<32>::ballot(condition) != 0;
    } else {
      return condition;
    }
  }

  /// A ballot of all the lanes of the vector.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t ballot_in_step(bool vote) {
    return Lanes<(Width > 1 ? group_width : 1)>::ballot(vote);
  }

  /// The calling group's own ballot, out of such a one.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t own_part(std::uint32_t votes) {
    return (votes >> (index() * Width)) & all;
  }

  /// Whether `condition` holds for any lane of the vector.
  KOKKOS_FORCEINLINE_FUNCTION static bool any_in_step(bool condition) {
    return ballot_in_step(condition) != 0;
  }

  /// Makes each lane's writes visible to the others.
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {
    if constexpr (Width > 1) Wavefront::barrier();
  }

  /// Bit i says whether lane i passed true.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t ballot(bool vote) {
    if constexpr (Width == 1) {
      return vote ? 1U : 0U;
    } else {
      return static_cast<std::uint32_t>(Wavefront::ballot(vote) >> (lane() & ~(Width - 1))) & all;
    }
  }

  /// The value of lane `source`, which is taken modulo the width.
  template <std::integral T>
    requires(sizeof(T) >= 4)
  KOKKOS_FORCEINLINE_FUNCTION static T from(T value, [[maybe_unused]] int source) {
    constexpr int mask = Wavefront::wraps_sources ? -1 : Width - 1;
    return Width == 1 ? value : Wavefront::shuffle(value, source & mask, Width);
  }

  /// Likewise for any trivially copyable type, word by word.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T from(T value, [[maybe_unused]] int source) {
    if constexpr (Width > 1 && !std::is_empty_v<T>) {
      std::uint32_t words[(sizeof(T) + 3) / 4] = {};
      __builtin_memcpy(words, &value, sizeof(T));
      KEYFOLD_UNROLL
      for (std::uint32_t& word : words) word = from(word, source);
      __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    }
    return value;
  }

  /// The value of the lane whose rank differs from the caller's in `bits`.
  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T across(T value, int bits) {
#if defined(KEYFOLD_COMPILING_CUDA)
    if constexpr (Width > 1) return __shfl_xor_sync(warp, value, bits, Width);
#endif
    return from(value, rank() ^ bits);
  }

  /// The sum over this lane and those before it.
  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T inclusive_sum(T value) {
    KEYFOLD_UNROLL
    for (int distance = 1; distance < Width; distance *= 2) {
#if defined(KEYFOLD_COMPILING_CUDA)
      const T before = __shfl_up_sync(warp, value, distance, Width);
#else
      const T before = from(value, rank() - distance);
#endif
      value += rank() >= distance ? before : T{0};
    }
    return value;
  }

// From Ampere on, one instruction reduces a 32-bit word over a warp.
#if defined(KEYFOLD_COMPILING_CUDA) && __CUDA_ARCH__ >= 800
#define KEYFOLD_REDUCE_IN_HARDWARE(operation)       \
  if constexpr (Width == 32 && sizeof(T) == 4) {    \
    return __reduce_##operation##_sync(all, value); \
  }
#else
#define KEYFOLD_REDUCE_IN_HARDWARE(operation)
#endif

  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T sum(T value) {
    KEYFOLD_REDUCE_IN_HARDWARE(add)
    return reduce(value, [](T x, T y) { return x + y; });
  }

  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T min(T value) {
    KEYFOLD_REDUCE_IN_HARDWARE(min)
    return reduce(value, [](T x, T y) { return y < x ? y : x; });
  }

  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T max(T value) {
    KEYFOLD_REDUCE_IN_HARDWARE(max)
    return reduce(value, [](T x, T y) { return x < y ? y : x; });
  }

  template <std::unsigned_integral T>
  KOKKOS_FORCEINLINE_FUNCTION static T bit_or(T value) {
    KEYFOLD_REDUCE_IN_HARDWARE(or)
    return reduce(value, [](T x, T y) { return x | y; });
  }

#undef KEYFOLD_REDUCE_IN_HARDWARE

  /// How many of `votes`, a ballot, come from lanes before the caller.
  KOKKOS_FORCEINLINE_FUNCTION static int count_before(std::uint32_t votes) {
    return popcount_below(votes, rank());
  }

  /// How many lanes before the caller hold the same value.
  template <std::integral T>
  KOKKOS_FORCEINLINE_FUNCTION static int equals_before(T value) {
#if defined(KEYFOLD_COMPILING_CUDA) && __CUDA_ARCH__ >= 700
    if constexpr (Width == 32) return count_before(__match_any_sync(warp, value));
#endif
    int equals = 0;
    for (int other = 0; other < Width - 1; ++other) {
      equals += from(value, other) == value && other < rank() ? 1 : 0;
    }
    return equals;
  }

  /// The last lane among `votes`, a ballot, that is not after the caller; or -1.
  KOKKOS_FORCEINLINE_FUNCTION static int rank_of_last(std::uint32_t votes) {
    const std::uint32_t through = votes << (31 - rank());
    return through == 0 ? -1 : rank() - Kokkos::Experimental::countl_zero_builtin(through);
  }

 private:
  static constexpr std::uint32_t warp = ~std::uint32_t{0};
  static constexpr std::uint32_t all = warp >> (32 - Width);

  KOKKOS_FORCEINLINE_FUNCTION static int lane() { return Wavefront::lane(); }

  template <class T, class Operation>
  KOKKOS_FORCEINLINE_FUNCTION static T reduce(T value, Operation operation) {
    KEYFOLD_UNROLL
    for (int bit = 1; bit < Width; bit *= 2) value = operation(value, across(value, bit));
    return value;
  }
};

/// Aborts if the kernel's policy has another vector length, which is a block's first size.
KOKKOS_FORCEINLINE_FUNCTION void require_vector_length([[maybe_unused]] int length) {
#if defined(KEYFOLD_COMPILING_CUDA) || defined(KEYFOLD_COMPILING_HIP)
  if (static_cast<int>(blockDim.x) != length)
    Kokkos::abort("Keyfold::LaneGroup: the policy needs the group's vector_length");
#endif
}

/// Whether another lane is known to be passing the same `address` at this moment.
KOKKOS_FORCEINLINE_FUNCTION bool lanes_meet_at([[maybe_unused]] const void* address) {
#if defined(KEYFOLD_COMPILING_CUDA) && __CUDA_ARCH__ >= 700
  return popcount(__match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(address))) > 1;
#else
  return false;
#endif
}

/// A barrier for the vector lanes of the calling thread, whatever their number. Kokkos has none.
/// On CUDA it joins them at the end of a `single`; on HIP that is a bare branch.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void join_vector_lanes([[maybe_unused]] const Team& team) {
#ifdef KEYFOLD_COMPILING_HIP
  Wavefront::barrier();  // which waits for no other lane
#else
  Kokkos::single(Kokkos::PerThread(team), [] {});
#endif
}

}  // namespace Keyfold::detail
