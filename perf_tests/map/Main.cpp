// keyfold-bench-map: the map, the coordinate map and the scans by key, beside their peers.

#include "Harness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace Keyfold::bench {
namespace {

bool& any_wrong() {
  static bool wrong = false;
  return wrong;
}

}  // namespace

void measure(benchmark::State& state, const std::function<void()>& prepare,
             const std::function<void()>& work, const std::function<bool()>& right) {
  const Exec exec;
  const auto once = [&] {
    if (prepare) prepare();
    exec.fence();
    const auto start = std::chrono::steady_clock::now();
    work();
    exec.fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  once();
  std::vector<double> seconds;
  while (state.KeepRunning()) state.SetIterationTime(seconds.emplace_back(once()));
  std::ranges::sort(seconds);
  state.counters["median_ms"] = 1e3 * seconds[seconds.size() / 2];
  if (!right()) {
    state.SkipWithError("the result is wrong");
    any_wrong() = true;
  }
}

void add(const std::string& name, const std::vector<std::int64_t>& sizes,
         const std::function<void(benchmark::State&)>& run) {
  for (const std::int64_t size : sizes) {
    // A fixed count, since the untimed preparation may take far longer than the work.
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->Arg(size)
        ->Iterations(std::clamp<std::int64_t>(2'000'000 / size, 5, 201) | 1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace Keyfold::bench

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  Keyfold::bench::add_map_benchmarks();
  Keyfold::bench::add_coordinate_benchmarks();
  Keyfold::bench::add_scan_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return Keyfold::bench::any_wrong() ? 1 : 0;
}
