#pragma once

#include <Keyfold/backend/Compiler.hpp>
#include <Keyfold/backend/gpu/Machine.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>

// A fingerprint is a 64-bit hash of a pattern. It shows a change after one read of the pattern,
// where a comparison would take two, and a copy to compare with.
//
// Each block of 16 bytes is hashed with its position, and the hashes are added up. So any number
// of threads, in any order, get the same fingerprint.

namespace Keyfold::detail {

/// The fingerprints of up to four patterns, which one kernel takes.
struct Fingerprints {
  static constexpr int most = 4;

  std::uint64_t of[most]{};

  KOKKOS_FUNCTION void operator+=(const Fingerprints& other) {
    KEYFOLD_UNROLL
    for (int i = 0; i < most; ++i) of[i] += other.of[i];
  }
};

template <class ExecutionSpace, class Index, class Offset>
struct TakeFingerprints {
  using value_type = Fingerprints;
  static constexpr int block_bytes = 16;

  Kokkos::Array<Pattern<Index, Offset>, Fingerprints::most> patterns;
  std::int64_t threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread, Fingerprints& sums) const {
    // Apart, so that an offset and a column at one position are hashed differently.
    constexpr std::uint64_t first_of_row_map = std::uint64_t{1} << 61;
    constexpr std::uint64_t first_of_entries = 1;
    KEYFOLD_UNROLL
    for (int i = 0; i < Fingerprints::most; ++i) {
      const auto& pattern = patterns[i];
      sums.of[i] += share_of(thread, pattern.row_map, offsets_in(pattern), first_of_row_map) +
                    share_of(thread, pattern.entries, entries_in(pattern), first_of_entries);
    }
  }

  KOKKOS_FUNCTION static std::int64_t offsets_in(const Pattern<Index, Offset>& pattern) {
    const auto rows = static_cast<std::int64_t>(pattern.rows);
    return pattern.row_map == nullptr || rows == 0 ? 0 : rows + 1;
  }

  KOKKOS_FUNCTION static std::int64_t entries_in(const Pattern<Index, Offset>& pattern) {
    return pattern.entries == nullptr ? 0 : static_cast<std::int64_t>(pattern.nnz);
  }

 private:
  /// A CPU's thread takes a stretch of the blocks, and a GPU's threads take them in turn.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t share_of(
      std::int64_t thread, const T* items, std::int64_t count, std::uint64_t first_position) const {
    constexpr int per_block = block_bytes / sizeof(T);
    const std::int64_t blocks = count / per_block;
    constexpr bool stretches = is_cpu<ExecutionSpace>;
    const std::int64_t first = stretches ? blocks * thread / threads : thread;
    const std::int64_t end = stretches ? blocks * (thread + 1) / threads : blocks;
    std::uint64_t sum = 0;
    for (std::int64_t block = first; block < end; block += stretches ? 1 : threads) {
      sum += hash(items + (block * per_block), first_position + block);
    }
    if (const int rest = count % per_block; thread == 0 && rest > 0) {
      T padded[per_block];
      KEYFOLD_UNROLL
      for (int i = 0; i < per_block; ++i) padded[i] = i < rest ? items[count - rest + i] : 0;
      sum += hash(padded, first_position + blocks);
    }
    return sum;
  }

  /// Multiplies the two halves of a block, each disguised by the position, and folds the product.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t hash(const T* block, std::uint64_t position) {
    std::uint64_t halves[2];
    __builtin_memcpy(halves, __builtin_assume_aligned(block, sizeof(T)), block_bytes);
    // The fractional parts of the golden ratio and of the square root of 3.
    const __uint128_t product =
        static_cast<__uint128_t>(halves[0] ^ (position * 0x9E3779B97F4A7C15U)) *
        (halves[1] ^ (position * 0xBB67AE8584CAA73BU));
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
};

/// Reads the patterns, which it does not trust, and waits for their fingerprints. That of a pattern
/// is the sum of those of its two arrays, and a null array counts as zero. A pattern that is given
/// twice is read once.
template <class ExecutionSpace, class Index, class Offset>
Fingerprints fingerprints_of(
    const ExecutionSpace& exec,
    const Kokkos::Array<Pattern<Index, Offset>, Fingerprints::most>& patterns) {
  using Kernel = TakeFingerprints<ExecutionSpace, Index, Offset>;
  // Fewer items are not worth waking a CPU's thread for, or a GPU thread's part in the reduction.
  constexpr std::int64_t least_items = is_cpu<ExecutionSpace> ? 16384 : 16;

  const auto first_like = [&](int i) {
    return std::find(patterns.data(), patterns.data() + i, patterns[i]) - patterns.data();
  };
  Kernel kernel{};
  std::int64_t items = 0;
  for (int i = 0; i < Fingerprints::most; ++i) {
    if (first_like(i) < i) continue;
    kernel.patterns[i] = patterns[i];
    items += Kernel::offsets_in(patterns[i]) + Kernel::entries_in(patterns[i]);
  }
  kernel.threads = std::clamp<std::int64_t>(items / least_items, 1, exec.concurrency());
  Fingerprints sums;
  Kokkos::parallel_reduce("Keyfold::plan::fingerprints", range(exec, kernel.threads), kernel, sums);
  for (int i = 0; i < Fingerprints::most; ++i) sums.of[i] = sums.of[first_like(i)];
  return sums;
}

}  // namespace Keyfold::detail
