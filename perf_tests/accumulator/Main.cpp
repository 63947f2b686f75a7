// keyfold-bench-accumulator: inserts a second into a table in scratch memory, clearing included.

#include "Stream.hpp"
#include "Tables.hpp"

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace bench {
namespace {

constexpr int lanes = on_cpu ? 1 : step;
constexpr int threads = on_cpu ? 1 : 8;
constexpr int teams = on_cpu ? 1 : 4096;
constexpr int lists_per_thread = on_cpu ? Stream::lists : 8;

/// Folds lists in turn. With `sum`, it also adds up key times count over each.
template <class Table>
struct Fold {
  const int* items;
  int length;
  std::int64_t* sum;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Keyfold::VectorLanes group(team);
    Table table(team);
    const int first = ((team.league_rank() * threads) + team.team_rank()) * lists_per_thread;
    for (int list = first; list < first + lists_per_thread; ++list) {
      table.clear(team);
      const int* keys = items + (list % Stream::lists * length);
      // The barrier keeps the lanes to one step of distinct keys at a time.
      group.for_each(length, [&](int i) {
        table.insert(keys[i], 1.0);
        group.barrier();
      });
      if (sum != nullptr) {
        group.for_each(capacity, [&](int slot) {
          Kokkos::atomic_add(sum, static_cast<std::int64_t>(table.weight(slot)));
        });
      }
    }
  }
};

template <class Table>
void insert(benchmark::State& state) {
  const Stream stream(static_cast<int>(state.range(0) * capacity / 100 / step * step),
                      static_cast<int>(state.range(1)));
  const auto run = [&](std::int64_t* sum) {
    Kokkos::TeamPolicy<> policy(teams, threads, lanes);
    policy.set_scratch_size(0, Kokkos::PerThread(Table::bytes));
    Kokkos::parallel_for("bench::fold", policy,
                         Fold<Table>{stream.items.data(), stream.length, sum});
    Kokkos::fence("bench::fold");
  };
  constexpr std::int64_t lists = std::int64_t{teams} * threads * lists_per_thread;
  const Kokkos::View<std::int64_t> sum("sum");
  run(sum.data());
  if (Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, sum)() !=
      lists / Stream::lists * stream.checksum) {
    state.SkipWithError("wrong sums");
  }
  while (state.KeepRunning()) run(nullptr);
  state.SetItemsProcessed(state.iterations() * lists * stream.length);
}

template <class Table>
void enter(const std::string& name) {
  auto* entry = benchmark::RegisterBenchmark(name.c_str(), insert<Table>);
  entry->ArgNames({"load", "uses"})->ArgsProduct({{25, 50, 75}, {1, 2, 8}});
  if (!on_cpu) entry->UseRealTime();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  enter<KeyfoldTable<Keyfold::Pow2Mask>>("Pow2Mask");
  enter<KeyfoldTable<Keyfold::Modulo>>("Modulo");
  enter<KeyfoldTable<Keyfold::Pow2Mask, Keyfold::Concurrent>>("Pow2Mask-concurrent");
#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS
  enter<KokkosKernelsTable>("KokkosKernels");
#endif
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
