#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/spgemm/detail/engine/Engine.hpp>
#include <Keyfold/spgemm/detail/team/masked/MaskedProduct.hpp>
#include <Keyfold/spgemm/detail/team/phases/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/phases/SumInOrder.hpp>
#include <Keyfold/spgemm/detail/team/reuse/Symbolic.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace Keyfold::detail {

/// SpGEMM for devices with teams, lanes and scratch memory.
/// docs/internals/gpu.md is the overview.
template <class ExecutionSpace, class Matrix>
class TeamEngine {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;

  static_assert(sizeof(Value) == 4 || sizeof(Value) == 8 ||
                    std::same_as<Value, Kokkos::complex<double>>,
                "Keyfold: on a GPU, an integer or a real value must have 4 or 8 bytes");

 public:
  using Symbolic = team::Symbolic<ExecutionSpace, Matrix>;
  using Recording = team::Recording<Offset, MemorySpace>;

  static std::size_t count(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                           Workspace<MemorySpace>& workspace) {
    return team::CountedProduct(exec, A, B, workspace).nnz();
  }

  template <class Semiring>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         NoMask /*mask*/, const SpgemmOptions& options,
                         Workspace<MemorySpace>& workspace) {
    const team::CountedProduct product(exec, A, B, workspace, options.reproducible);
    const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::spgemm", product.nnz());
    const Matrix C(A.rows(), B.columns(), product.row_map(), entries, values);
    product.fill(exec, entries.data(), arithmetic<Semiring>(A, B, C));
    if (options.reproducible)
      product.put_in_order(exec, pattern_of(C), arithmetic<Semiring>(A, B, C));
    return C;
  }

  template <class Semiring>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         const MaskPattern<Index, Offset>& mask, const SpgemmOptions& options,
                         Workspace<MemorySpace>& workspace) {
    const bool sorted = check_operands(exec, A, B).sorted();
    const team::AllTerms<Index, Offset> terms(exec, {pattern_of(A), pattern_of(B)});
    const team::MaskedProduct kept(exec, A, B, mask, terms, arithmetic<Semiring>(A, B, {}),
                                   workspace);
    const bool summed = kept.values.size() == kept.entries.size();
    const Matrix C(A.rows(), B.columns(), kept.row_map, kept.entries,
                   summed ? kept.values
                          : allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values",
                                                         kept.entries.size()));
    if (options.reproducible) {
      team::SumInOrder<Index, Offset, Arithmetic<Value, Semiring>>{
          terms.operands, sorted, pattern_of(C), arithmetic<Semiring>(A, B, C)}
          .run(exec);
    } else if (!summed) {
      add_terms(exec, terms, pattern_of(C), arithmetic<Semiring>(A, B, C));
    }
    return C;
  }

 private:
  template <class Semiring>
  static Arithmetic<Value, Semiring> arithmetic(const Matrix& A, const Matrix& B, const Matrix& C) {
    return {A.values().data(), B.values().data(), C.values().data()};
  }
};

}  // namespace Keyfold::detail
