#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/team/AnalyseRows.hpp>
#include <Keyfold/spgemm/detail/team/CountRows.hpp>
#include <Keyfold/spgemm/detail/team/FillRows.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/MergeRows.hpp>
#include <Keyfold/spgemm/detail/team/RowOffsets.hpp>
#include <Keyfold/spgemm/detail/team/WideRows.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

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
  using Wide = WideRows<ExecutionSpace, Matrix>;

 public:
  CountedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                 Workspace<MemorySpace>& workspace)
      : device_(exec),
        operands_{pattern_of(A), pattern_of(B)},
        limits_(choose_limits()),
        row_map_(allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map",
                                               static_cast<std::size_t>(A.rows()) + 1)) {
    const auto rows = static_cast<std::size_t>(A.rows());
    // No more rows have products than A has entries.
    const auto listed = std::min(rows, static_cast<std::size_t>(A.nnz()));
    const auto chunks =
        std::clamp<std::size_t>(rows / device_.threads_per_team(), 1, 2 * device_.teams);
    const std::size_t table_bytes = RowTables<Index>::bytes(rows, listed, chunks);
    const std::size_t tile_bytes =
        Arena<>::bytes_for<Tile<Index>>(B.nnz()) + Arena<>::bytes_for<TileList>(B.rows());
    const bool compress = may_compress() && table_bytes + tile_bytes <= workspace.limit() / 2;
    const std::size_t bytes = table_bytes + (compress ? tile_bytes : 0);
    Arena<> arena(workspace.reserve(exec, row_buffer, bytes), bytes);
    tables_ = RowTables<Index>::in(arena.take<std::byte>(table_bytes), rows, listed, chunks);
    if (compress) {
      tiled_ = {arena.take<Tile<Index>>(B.nnz()), arena.take<TileList>(B.rows())};
    }
    count(exec, listed);
    if (tally_.findings.faults != 0) {
      refuse_operands(exec, A, B);
    }
    if (const Index wide = tally_.counters.to_fill[RowClass::wide]; wide > 0) {
      tally_.counters.nnz += wide_.count(context(exec), wide, tally_.findings.sorted(),
                                         product_bytes(A, B, nnz()) / 2, workspace);
    }
    check_nnz_fits<Offset>(tally_.counters.nnz);
    launch("Keyfold::spgemm::row_map", exec, device_, chunks_in_use(), 0,
           CountsToOffsets<Index, Offset>{A.rows(), tables_, row_map_.data()});
  }

  [[nodiscard]] std::size_t nnz() const { return tally_.counters.nnz; }
  [[nodiscard]] const auto& row_map() const { return row_map_; }

  [[nodiscard]] bool b_is_sorted() const { return tally_.findings.sorted(); }
  [[nodiscard]] const auto& counters() const { return tally_.counters; }

  /// Writes C's columns unless `entries` is null, and its values if there is arithmetic.
  template <class Arithmetic>
  void fill(const ExecutionSpace& exec, Index* entries, const Arithmetic& values) const {
    wide_.fill(context(exec), entries, values);
    const auto& sizes = tally_.counters.to_fill;
    const Index turns = Subteams<lane_width<ExecutionSpace>>::turns(sizes, device_.parts).size();
    launch("Keyfold::spgemm::fill_rows", exec, device_, static_cast<int>(turns), limits_.team_bytes,
           FillRows<Index, Offset, Arithmetic>{
               operands_, tally_.findings.sorted(),
               Forecast<Index>(operands_.b, tally_.findings).usable(tiled_), tables_, limits_,
               sizes, row_map_.data(), entries, values});
    if (tally_.counters.any_merged != 0) {
      using Kernel = FillMerged<Index, Offset, Arithmetic>;
      launch<resident_merge_teams>(
          "Keyfold::spgemm::fill_merged", exec, device_, league_for_rows(operands_.a.rows),
          Kernel::scratch_bytes(device_.threads_per_team()),
          Kernel{operands_, tables_.classes, row_map_.data(), entries, values});
    }
  }

  /// Points later fills at copies of the patterns.
  void read_from(const Operands<Index, Offset>& copies) { operands_ = copies; }

 private:
  void count(const ExecutionSpace& exec, std::size_t listed) {
    const bool square = operands_.a == operands_.b;
    const InspectPatterns<ExecutionSpace, Index, Offset> inspect{
        operands_.b, square ? Pattern<Index, Offset>{} : operands_.a};
    const std::int64_t steps = inspect.policy(exec).end();
    set_to_zero<MemorySpace>(exec, tables_.tally, 1);
    launch(
        "Keyfold::spgemm::inspect", exec, device_,
        device_.league_for(steps, device_.threads_per_team(), 2), 0,
        InspectOperands<ExecutionSpace, Index, Offset>{inspect, steps, &tables_.tally->findings});
    Offset* counts = row_map_.data();
    launch("Keyfold::spgemm::analyse_rows", exec, device_,
           league_for_rows(tiled_.tiles != nullptr ? std::max(operands_.a.rows, operands_.b.rows)
                                                   : operands_.a.rows),
           0, AnalyseRows<Index, Offset>{operands_, tables_, limits_, tiled_, counts});
    launch("Keyfold::spgemm::count_rows", exec, device_,
           device_.league_for(static_cast<std::int64_t>(listed), 1), limits_.team_bytes,
           CountRows<Index, Offset>{{operands_, tables_, tiled_, counts}, limits_});
    launch("Keyfold::spgemm::classify_rows", exec, device_, chunks_in_use(), 0,
           ClassifyRows<Index, Offset, Value>{operands_.a, tables_, limits_, counts});
    read_back<MemorySpace>(exec, "Keyfold::spgemm::read_nnz", &tally_, tables_.tally);
  }

  /// Each worker's fair share of the products, as far as the mean row of B tells.
  [[nodiscard]] Limits choose_limits() const {
    const auto& [a, b] = operands_;
    const double mean_row = static_cast<double>(b.nnz) / std::max(1.0, static_cast<double>(b.rows));
    const double per_team = static_cast<double>(a.nnz) * mean_row / device_.teams;
    const auto share = [](double fair, int least, int most) {
      return static_cast<int>(std::clamp<double>(fair, least, most));
    };
    // A merge is a long chain of loads, which only a device full of rows can hide.
    const bool merging =
        static_cast<double>(a.nnz) < (merge_ways + 1) * static_cast<double>(a.rows) &&
        static_cast<double>(a.rows) * 2 >= device_.teams * device_.threads_per_team();
    return {.team_bytes = device_.scratch_bytes,
            .group_products =
                share(per_team * 2 / device_.parts, least_group_products, most_group_products),
            .team_products = share(2 * per_team, least_team_products, most_team_products),
            .team_length = share(4.0 * static_cast<double>(a.nnz) / device_.teams,
                                 least_team_length, most_team_products),
            .merge_products = merging ? merge_products : 0,
            .merge_scattered = b.nnz <= cached_entries ? merge_products / 2 : merge_products / 4};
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

  [[nodiscard]] int league_for_rows(Index rows) const {
    return device_.league_for(static_cast<std::int64_t>(rows), device_.threads_per_team());
  }

  [[nodiscard]] typename Wide::Context context(const ExecutionSpace& exec) const {
    return {exec, device_, operands_, tables_, row_map_.data()};
  }

  Device<ExecutionSpace> device_;
  Operands<Index, Offset> operands_;
  Limits limits_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  RowTables<Index> tables_;
  TiledRows<Index, Offset> tiled_;
  Tally<Index> tally_;
  Wide wide_;
};

}  // namespace Keyfold::detail::team
