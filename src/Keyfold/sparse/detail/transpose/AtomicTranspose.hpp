#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/pattern/Entries.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/sparse/pattern/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

// A transpose for GPUs. Atomics gather each column's entries in any order, and each entry then
// counts those that belong before it. That takes the square of a column's length, but in loads
// that all lanes share.

namespace Keyfold::detail {

/// Checks a pattern, and gives each entry some place within its column.
template <class ExecutionSpace, class Index, class Offset>
struct TakePlaces {
  struct Totals {
    double faults;
    double pairs;  ///< of entries that share a column

    KOKKOS_FUNCTION void operator+=(const Totals& other) {
      faults += other.faults;
      pairs += other.pairs;
    }
  };
  using value_type = Totals;
  using Inspect = InspectPatterns<ExecutionSpace, Index, Offset>;
  static constexpr std::int64_t grain = Inspect::grain;

  Inspect inspect;
  Offset* counts;
  Offset* places;

  KOKKOS_FUNCTION void operator()(std::int64_t step, Totals& totals) const {
    using Unsigned = std::make_unsigned_t<Index>;
    const auto& a = inspect.studied;
    PatternStats stats;
    inspect(step, stats);
    totals.faults += static_cast<double>(stats.faults);
    Offset taken[grain] = {};
    KEYFOLD_UNROLL
    for (std::int64_t i = 0; i < grain; ++i) {
      const std::int64_t entry = (step * grain) + i;
      if (entry < static_cast<std::int64_t>(a.nnz) &&
          static_cast<Unsigned>(a.entries[entry]) < static_cast<Unsigned>(a.columns)) {
        taken[i] = Kokkos::atomic_fetch_add(counts + a.entries[entry], Offset{1});
      }
    }
    KEYFOLD_UNROLL
    for (std::int64_t i = 0; i < grain; ++i) {
      if (const std::int64_t entry = (step * grain) + i; entry < static_cast<std::int64_t>(a.nnz)) {
        places[entry] = taken[i];
        totals.pairs += static_cast<double>(taken[i]);
      }
    }
  }
};

template <class Index, class Offset>
struct alignas(2 * sizeof(Index)) Gathered {
  Offset entry;
  Index row;
};

template <class Index, class Offset, class Move>
struct AtomicTranspose {
  const Index* columns;
  const Offset* starts;
  Offset* places = nullptr;
  Gathered<Index, Offset>* gathered = nullptr;
  Move move;

  KOKKOS_FUNCTION void operator()(Index row, Offset entry) const {
    gathered[starts[columns[entry]] + places[entry]] = {entry, row};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t from) const {
    const auto [entry, row] = gathered[from];
    Offset to = starts[columns[entry]];
    for (Offset other = to, end = starts[columns[entry] + 1]; other < end; ++other) {
      to += gathered[other].entry < entry ? 1 : 0;
    }
    move(to, row, entry);
  }
};

/// As transpose_by_counting, after checking `A`. It moves nothing and returns no row map if the
/// columns are so long that sorting is faster.
template <class ExecutionSpace, SparseMatrix Matrix, class Move>
auto transpose_by_atomics(const ExecutionSpace& exec, const std::string& subject, const Matrix& A,
                          const Move& move) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  // Comparisons that cost as much as sorting an entry, and as the launches of a sort.
  constexpr double pairs_per_entry = 512;
  constexpr double pairs_per_sort = 1e8;

  const std::size_t nnz = A.nnz();
  auto starts = allocate<Offset, Space>(exec, "Keyfold::transpose::row_map",
                                        static_cast<std::size_t>(A.columns()) + 1);
  set_to_zero<Space>(exec, starts.data(), starts.size());
  AtomicTranspose<Index, Offset, Move> steps{
      .columns = A.entries().data(), .starts = starts.data(), .move = move};
  const auto memory =
      allocate_arrays<Space>(exec, "Keyfold::transpose::workspace", [&](HostArena& arena) {
        steps.places = arena.take<Offset>(nnz);
        steps.gathered = arena.take<Gathered<Index, Offset>>(nnz);
      });

  using Take = TakePlaces<ExecutionSpace, Index, Offset>;
  const Take take{{pattern_of(A), {}}, starts.data(), steps.places};
  typename Take::Totals totals{};
  Kokkos::parallel_reduce("Keyfold::transpose::count", take.inspect.policy(exec), take, totals);
  if (totals.faults != 0) diagnose(exec, subject, A);
  if (totals.pairs > (pairs_per_entry * static_cast<double>(nnz)) + pairs_per_sort) {
    return decltype(starts){};
  }
  counts_to_starts(exec, "Keyfold::transpose::row_map", starts.data(), starts.size());
  for_each_entry(exec, "Keyfold::transpose::gather", pattern_of(A), steps);
  Kokkos::parallel_for("Keyfold::transpose::order", range(exec, nnz), steps);
  exec.fence("Keyfold::transpose::release");
  return starts;
}

}  // namespace Keyfold::detail
