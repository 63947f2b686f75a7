#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Arena.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/detail/add/MergePath.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// The steps of merging a short piece, a bit for each: it takes an entry of A, of B or of both, or
/// it ends a row.
struct MergeSteps {
  static constexpr int steps = 32;

  std::uint32_t in_a;
  std::uint32_t in_b;
  std::uint32_t ends_row;
};

template <class Index, class Offset, bool Traced>
struct CountUnion {
  MergePath<Index, Offset> path;
  MergeSteps* traces;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    MergeSteps trace{};
    std::uint32_t step = 1;
    const auto note = [&](bool in_a, bool in_b) {
      trace.in_a |= in_a ? step : 0;
      trace.in_b |= in_b ? step : 0;
      trace.ends_row |= in_a || in_b ? 0 : step;
      step *= 2;
    };
    path.starts[piece] = path.merge(
        piece, 0, [&](std::int64_t, Index, Sources<Offset> from) { note(from.in_a, from.in_b); },
        [&](Index, std::int64_t) { note(false, false); });
    if constexpr (Traced) traces[piece] = trace;
  }
};

/// A GPU fills with a thread to each step of a trace, so that neighbours write side by side.
template <class Index, class Offset, class Use>
struct FollowTraces {
  MergePath<Index, Offset> path;
  const MergeSteps* traces;
  Offset* row_map;
  Index* entries;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const auto piece = static_cast<std::uint64_t>(thread) / MergeSteps::steps;
    const auto step = static_cast<int>(static_cast<std::uint64_t>(thread) % MergeSteps::steps);
    const auto [in_a, in_b, ends_row] = traces[piece];
    const auto cut = path.cuts[piece];
    const std::int64_t place = path.starts[piece] + popcount_below(in_a | in_b, step);
    const Sources<Offset> from{static_cast<Offset>(cut.a + popcount_below(in_a, step)),
                               static_cast<Offset>(cut.b + popcount_below(in_b, step)),
                               (in_a >> step & 1) != 0, (in_b >> step & 1) != 0};
    if (from.in_a || from.in_b) {
      entries[place] = from.in_a ? path.a.entries[from.a] : path.b.entries[from.b];
      use(place, from);
    } else if ((ends_row >> step & 1) != 0) {
      row_map[cut.row + popcount_below(ends_row, step) + 1] = static_cast<Offset>(place);
    }
    if (thread == 0) row_map[0] = 0;
  }
};

template <class Index, class Offset, class Use>
struct FillUnion {
  MergePath<Index, Offset> path;
  Offset* row_map;
  Index* entries;
  Use use;

  KOKKOS_FUNCTION void operator()(std::int64_t piece) const {
    if (piece == 0) row_map[0] = 0;
    path.merge(
        piece, path.starts[piece],
        [to = entries, use_here = use](std::int64_t place, Index column, Sources<Offset> sources) {
          to[place] = column;
          use_here(place, sources);
        },
        [this](Index row, std::int64_t place) { row_map[row + 1] = static_cast<Offset>(place); });
  }
};

/// The counted union of A and B, which have one shape, checked patterns and sorted rows.
template <class ExecutionSpace, SparseMatrix Matrix>
class Union {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  using Cut = typename MergePath<Index, Offset>::Cut;

  static constexpr bool traced = !is_cpu<ExecutionSpace>;
  /// A CPU should seldom search.
  static constexpr std::int64_t length = traced ? MergeSteps::steps : 8192;

 public:
  Union(const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : count_((static_cast<std::int64_t>(extents_of(A).rows + A.nnz() + B.nnz()) / length) + 1),
        path_{.a = pattern_of(A), .b = pattern_of(B), .length = length},
        memory_(allocate_arrays<Space>(exec, "Keyfold::add::workspace", [&](HostArena& arena) {
          path_.cuts = arena.take<Cut>(count_ + 1);
          path_.starts = arena.take<std::int64_t>(count_);
          traces_ = arena.take<MergeSteps>(traced ? count_ : 0);
        })) {
    Kokkos::parallel_for("Keyfold::add::cut", range(exec, count_ + 1), path_);
    Kokkos::parallel_for("Keyfold::add::count", range(exec, count_),
                         CountUnion<Index, Offset, traced>{path_, traces_});
    std::int64_t nnz = 0;
    counts_to_starts(exec, "Keyfold::add::starts", path_.starts, count_, nnz);
    check_nnz_fits<Offset>(nnz, "Keyfold::add");
    row_map = allocate<Offset, Space>(exec, "Keyfold::add::row_map", extents_of(A).rows + 1);
    entries = allocate<Index, Space>(exec, "Keyfold::add::entries", nnz);
  }

  /// Writes the pattern, calls `use(place, sources)` for each entry, and waits.
  template <class Use>
  void fill(const ExecutionSpace& exec, const Use& use) const {
    if constexpr (traced) {
      Kokkos::parallel_for(
          "Keyfold::add::fill", range(exec, count_ * length),
          FollowTraces<Index, Offset, Use>{path_, traces_, row_map.data(), entries.data(), use});
    } else {
      Kokkos::parallel_for(
          "Keyfold::add::fill", range(exec, count_),
          FillUnion<Index, Offset, Use>{path_, row_map.data(), entries.data(), use});
    }
    exec.fence("Keyfold::add::release");
  }

  Kokkos::View<Offset*, Space> row_map;
  Kokkos::View<Index*, Space> entries;

 private:
  std::int64_t count_;
  MergePath<Index, Offset> path_;
  MergeSteps* traces_ = nullptr;
  Kokkos::View<std::byte*, Space> memory_;
};

}  // namespace Keyfold::detail
