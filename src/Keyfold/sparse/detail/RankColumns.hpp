#pragma once

#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/sparse/detail/Loops.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

// A transpose for GPUs. Atomics gather each column's entries in any order, and each entry then
// counts those that belong before it. That takes the square of a column's length, but in loads
// that all lanes share.

namespace Keyfold::detail {

/// The pattern of a transpose, and where in the original each entry is.
template <SparseMatrix Matrix>
struct TransposedPattern {
  Kokkos::View<typename Matrix::offset_type*, typename Matrix::memory_space> row_map;
  Kokkos::View<typename Matrix::index_type*, typename Matrix::memory_space> entries;
  Kokkos::View<typename Matrix::offset_type*, typename Matrix::memory_space> origins;
};

template <class Index, class Offset>
struct RankColumns {
  struct Count {};
  struct Order {};

  Pattern<Index, Offset> a;
  Offset* starts;
  Index* entries;
  Offset* origins;  ///< at first, each entry's place within its column
  Offset* gathered;
  Index* gathered_rows;

  /// Counts the columns, and the pairs of entries that share one.
  KOKKOS_FUNCTION void operator()(Count, std::int64_t entry, double& pairs) const {
    origins[entry] = Kokkos::atomic_fetch_add(starts + a.entries[entry], Offset{1});
    pairs += static_cast<double>(origins[entry]);
  }

  KOKKOS_FUNCTION void operator()(Index row, Offset entry) const {
    const Offset to = starts[a.entries[entry]] + origins[entry];
    gathered[to] = entry;
    gathered_rows[to] = row;
  }

  KOKKOS_FUNCTION void operator()(Order, std::int64_t from) const {
    const Offset entry = gathered[from];
    const Index column = a.entries[entry];
    Offset to = starts[column];
    for (Offset other = to, end = starts[column + 1]; other < end; ++other) {
      to += gathered[other] < entry ? 1 : 0;
    }
    origins[to] = entry;
    entries[to] = gathered_rows[from];
  }
};

/// Gives nothing, and has waited, if the columns are so long that sorting is faster.
template <class ExecutionSpace, SparseMatrix Matrix>
std::optional<TransposedPattern<Matrix>> rank_columns(const ExecutionSpace& exec, const Matrix& A) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  // Comparisons that cost as much as sorting an entry, and as the launches of a sort.
  constexpr double pairs_per_entry = 512;
  constexpr double pairs_per_sort = 1e8;

  const std::size_t nnz = A.nnz();
  const std::size_t starts = static_cast<std::size_t>(A.columns()) + 1;
  const TransposedPattern<Matrix> t{
      allocate<Offset, Space>(exec, "Keyfold::transpose::row_map", starts),
      allocate<Index, Space>(exec, "Keyfold::transpose::entries", nnz),
      allocate<Offset, Space>(exec, "Keyfold::transpose::origins", nnz)};
  const auto gathered = allocate<Offset, Space>(exec, "Keyfold::transpose::gathered", nnz);
  const auto rows = allocate<Index, Space>(exec, "Keyfold::transpose::rows", nnz);
  using Steps = RankColumns<Index, Offset>;
  const Steps steps{pattern_of(A),    t.row_map.data(), t.entries.data(),
                    t.origins.data(), gathered.data(),  rows.data()};

  set_to_zero<Space>(exec, steps.starts, starts);
  double pairs = 0;
  Kokkos::parallel_reduce("Keyfold::transpose::count", range<typename Steps::Count>(exec, nnz),
                          steps, pairs);
  if (pairs > (pairs_per_entry * static_cast<double>(nnz)) + pairs_per_sort) {
    return std::nullopt;
  }
  Kokkos::parallel_scan("Keyfold::transpose::row_map", range(exec, starts),
                        CountsToStarts<Offset>{steps.starts});
  for_each_entry(exec, "Keyfold::transpose::gather", steps.a, steps);
  Kokkos::parallel_for("Keyfold::transpose::order", range<typename Steps::Order>(exec, nnz), steps);
  exec.fence("Keyfold::transpose::release");
  return t;
}

}  // namespace Keyfold::detail
