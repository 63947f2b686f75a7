#pragma once

#include <Keyfold/interop/PetscSpgemm.hpp>
#include <Keyfold/interop/detail/petsc/Transposition.hpp>

#include <algorithm>
#include <stdexcept>

// Pᵀ·A·P on PETSc's AIJ matrices, as (R·A)·P with R = Pᵀ. The contracts are those of A·B.

namespace Keyfold::petsc {
namespace detail {

inline void require_square(const Share& a, const Share& /*p*/) {
  if (a.parts.rows != a.parts.columns) {
    throw std::invalid_argument("A is " + a.parts.shape() + ", but must be square on every rank");
  }
}

}  // namespace detail

template <ExecutionSpace Exec>
[[nodiscard]] Mat galerkin(const Exec& exec, Mat A, Mat P, const SpgemmOptions& options = {}) {
  const detail::Region region("Keyfold::petsc::galerkin");
  const detail::Transposition R(*detail::Factors(A, P, detail::require_square).b);
  const detail::Owned<Mat> RA(petsc::spgemm(exec, R.matrix(), A, options));
  return petsc::spgemm(exec, RA.get(), P, options);
}

template <ExecutionSpace Exec>
class GalerkinPlan {
 public:
  GalerkinPlan(const Exec& exec, Mat A, Mat P, const SpgemmOptions& options = {})
      : r_(*detail::Factors(A, P, detail::require_square).b),
        left_(exec, r_.matrix(), A, options),
        ra_(left_.make_result(exec)),
        right_(exec, ra_.get(), P, options) {}

  [[nodiscard]] Mat make_result(const Exec& exec) { return right_.make_result(exec); }

  void numeric(const Exec& exec, Mat A, Mat P, Mat C) {
    const detail::Region region("Keyfold::petsc::GalerkinPlan::numeric");
    const auto planned = [&](const detail::Share& a, const detail::Share& p) {
      left_.local_->b_guard.require("A", a);
      right_.local_->b_guard.require("P", p);
    };
    r_.update(*detail::Factors(A, P, planned).b);
    left_.numeric(exec, r_.matrix(), A, ra_.get());
    right_.numeric(exec, ra_.get(), P, C);
  }

  /// Of both products, and of transposing P.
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
