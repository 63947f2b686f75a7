#pragma once

#include <Keyfold/interop/PetscSpgemm.hpp>
#include <Keyfold/interop/detail/petsc/Transposition.hpp>

#include <algorithm>
#include <stdexcept>

// Pᵀ·A·P on PETSc's AIJ matrices, as (R·A)·P with R = Pᵀ. The contracts are those of A·B. R and
// R·A are plain matrices on the host, whatever the types of A and P.

namespace Keyfold::petsc {
namespace detail {

inline Transposition transpose_second(Mat A, Mat P) {
  const Factors factors(communicator_of(A), A, P, [](const LocalRows& a, const LocalRows& /*p*/) {
    if (a.parts.rows != a.parts.columns) {
      throw std::invalid_argument("A is " + a.parts.shape() + ", but must be square on every rank");
    }
  });
  return Transposition(*factors.b);
}

}  // namespace detail

/// Pᵀ·A·P, as a new matrix of A's type, for the caller to destroy before Kokkos is finalised. On
/// every rank, A must have as many local columns as rows.
template <ExecutionSpace Exec>
[[nodiscard]] Mat galerkin(const Exec& exec, Mat A, Mat P, const SpgemmOptions& options = {}) {
  const detail::Region region("Keyfold::petsc::galerkin");
  const detail::Transposition R = detail::transpose_second(A, P);
  const detail::Owned<Mat> RA(petsc::spgemm(exec, R.matrix(), A, options));
  return detail::product(exec, RA.get(), P, options, A).release();
}

/// Pᵀ·A·P for values that change. It has the contract of petsc::SpgemmPlan, and also keeps Pᵀ and
/// Pᵀ·A.
template <ExecutionSpace Exec>
class GalerkinPlan {
 public:
  /// Transposes P, and plans both products. The options are as for petsc::SpgemmPlan.
  GalerkinPlan(const Exec& exec, Mat A, Mat P, const SpgemmOptions& options = {})
      : r_(detail::transpose_second(A, P)),
        left_(exec, r_.matrix(), A, options),
        ra_(left_.make_result(exec)),
        right_(exec, ra_.get(), P, options, A) {}

  /// A new matrix with C's pattern and zero values, for the caller to destroy.
  [[nodiscard]] Mat make_result(const Exec& exec) { return right_.make_result(exec); }

  /// Sets the values of C, which came from make_result, to Pᵀ·A·P. It checks the patterns, and uses
  /// `structure`, as petsc::SpgemmPlan::numeric does.
  void numeric(const Exec& exec, Mat A, Mat P, Mat C,
               MatStructure structure = UNKNOWN_NONZERO_PATTERN) {
    const detail::SoleUse use(right_.local().busy);
    const detail::Region region("Keyfold::petsc::GalerkinPlan::numeric");
    const detail::Factors factors = right_.admit(exec, {"A", A, &left_.local_->b_guard},
                                                 {"P", P, &right_.local_->b_guard}, C, structure);
    r_.update(*factors.b);
    left_.multiply(exec, detail::LocalRows("R", r_.matrix()), *factors.a, ra_.get());
    right_.multiply(exec, detail::LocalRows("R A", ra_.get()), *factors.b, C);
  }

  /// What this rank receives in each `numeric`, for both products and for transposing P. The
  /// neighbours are those of the product that has more.
  [[nodiscard]] Traffic traffic() const {
    return {r_.values_received() + left_.traffic().values + right_.traffic().values,
            std::max(left_.traffic().neighbours, right_.traffic().neighbours)};
  }

 private:
  detail::Transposition r_;
  SpgemmPlan<Exec> left_;
  detail::Owned<Mat> ra_;
  SpgemmPlan<Exec> right_;
};

}  // namespace Keyfold::petsc
