// Int keys and float values, in runs of random lengths with a given mean.

#include "../map/Harness.hpp"

#include <Keyfold/scan/ScanByKey.hpp>

#ifdef KEYFOLD_HAVE_THRUST
#include "../map/Thrust.hpp"

#include <thrust/reduce.h>
#include <thrust/scan.h>
#endif

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace Keyfold::bench {
namespace {

enum class Scan : std::uint8_t { inclusive, exclusive, reduce };

constexpr float initial = 10;

struct Input {
  Scan scan;
  int n;
  Array<int> keys{"keys", n};
  Array<float> values{"values", n};
  Array<int> keys_out{"keys out", scan == Scan::reduce ? n : 0};
  Array<float> out{"out", n};

  Input(Scan operation, std::int64_t count) : scan(operation), n(static_cast<int>(count)) {}
};

/// A run's key is its number. The values are small integers, whose sums are exact in any order.
Input make_input(Scan scan, std::int64_t n, int mean_run) {
  const Input in(scan, n);
  Kokkos::parallel_scan(
      items(n), KOKKOS_LAMBDA(std::int64_t i, int& run, bool final) {
        const std::uint64_t noise = shuffled(i);
        run += i > 0 && noise % mean_run == 0;
        if (!final) return;
        in.keys(i) = run;
        in.values(i) = static_cast<float>(noise >> 45) - 3;
      });
  return in;
}

/// Each run's head goes through its run.
bool scanned(const Input& in) {
  std::int64_t wrong = 0;
  Kokkos::parallel_reduce(
      items(in.n),
      KOKKOS_LAMBDA(std::int64_t head, std::int64_t& count) {
        const int run = in.keys(head);
        if (head > 0 && in.keys(head - 1) == run) return;
        float sum = 0;
        for (std::int64_t i = head; i < in.n && in.keys(i) == run; ++i) {
          if (in.scan == Scan::exclusive) count += in.out(i) != initial + sum;
          sum += in.values(i);
          if (in.scan == Scan::inclusive) count += in.out(i) != sum;
        }
        if (in.scan == Scan::reduce) count += in.out(run) != sum || in.keys_out(run) != run;
      },
      wrong);
  return wrong == 0;
}

void time_keyfold(benchmark::State& state, const Input& in) {
  const Exec exec;
  const auto work = [&] {
    if (in.scan == Scan::inclusive) inclusive_scan_by_key(exec, in.keys, in.values, in.out);
    if (in.scan == Scan::exclusive)
      exclusive_scan_by_key(exec, in.keys, in.values, in.out, initial);
    if (in.scan == Scan::reduce) reduce_by_key(exec, in.keys, in.values, in.keys_out, in.out);
  };
  measure(state, {}, work, [&] { return scanned(in); });
}

#ifdef KEYFOLD_HAVE_CUB
/// With its temporary memory at hand and an int for the count. The number of runs is read back.
void time_peer(benchmark::State& state, const Input& in) {
  const Exec exec;
  const Kokkos::View<int, Exec::memory_space> runs("runs");
  const int* keys = in.keys.data();
  const float* values = in.values.data();
  std::size_t bytes = 0;
  const auto call = [&](void* memory) {
    const cuda::std::equal_to<> equal;
    if (in.scan == Scan::inclusive) {
      cub::DeviceScan::InclusiveSumByKey(memory, bytes, keys, values, in.out.data(), in.n, equal,
                                         exec.cuda_stream());
    } else if (in.scan == Scan::exclusive) {
      cub::DeviceScan::ExclusiveScanByKey(memory, bytes, keys, values, in.out.data(),
                                          cuda::std::plus<>{}, initial, in.n, equal,
                                          exec.cuda_stream());
    } else {
      cub::DeviceReduce::ReduceByKey(memory, bytes, keys, in.keys_out.data(), values, in.out.data(),
                                     runs.data(), cuda::std::plus<>{}, in.n, exec.cuda_stream());
      int count = 0;
      Kokkos::deep_copy(exec, count, runs);
    }
  };
  call(nullptr);
  const Array<char> memory("cub", bytes);
  measure(state, {}, [&] { call(memory.data()); }, [&] { return scanned(in); });
}
#elif defined(KEYFOLD_HAVE_THRUST)
void time_peer(benchmark::State& state, const Input& in) {
  WarmAllocator memory;
  const int* keys = in.keys.data();
  const float* values = in.values.data();
  const auto work = [&] {
    if (in.scan == Scan::inclusive) {
      thrust::inclusive_scan_by_key(memory.policy(), keys, keys + in.n, values, in.out.data());
    } else if (in.scan == Scan::exclusive) {
      thrust::exclusive_scan_by_key(memory.policy(), keys, keys + in.n, values, in.out.data(),
                                    initial);
    } else {
      thrust::reduce_by_key(memory.policy(), keys, keys + in.n, values, in.keys_out.data(),
                            in.out.data());
    }
  };
  measure(state, {}, work, [&] { return scanned(in); });
}
#endif

}  // namespace

void add_scan_benchmarks() {
  const std::vector<std::int64_t> sizes{1'000, 100'000, 10'000'000, 100'000'000};
  for (const auto& operation : {std::pair{"inclusive", Scan::inclusive},
                                {"exclusive", Scan::exclusive},
                                {"reduce", Scan::reduce}}) {
    for (const int mean_run : {8, 1000}) {
      const auto add_for = [&](const char* method, auto* time) {
        const Scan scan = operation.second;
        add("scan/" + std::string(operation.first) + "/runs_of_" + std::to_string(mean_run) + "/" +
                method,
            sizes, [=](auto& state) { time(state, make_input(scan, state.range(0), mean_run)); });
      };
      add_for("Keyfold", time_keyfold);
#ifdef KEYFOLD_HAVE_CUB
      add_for("CUB", time_peer);
#elif defined(KEYFOLD_HAVE_THRUST)
      add_for("Thrust", time_peer);
#endif
    }
  }
}

}  // namespace Keyfold::bench
