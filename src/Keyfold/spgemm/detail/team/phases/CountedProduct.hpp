#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/engine/Bytes.hpp>
#include <Keyfold/spgemm/detail/front/Checks.hpp>
#include <Keyfold/spgemm/detail/team/analysis/AnalyseRows.hpp>
#include <Keyfold/spgemm/detail/team/analysis/InspectOperands.hpp>
#include <Keyfold/spgemm/detail/team/phases/ClassifyRows.hpp>
#include <Keyfold/spgemm/detail/team/phases/CountRows.hpp>
#include <Keyfold/spgemm/detail/team/phases/FillMergedRows.hpp>
#include <Keyfold/spgemm/detail/team/phases/FillRows.hpp>
#include <Keyfold/spgemm/detail/team/phases/PackedRows.hpp>
#include <Keyfold/spgemm/detail/team/phases/SumInOrder.hpp>
#include <Keyfold/spgemm/detail/team/wide/WideRows.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace Keyfold::detail::team {

/// A product whose rows are checked, counted and classified, ready to be filled any number of
/// times. It points into the patterns of A and B and into the workspace.
///
/// The kernels pass their list sizes on in device memory, so the host waits once, for nnz(C).
template <class ExecutionSpace, class Matrix>
class CountedProduct {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;
  using TileList = typename TiledRows<Index, Offset>::List;

 public:
  CountedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                 Workspace<MemorySpace>& workspace, bool in_order = false)
      : in_order_(in_order),
        device_(limits_of(exec)),
        operands_{pattern_of(A), pattern_of(B)},
        thresholds_(choose_thresholds(device_, operands_)),
        row_map_(allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map",
                                               extents_of(A).rows + 1)) {
    lay_out_tables(exec, workspace);
    count(exec);
    if (counters_.stats.faults != 0) refuse_operands(exec, A, B);
    if (const Index wide = counters_.to_fill[WorkerClass::wide]; wide > 0) {
      counters_.nnz += wide_
                           .emplace(exec, operands_, tables_, row_map_.data(), wide, b_is_sorted(),
                                    product_bytes(A, B, nnz()) / 2, workspace)
                           .nnz();
    }
    check_nnz_fits<Offset>(counters_.nnz);
    launch_teams("Keyfold::spgemm::row_map", exec, chunks_in_use(),
                 CountsToOffsets<Index, Offset>{A.rows(), tables_, row_map_.data()});
  }

  [[nodiscard]] std::size_t nnz() const { return counters_.nnz; }
  [[nodiscard]] const auto& row_map() const { return row_map_; }

  [[nodiscard]] bool b_is_sorted() const { return counters_.stats.sorted(); }
  [[nodiscard]] auto wide_rows() const {
    return wide_ ? wide_->rows() : std::span<const WideRow<Index>>{};
  }
  [[nodiscard]] TiledRows<Index, Offset> tiled() const {
    return CountHeuristic<Index>(operands_.b, counters_.stats).usable(tiled_);
  }
  [[nodiscard]] const auto& tables() const { return tables_; }
  [[nodiscard]] const auto& thresholds() const { return thresholds_; }

  /// Writes C's columns unless `entries` is null, and its values if there is arithmetic.
  template <class Arithmetic>
  void fill(const ExecutionSpace& exec, Index* entries, const Arithmetic& values) const {
    if (wide_ && (entries != nullptr || !in_order_)) wide_->fill(exec, entries, values);
    launch_teams("Keyfold::spgemm::fill_rows", exec, WorkItems<Index>{counters_.to_fill}.size(),
                 FillRows<Index, Offset, Arithmetic>{.operands = operands_,
                                                     .sorted = b_is_sorted(),
                                                     .in_order = in_order_,
                                                     .tiled = tiled(),
                                                     .tables = tables_,
                                                     .thresholds = thresholds_,
                                                     .sizes = counters_.to_fill,
                                                     .row_map = row_map_.data(),
                                                     .entries = entries,
                                                     .values = values},
                 thresholds_.team_bytes);
    for (const WorkerClass kind : {WorkerClass::packed_long, WorkerClass::packed}) {
      if (!has(kind)) continue;
      FillPackedRows<Index, Offset, Arithmetic>{.operands = operands_,
                                                .classes = tables_.classes,
                                                .kind = kind,
                                                .chunks = packed_chunks(kind),
                                                .row_map = row_map_.data(),
                                                .entries = entries,
                                                .values = values}
          .run(exec);
    }
    if (has(WorkerClass::merged)) {
      using Kernel = FillMergedRows<Index, Offset, Arithmetic>;
      launch_teams<resident_merge_teams>("Keyfold::spgemm::fill_merged", exec,
                                         device_.league_for(operands_.a.rows),
                                         Kernel{.operands = operands_,
                                                .classes = tables_.classes,
                                                .row_map = row_map_.data(),
                                                .entries = entries,
                                                .values = values},
                                         Kernel::scratch_bytes);
    }
  }

  /// After `fill`, replaces the sums that are not reproducible.
  template <class Arithmetic>
  void put_in_order(const ExecutionSpace& exec, const Pattern<Index, Offset>& c,
                    const Arithmetic& values) const {
    if (wide_ || has(WorkerClass::heavy) || has(WorkerClass::team) ||
        (has(WorkerClass::group) && !b_is_sorted())) {
      SumInOrder<Index, Offset, Arithmetic>{operands_, b_is_sorted(), c, values, tables_.classes}
          .run(exec);
    }
  }

 private:
  [[nodiscard]] bool has(WorkerClass kind) const {
    return (counters_.classes >> static_cast<unsigned>(kind) & 1U) != 0;
  }

  [[nodiscard]] RowChunks packed_chunks(WorkerClass kind = WorkerClass::packed) const {
    return {device_, static_cast<std::int64_t>(operands_.a.rows),
            thresholds_.packed_width * (kind == WorkerClass::packed ? 1 : 2)};
  }

  /// B gets tiles if they may pay, and leave half of the limit.
  void lay_out_tables(const ExecutionSpace& exec, Workspace<MemorySpace>& workspace) {
    const auto rows = static_cast<std::size_t>(operands_.a.rows);
    // No more rows have terms than A has entries.
    const auto listed = std::min(rows, static_cast<std::size_t>(operands_.a.nnz));
    const auto chunks = std::clamp<std::size_t>(rows / threads_per_team, 1, 2 * device_.teams);
    bool compress = may_compress();
    const auto cut = [&](HostArena& arena) {
      tables_ = {arena, rows, listed, chunks};
      if (compress)
        tiled_ = {arena.take<Tile<Index>>(operands_.b.nnz), arena.take<TileList>(operands_.b.rows)};
    };
    compress = compress && measure(cut) <= workspace.limit() / 2;
    lay_out(exec, workspace, row_buffer, cut);
  }

  void count(const ExecutionSpace& exec) {
    const auto& [a, b] = operands_;
    const InspectPatterns<ExecutionSpace, Index, Offset> inspect{
        b, a == b ? Pattern<Index, Offset>{} : a};
    const std::int64_t steps = inspect.policy(exec).end();
    set_to_zero<MemorySpace>(exec, tables_.counters, 1);
    launch_teams(
        "Keyfold::spgemm::inspect", exec, device_.league_for(steps, threads_per_team, 2),
        InspectOperands<ExecutionSpace, Index, Offset>{inspect, steps, &tables_.counters->stats});

    Offset* counts = row_map_.data();
    launch_teams("Keyfold::spgemm::analyse_rows", exec,
                 device_.league_for(tiled_.tiles != nullptr ? std::max(a.rows, b.rows) : a.rows),
                 AnalyseRows<Index, Offset>{.operands = operands_,
                                            .tables = tables_,
                                            .thresholds = thresholds_,
                                            .tiled = tiled_,
                                            .counts = counts});
    if (thresholds_.packed_terms > 0) {
      CountPackedRows<Index, Offset>{.operands = operands_,
                                     .tables = tables_,
                                     .thresholds = thresholds_,
                                     .chunks = packed_chunks(),
                                     .counts = counts}
          .run(exec);
    }
    const RowCounter<Index, Offset> counter{
        .operands = operands_, .tables = tables_, .tiled = tiled_, .counts = counts};
    launch_teams("Keyfold::spgemm::count_rows", exec, device_.league_for(tables_.list_length, 1),
                 CountRows<Index, Offset>{counter, thresholds_}, thresholds_.team_bytes);
    launch_teams("Keyfold::spgemm::classify_rows", exec, chunks_in_use(),
                 ClassifyRows<Index, Offset, Value>{
                     .a = a, .tables = tables_, .thresholds = thresholds_, .counts = counts});
    read_back<MemorySpace>(exec, "Keyfold::spgemm::read_nnz", &counters_, tables_.counters);
  }

  [[nodiscard]] bool may_compress() const {
    const auto& [a, b] = operands_;
    return b.nnz / least_compressed_length >= static_cast<Offset>(b.rows) &&
           a.nnz / least_compressed_uses >= static_cast<Offset>(b.rows);
  }

  [[nodiscard]] int chunks_in_use() const {
    return operands_.a.rows == 0
               ? 1
               : static_cast<int>(divide_up<std::int64_t>(operands_.a.rows, tables_.chunk_rows));
  }

  bool in_order_;  ///< whether the sums must be reproducible
  Device device_;
  Operands<Index, Offset> operands_;
  ClassThresholds thresholds_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  RowTables<Index> tables_;
  TiledRows<Index, Offset> tiled_;
  SymbolicCounters<Index> counters_;
  std::optional<WideRows<ExecutionSpace, Matrix>> wide_;
};

}  // namespace Keyfold::detail::team
