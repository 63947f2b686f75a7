// keyfold-bench-accumulator [FILE.mtx...]: inserts a second into a table in scratch memory,
// clearing included. A benchmark's name is case/table/stream.

#include "Fold.hpp"
#include "Stream.hpp"
#include "Tables.hpp"

#include <Keyfold/io/MatrixMarket.hpp>

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <type_traits>

namespace bench {
namespace {

using Keyfold::Modulo;
using Keyfold::Pow2Mask;

constexpr int group_step = on_cpu ? 1 : 32;

/// Enters every table on one stream.
template <class S, Ending ending, int Step = group_step>
void enter(const std::string& name, const std::string& stream_name,
           const std::shared_ptr<const Stream>& stream) {
  const auto add = [&]<class Table>(std::type_identity<Table>, const std::string& table) {
    const auto body = [stream](benchmark::State& state) {
      Fold<S, Table, Step, ending>::time(state, *stream);
    };
    auto* entry =
        benchmark::RegisterBenchmark((name + "/" + table + "/" + stream_name).c_str(), body);
    if (!on_cpu) entry->UseRealTime();
  };
  using Alone = std::conditional_t<on_cpu, Keyfold::Sequential, Keyfold::DistinctKeys>;
  const std::string alone = on_cpu ? "Sequential" : "DistinctKeys";
  if constexpr (Step == group_step) {
    add(std::type_identity<KeyfoldTable<S, Keyfold::LanesTogether, Pow2Mask>>{}, "LanesTogether");
  }
  add(std::type_identity<KeyfoldTable<S, Alone, Modulo>>{}, alone);
  add(std::type_identity<KeyfoldTable<S, Keyfold::Concurrent, Modulo>>{}, "Concurrent");
  if constexpr (!on_cpu && std::is_same_v<S, Shape<256>> && ending == Ending::none) {
    add(std::type_identity<KeyfoldTable<S, Alone, Pow2Mask>>{}, "DistinctKeys-Pow2Mask");
    add(std::type_identity<KeyfoldTable<S, Keyfold::Concurrent, Pow2Mask>>{},
        "Concurrent-Pow2Mask");
  }
#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS
  if constexpr (ending != Ending::sort)
    add(std::type_identity<KokkosKernelsTable<S>>{}, "KokkosKernels");
#endif
}

/// Enters random streams that fill a quarter, a half and three quarters of the table.
template <class S, Ending ending = Ending::none, int Step = group_step>
void enter_random(const std::string& name) {
  constexpr int step = std::max(Step, 32);
  for (const int load : {25, 50, 75}) {
    const int keys = std::max(S::keys * load / 100 / step, load / 75) * step;
    for (const int uses : {1, 2, 8}) {
      if (keys == 0) continue;
      enter<S, ending, Step>(name, "keys:" + std::to_string(keys) + "/uses:" + std::to_string(uses),
                             std::make_shared<Stream>(random_stream(keys, uses, step)));
    }
  }
}

void enter_all(int files, char** names) {
  enter_random<Shape<256>>("insert");
  enter_random<Shape<256>, Ending::extract>("extract");
  enter_random<Shape<256>, Ending::sort>("sort");
  enter_random<Shape<32>>("size-32");
  enter_random<Shape<1024>>("size-1024");
  enter_random<Shape<4096>>("size-4096");
  enter_random<Shape<256, int, float>>("float");
  enter_random<Shape<256, std::int64_t>>("int64");
  if constexpr (!on_cpu) enter_random<Shape<1024>, Ending::none, 256>("team");
  for (int i = 0; i < files; ++i) {
    const auto A =
        Keyfold::read_matrix_market<Keyfold::CsrMatrix<double, int, Kokkos::HostSpace>>(names[i]);
    if (A.rows() == 0) continue;
    enter<Shape<256>, Ending::none>("rows", std::filesystem::path(names[i]).filename().string(),
                                    std::make_shared<Stream>(stream_of_rows(A, 192, group_step)));
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    benchmark::Initialize(&argc, argv);
    bench::enter_all(argc - 1, argv + 1);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 2;
  }
}
