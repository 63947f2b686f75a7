#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/team/masked/MaskKernels.hpp>
#include <Keyfold/spgemm/detail/team/phases/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/terms/VisitTerms.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// A masked product keeps some of a pattern of candidates. For a plain mask those are the mask's
/// entries, and one pass over the terms finds which are hit, with no table and no sort. For a
/// complement they are the entries of A·B, of which there are at most as many as in C and the mask.
template <class ExecutionSpace, class Matrix>
class MaskedProduct {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;

 public:
  Kokkos::View<Offset*, MemorySpace> row_map;
  Kokkos::View<Index*, MemorySpace> entries;
  Kokkos::View<Value*, MemorySpace> values;  ///< only where the pass gave them

  /// `arithmetic` has the values of A and B, if they are to be summed on the way.
  template <class Arithmetic>
  MaskedProduct(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                const MaskPattern<Index, Offset>& mask, const AllTerms<Index, Offset>& terms,
                Arithmetic arithmetic, Workspace<MemorySpace>& workspace) {
    if (mask.complemented) {
      drop_masked(exec, A, B, mask.pattern, arithmetic, workspace);
      return;
    }
    const auto nnz = static_cast<std::size_t>(mask.pattern.nnz);
    Offset* kept = nullptr;
    lay_out(exec, workspace, mask_buffer, [&](HostArena& arena) {
      kept = arena.take<Offset>(nnz + 1);
      arithmetic.c = Arithmetic::with_values ? arena.take<Value>(nnz) : nullptr;
    });
    add_terms(exec, terms, mask.pattern, arithmetic, kept);
    keep(exec, mask.pattern, kept, arithmetic.c);
  }

 private:
  /// Cheap terms are summed for all candidates, if there is room.
  template <class Arithmetic>
  void drop_masked(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                   const Pattern<Index, Offset>& mask, Arithmetic arithmetic,
                   Workspace<MemorySpace>& workspace) {
    const CountedProduct product(exec, A, B, workspace);
    const std::size_t nnz = product.nnz();
    const std::size_t row_map_bytes = matrix_bytes<Matrix>(A.rows(), 0);
    bool summed = has_cheap_terms<Arithmetic>;
    Offset* kept = nullptr;
    Index* columns = nullptr;
    const auto cut = [&](HostArena& arena) {
      kept = arena.take<Offset>(nnz + 1);
      columns = arena.take<Index>(nnz);
      arithmetic.c = summed ? arena.take<Value>(nnz) : nullptr;
    };
    summed = summed && measure(cut) + row_map_bytes <= workspace.room_for(mask_buffer);
    lay_out(exec, workspace, mask_buffer, cut);
    check_workspace(workspace.bytes() + row_map_bytes, workspace.limit());
    if (!summed) {
      product.fill(exec, columns, NoArithmetic<Value>{});
    } else if constexpr (has_cheap_terms<Arithmetic>) {
      product.fill(exec, columns, arithmetic);
    }
    const Pattern<Index, Offset> all{A.rows(), B.columns(), static_cast<Offset>(nnz),
                                     product.row_map().data(), columns};
    for_each_entry(exec, "Keyfold::spgemm::apply_mask", all,
                   KeepUnmasked<Index, Offset>{columns, mask, kept});
    keep(exec, all, kept, arithmetic.c);
  }

  void keep(const ExecutionSpace& exec, const Pattern<Index, Offset>& candidates, Offset* kept,
            const Value* sums) {
    const auto rows = static_cast<std::size_t>(candidates.rows);
    const auto size = static_cast<std::size_t>(candidates.nnz);
    set_to_zero<MemorySpace>(exec, kept + size, 1);
    std::int64_t nnz = 0;
    counts_to_starts(exec, "Keyfold::spgemm::count_kept", kept, size + 1, nnz);
    row_map = allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map", rows + 1);
    entries = allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", nnz);
    if (sums != nullptr) {
      values = allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", nnz);
    }
    Kokkos::parallel_for("Keyfold::spgemm::pack_kept", range(exec, std::max(rows + 1, size)),
                         PackKept<Value, Index, Offset>{.candidates = candidates,
                                                        .sums = sums,
                                                        .places = kept,
                                                        .row_map = row_map.data(),
                                                        .entries = entries.data(),
                                                        .values = values.data()});
    exec.fence("Keyfold::spgemm::release_candidates");
  }
};

}  // namespace Keyfold::detail::team
