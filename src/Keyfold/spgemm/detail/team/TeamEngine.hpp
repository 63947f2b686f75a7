#pragma once

#include <Keyfold/backend/Allocate.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/Workspace.hpp>
#include <Keyfold/spgemm/detail/Contract.hpp>
#include <Keyfold/spgemm/detail/Operands.hpp>
#include <Keyfold/spgemm/detail/team/CountedProduct.hpp>
#include <Keyfold/spgemm/detail/team/MaskedProduct.hpp>
#include <Keyfold/spgemm/detail/team/SumInOrder.hpp>
#include <Keyfold/spgemm/detail/team/TeamPlan.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace Keyfold::detail {

/// SpGEMM for devices with teams, lanes and scratch memory. It runs on any backend.
/// docs/spgemm-gpu.md is the overview.
template <class ExecutionSpace, class Matrix>
class TeamEngine {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Value = typename Matrix::value_type;
  using MemorySpace = typename Matrix::memory_space;

  static_assert(is_cpu<ExecutionSpace> || sizeof(Value) == 4 || sizeof(Value) == 8 ||
                    std::same_as<Value, Kokkos::complex<double>>,
                "Keyfold: on a GPU, an integer or a real value must have 4 or 8 bytes");

 public:
  using Plan = team::TeamPlan<ExecutionSpace, Matrix>;

  static std::size_t count(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                           Workspace<MemorySpace>& workspace) {
    return team::CountedProduct(exec, A, B, workspace).nnz();
  }

  template <class Semiring>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         NoMask /*mask*/, const SpgemmOptions& options,
                         Workspace<MemorySpace>& workspace) {
    const team::CountedProduct product(exec, A, B, workspace);
    const auto entries =
        allocate<Index, MemorySpace>(exec, "Keyfold::spgemm::entries", product.nnz());
    const Matrix C = with_room_for_values(exec, A, B, product.row_map(), entries);
    // Reproducible values replace these. That costs less than compiling the kernels twice.
    product.fill(exec, entries.data(), arithmetic<Semiring>(A, B, C));
    if (options.reproducible) {
      sum_in_order<Semiring>(exec, A, B, product.b_is_sorted(), C);
    }
    return C;
  }

  template <class Semiring>
  static Matrix multiply(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                         const MaskPattern<Index, Offset>& mask, const SpgemmOptions& options,
                         Workspace<MemorySpace>& workspace) {
    const bool sorted = check_operands(exec, A, B).sorted();
    team::AllProducts<ExecutionSpace, Index, Offset> products(exec, {pattern_of(A), pattern_of(B)});
    products.count_all(exec);
    const team::MaskedProduct kept(exec, A, B, mask, products, arithmetic<Semiring>(A, B, {}),
                                   workspace);
    const bool summed = kept.values.size() == kept.entries.size();
    const Matrix C = summed ? Matrix(A.rows(), B.columns(), kept.row_map, kept.entries, kept.values)
                            : with_room_for_values(exec, A, B, kept.row_map, kept.entries);
    if (options.reproducible) {
      sum_in_order<Semiring>(exec, A, B, sorted, C);
    } else if (!summed) {
      add_products(exec, products, pattern_of(C), arithmetic<Semiring>(A, B, C));
    }
    return C;
  }

 private:
  static Matrix with_room_for_values(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                                     const Kokkos::View<Offset*, MemorySpace>& row_map,
                                     const Kokkos::View<Index*, MemorySpace>& entries) {
    return Matrix(A.rows(), B.columns(), row_map, entries,
                  allocate<Value, MemorySpace>(exec, "Keyfold::spgemm::values", entries.size()));
  }

  template <class Semiring>
  static Arithmetic<Value, Semiring> arithmetic(const Matrix& A, const Matrix& B, const Matrix& C) {
    return {A.values().data(), B.values().data(), C.values().data()};
  }

  template <class Semiring>
  static void sum_in_order(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                           bool b_is_sorted, const Matrix& C) {
    const team::SumInOrder<Index, Offset, Arithmetic<Value, Semiring>> sums{
        {pattern_of(A), pattern_of(B)}, b_is_sorted, pattern_of(C), arithmetic<Semiring>(A, B, C)};
    sums.run(exec, team::Device<ExecutionSpace>(exec));
  }
};

}  // namespace Keyfold::detail
