#pragma once

#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/galerkin/Multiply.hpp>
#include <Keyfold/spgemm/detail/galerkin/Steps.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstdint>

namespace Keyfold {

/// R·A·P. `op_a` applies to R, and `op_b` to P. `workspace_bytes` holds for the whole call, the
/// intermediate product included. It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                              const Matrix& P, const SpgemmOptions& options = {}) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::galerkin");
  return detail::multiply_galerkin(exec, R, A, P, options);
}

/// Pᵀ·A·P or, if `op_a` is conjugate_transpose, Pᴴ·A·P. Setting `op_b` throws
/// std::invalid_argument.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
                              const SpgemmOptions& options = {}) {
  return galerkin(exec, P, A, P, detail::with_r_from_p(options));
}

/// A Galerkin product that is repeated for new values on the same patterns. PlannedResult has the
/// contract. The plan keeps the intermediate product, which counts against `workspace_bytes`.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class GalerkinPlan : public PlannedResult<Matrix, detail::GalerkinSteps<ExecutionSpace, Matrix>> {
  using Steps = detail::GalerkinSteps<ExecutionSpace, Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  /// Plans R·A·P. It waits for `exec`, and takes options and throws as galerkin does.
  GalerkinPlan(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : Base("Keyfold::GalerkinPlan::numeric", exec, {{"A", A}, {"P", P}, {"R", R}},
             detail::plan_within_memory<Steps>(options, exec, R, A, P)) {}

  /// Plans Pᵀ·A·P or, if `op_a` is conjugate_transpose, Pᴴ·A·P.
  GalerkinPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : GalerkinPlan(exec, P, A, P, detail::with_r_from_p(options)) {}

  /// The number of terms, or scalar multiplications, in both matrix products together.
  [[nodiscard]] std::int64_t products() const { return this->steps().terms(); }

  /// Sets C to R·A·P, after checking the four patterns, which waits for `exec`.
  void numeric(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    this->check_patterns(exec, {A, P, R}, C);
    numeric(exec, R.values(), A.values(), P.values(), C.values());
  }

  /// Sets C's values `c` from those of R, A and P, with no check of the patterns.
  void numeric(const ExecutionSpace& exec, const ConstValues& r, const ConstValues& a,
               const ConstValues& p, const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a, p, r}, c);
    this->steps().numeric(exec, r.data(), a.data(), p.data(), c.data());
  }

  /// Sets C to Pᵀ·A·P or Pᴴ·A·P, as planned, after checking the patterns. Throws PatternError if
  /// the plan was made with an R of its own.
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    check_r_is_p();
    numeric(exec, P, A, P, C);
  }

  /// Sets C's values `c` from those of A and P, with no check of the patterns. Throws PatternError
  /// if the plan was made with an R of its own.
  void numeric(const ExecutionSpace& exec, const ConstValues& a, const ConstValues& p,
               const Values& c) const {
    check_r_is_p();
    numeric(exec, p, a, p, c);
  }

 private:
  void check_r_is_p() const {
    if (!this->steps().takes_r_from_p() || !this->patterns().have_one_pattern(1, 2)) {
      throw PatternError(
          "Keyfold::GalerkinPlan::numeric: the plan was made with an R of its own, and needs it");
    }
  }
};

}  // namespace Keyfold
