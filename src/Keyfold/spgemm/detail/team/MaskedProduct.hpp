#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/sparse/detail/Loops.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/team/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/MaskKernels.hpp>
#include <Keyfold/spgemm/detail/team/VisitProducts.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail::team {

/// A masked product keeps some of a pattern of candidates. For a plain mask those are the mask's
/// entries, and one pass over the products finds which are hit, with no table and no sort. For a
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
                const MaskPattern<Index, Offset>& mask,
                const AllProducts<ExecutionSpace, Index, Offset>& products, Arithmetic arithmetic,
                Workspace<MemorySpace>& workspace) {
    if (mask.complemented) {
      const CountedProduct product(exec, A, B, workspace);
      Arena<> arena = reserve<Index>(exec, workspace, product.nnz());
      check_workspace(workspace.bytes() + matrix_bytes<Matrix>(A.rows(), 0), workspace.limit());
      auto* kept = arena.take<Offset>(product.nnz() + 1);
      auto* columns = arena.take<Index>(product.nnz());
      product.fill(exec, columns, NoArithmetic<Value>{});
      const Pattern<Index, Offset> all{A.rows(), B.columns(), static_cast<Offset>(product.nnz()),
                                       product.row_map().data(), columns};
      for_each_entry(exec, "Keyfold::spgemm::apply_mask", all,
                     KeepUnmasked<Index, Offset>{columns, mask.pattern, kept});
      keep(exec, all, kept, nullptr);
      return;
    }
    const auto nnz = static_cast<std::size_t>(mask.pattern.nnz);
    Arena<> arena = reserve<Value>(exec, workspace, nnz);
    auto* kept = arena.take<Offset>(nnz + 1);
    if constexpr (Arithmetic::with_values) {
      arithmetic.c = arena.take<Value>(nnz);
    }
    add_products(exec, products, mask.pattern, arithmetic, kept);
    keep(exec, mask.pattern, kept, arithmetic.c);
  }

 private:
  /// Room for a flag and a T for each candidate.
  template <class T>
  static Arena<> reserve(const ExecutionSpace& exec, Workspace<MemorySpace>& workspace,
                         std::size_t candidates) {
    const std::size_t bytes =
        Arena<>::bytes_for<Offset>(candidates + 1) + Arena<>::bytes_for<T>(candidates);
    return {workspace.reserve(exec, mask_buffer, bytes), bytes};
  }

  void keep(const ExecutionSpace& exec, const Pattern<Index, Offset>& candidates, Offset* kept,
            const Value* sums) {
    const auto rows = static_cast<std::size_t>(candidates.rows);
    const auto size = static_cast<std::size_t>(candidates.nnz);
    set_to_zero<MemorySpace>(exec, kept + size, 1);
    const auto nnz = counts_to_starts(exec, "Keyfold::spgemm::count_kept", kept, size + 1);
    row_map = allocate<Offset, MemorySpace>(exec, "Keyfold::spgemm::row_map", rows + 1);
    entries = allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", nnz);
    if (sums != nullptr) {
      values = allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", nnz);
    }
    Kokkos::parallel_for("Keyfold::spgemm::pack_kept", range(exec, std::max(rows + 1, size)),
                         PackKept<Value, Index, Offset>{candidates, sums, kept, row_map.data(),
                                                        entries.data(), values.data()});
    exec.fence("Keyfold::spgemm::release_candidates");
  }
};

}  // namespace Keyfold::detail::team
