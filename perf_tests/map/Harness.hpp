#pragma once

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace Keyfold::bench {

using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
using Array = Kokkos::View<T*, Exec::memory_space>;

inline auto items(std::int64_t count) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(0, count);
}

/// Shuffles the numbers below 2^48 among themselves.
KOKKOS_INLINE_FUNCTION std::uint64_t shuffled(std::uint64_t x) {
  for (int round = 0; round < 3; ++round) {
    x = ((x + 1) * 0xB492B66FBE98F273U) & ((std::uint64_t{1} << 48) - 1);
    x ^= x >> 24;
  }
  return x;
}

/// Whether the first `count` items agree.
template <class T>
bool same(const Array<T>& a, const Array<T>& b, std::int64_t count) {
  std::int64_t differences = 0;
  Kokkos::parallel_reduce(
      items(count), KOKKOS_LAMBDA(std::int64_t i, std::int64_t& sum) { sum += a(i) != b(i); },
      differences);
  return differences == 0;
}

/// Times `work` up to the end of a fence, each time after an untimed `prepare`, and reports the
/// median as well. The benchmark and the program fail unless the last result is `right`.
void measure(benchmark::State& state, const std::function<void()>& prepare,
             const std::function<void()>& work, const std::function<bool()>& right);

/// Registers `run` once for each size, which it gets as `state.range(0)`.
void add(const std::string& name, const std::vector<std::int64_t>& sizes,
         const std::function<void(benchmark::State&)>& run);

void add_map_benchmarks();
void add_coordinate_benchmarks();
void add_scan_benchmarks();

}  // namespace Keyfold::bench
