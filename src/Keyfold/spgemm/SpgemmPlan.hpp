#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Allocate.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/Checks.hpp>
#include <Keyfold/spgemm/detail/Engine.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold {

/// The part of C = A·B that depends on the patterns alone, for products whose values change.
///
/// A plan keeps what it needs of the patterns, so A and B may be freed. It can be moved, and it
/// runs one `numeric` at a time.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmPlan {
 public:
  /// The symbolic phase. It reads no values, waits for `exec`, and throws as spgemm does.
  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const SpgemmOptions& options = {})
      : a_(detail::extents_of(A)), b_(detail::extents_of(B)), plan_(build(exec, A, B, options)) {}

  /// C's pattern, with sorted rows.
  [[nodiscard]] typename Matrix::row_map_type row_map() const { return plan_.row_map(); }
  [[nodiscard]] typename Matrix::entries_type entries() const { return plan_.entries(); }
  [[nodiscard]] std::size_t nnz() const { return entries().size(); }

  /// The number of multiplications in one product.
  [[nodiscard]] std::int64_t products() const { return plan_.products(); }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const { return plan_.bytes(); }

  /// A matrix that shares the plan's pattern, with values of its own for `numeric` to set.
  [[nodiscard]] Matrix make_result(const ExecutionSpace& exec) const {
    return Matrix(a_.rows, b_.columns, row_map(), entries(),
                  detail::allocate<typename Matrix::value_type, typename Matrix::memory_space>(
                      exec, "Keyfold::spgemm::values", nnz()));
  }

  /// Sets C's values to those of A·B. It allocates nothing and does not wait.
  ///
  /// A and B have the planned patterns, and C the plan's; only their values are used. Throws
  /// std::invalid_argument, with C untouched, if a shape or an entry count is not the planned
  /// one, or if C's values overlap A's or B's.
  template <SemiringFor<typename Matrix::value_type> Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               const Matrix& C) const {
    const Kokkos::Profiling::ScopedRegion region("Keyfold::SpgemmPlan::numeric");
    detail::check_planned("A", A, a_);
    detail::check_planned("B", B, b_);
    detail::check_planned("C", C, {a_.rows, b_.columns, nnz()});
    detail::check_apart(C, "A", A);
    detail::check_apart(C, "B", B);
    plan_.template numeric<Semiring>(exec, A.values().data(), B.values().data(), C.values().data());
  }

 private:
  using Plan = typename detail::Engine<ExecutionSpace, Matrix>::Plan;

  static Plan build(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
                    const SpgemmOptions& options) {
    const Kokkos::Profiling::ScopedRegion region("Keyfold::SpgemmPlan::symbolic");
    detail::check_shapes(A, B);
    return Plan(exec, A, B, options);
  }

  detail::Extents a_;
  detail::Extents b_;
  Plan plan_;
};

}  // namespace Keyfold
