#pragma once

#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/team/AnalyseRows.hpp>
#include <Keyfold/spgemm/detail/team/CountRows.hpp>
#include <Keyfold/spgemm/detail/team/FillRows.hpp>
#include <Keyfold/spgemm/detail/team/Launch.hpp>
#include <Keyfold/spgemm/detail/team/MergeRows.hpp>
#include <Keyfold/spgemm/detail/team/WideRows.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// Turns counts into offsets, in place. The last item is not a count.
template <class Offset>
struct CountsToOffsets {
  Offset* counts;
  std::int64_t last;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Offset& sum, bool final) const {
    const Offset count = i < last ? counts[i] : 0;
    if (final) {
      counts[i] = sum;
    }
    sum += count;
  }
};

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
  using Wide = WideRows<ExecutionSpace, Matrix>;

 public:
  CountedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                 Workspace<MemorySpace>& workspace)
      : device_(exec),
        operands_{pattern_of(A), pattern_of(B)},
        limits_{device_.scratch_bytes, group_products()},
        row_map_(allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map",
                                               static_cast<std::size_t>(A.rows()) + 1)) {
    const auto rows = static_cast<std::size_t>(A.rows());
    const auto listed = std::min(rows, static_cast<std::size_t>(A.nnz()));
    tables_ = RowTables<Index>::in(
        workspace.reserve(exec, 0, RowTables<Index>::bytes(rows, listed)), rows, listed);
    count(exec, listed);
    if (tally_.findings.faults != 0) {
      refuse_operands(exec, A, B);
    }
    if (const Index wide = tally_.counters.to_fill[RowClass::wide]; wide > 0) {
      tally_.counters.nnz += wide_.count(context(exec), tables_, wide, tally_.findings.sorted(),
                                         product_bytes(A, B, nnz()) / 2, workspace);
    }
    check_nnz_fits<Offset>(tally_.counters.nnz);
    const auto last = static_cast<std::int64_t>(rows);
    Kokkos::parallel_scan(
        "Keyfold::spgemm::row_map",
        Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>(exec, 0, last + 1),
        CountsToOffsets<Offset>{row_map_.data(), last});
  }

  [[nodiscard]] std::size_t nnz() const { return tally_.counters.nnz; }
  [[nodiscard]] const auto& row_map() const { return row_map_; }
  [[nodiscard]] const auto& device() const { return device_; }
  [[nodiscard]] const auto& counters() const { return tally_.counters; }

  /// Writes C's columns unless `entries` is null, and its values unless `values.c` is.
  template <class Arithmetic>
  void fill(const ExecutionSpace& exec, Index* entries, const Arithmetic& values) const {
    wide_.fill(context(exec), entries, values);
    const auto& sizes = tally_.counters.to_fill;
    const Index turns = Subteams<lane_width<ExecutionSpace>>::turns(sizes, device_.parts).size();
    launch("Keyfold::spgemm::fill_rows", exec, device_, static_cast<int>(turns), limits_.team_bytes,
           FillRows<Index, Offset, Arithmetic>{operands_, tables_, limits_, sizes, row_map_.data(),
                                               entries, values});
    if (tally_.counters.merged_nnz > 0) {
      using Kernel = FillMerged<Index, Offset, Arithmetic>;
      launch<resident_teams - 1>(
          "Keyfold::spgemm::fill_merged", exec, device_, league_for_rows(),
          Kernel::scratch_bytes(device_.threads_per_team()),
          Kernel{operands_, tables_.classes, row_map_.data(), entries, values});
    }
  }

  /// Points later fills at copies of the patterns.
  void read_from(const Operands<Index, Offset>& copies) { operands_ = copies; }

  /// Leaves to the caller all rows but the wide ones that fail `taken(length, products, nnz)`.
  template <class Taken>
  void hand_over(const ExecutionSpace& exec, const Taken& taken) {
    tally_.counters.to_fill = {};
    tally_.counters.merged_nnz = 0;
    wide_.drop_if(context(exec), taken);
  }

 private:
  void count(const ExecutionSpace& exec, std::size_t listed) {
    const bool square = operands_.a == operands_.b;
    const InspectOperands<ExecutionSpace, Index, Offset> inspect{
        {operands_.b, square ? Pattern<Index, Offset>{} : operands_.a}, tables_.tally};
    Kokkos::parallel_reduce(
        "Keyfold::spgemm::inspect", inspect.policy(exec), inspect,
        Kokkos::View<Findings, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
            &tables_.tally->findings));
    Offset* counts = row_map_.data();
    launch("Keyfold::spgemm::analyse_rows", exec, device_, league_for_rows(), 0,
           AnalyseRows<Index, Offset>{operands_, tables_, limits_, counts});
    launch("Keyfold::spgemm::count_rows", exec, device_,
           device_.league_for(static_cast<std::int64_t>(listed), 1), limits_.team_bytes,
           CountRows<Index, Offset>{operands_, tables_, limits_, counts});
    launch("Keyfold::spgemm::classify_rows", exec, device_, league_for_rows(), 0,
           ClassifyRows<Index, Offset, Value>{operands_.a.rows, tables_, limits_, counts});
    read_back<MemorySpace>(exec, "Keyfold::spgemm::read_nnz", &tally_, tables_.tally);
  }

  /// A lane group's fair share of the products, as far as the mean row of B tells.
  [[nodiscard]] int group_products() const {
    const auto& [a, b] = operands_;
    const double products = static_cast<double>(a.nnz) * static_cast<double>(b.nnz) /
                            std::max(1.0, static_cast<double>(b.rows));
    return static_cast<int>(std::clamp<double>(products / (device_.teams * device_.parts),
                                               least_group_products, most_group_products));
  }

  [[nodiscard]] int league_for_rows() const {
    return device_.league_for(static_cast<std::int64_t>(operands_.a.rows),
                              device_.threads_per_team());
  }

  [[nodiscard]] typename Wide::Context context(const ExecutionSpace& exec) const {
    return {exec, device_, operands_, row_map_.data()};
  }

  Device<ExecutionSpace> device_;
  Operands<Index, Offset> operands_;
  Limits limits_;
  Kokkos::View<Offset*, MemorySpace> row_map_;
  RowTables<Index> tables_;
  Tally<Index> tally_;
  Wide wide_;
};

}  // namespace Keyfold::detail::team
