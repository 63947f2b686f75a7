#pragma once

#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
#include <Keyfold/spgemm/detail/host/FusedProduct.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace Keyfold {
namespace detail {

/// The two products of R·A·P.
struct GalerkinSteps {
  /// On a GPU, A·P is the faster start if A's rows are shorter than this, or if R's are too few to
  /// go round, at so many threads to each.
  static constexpr std::size_t short_row = 20;
  static constexpr int threads_per_row = 256;

  bool ap_first = false;
  SpgemmOptions with_r;
  SpgemmOptions with_p;
  Extents result;

  template <class ExecutionSpace, SparseMatrix Matrix>
  GalerkinSteps(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
                const SpgemmOptions& options)
      : with_r(options), with_p(options) {
    with_r.op_b = with_p.op_a = Operation::none;
    const Extents r = extents_of(R, options.op_a);
    const Extents a = extents_of(A);
    const Extents p = extents_of(P, options.op_b);
    if (r.columns != a.rows || a.columns != p.rows) {
      throw std::invalid_argument("Keyfold::galerkin: the factors are " + r.shape() + ", " +
                                  a.shape() + " and " + p.shape() +
                                  ", but each needs as many columns as the next has rows");
    }
    result = {r.rows, p.columns};
    // Reproducible sums need the CPU's order.
    if (!is_cpu<ExecutionSpace> && !options.reproducible) {
      ap_first =
          a.nnz / short_row < a.rows || std::cmp_less(r.rows, exec.concurrency() / threads_per_row);
    }
  }

  /// Forms both products, and waits for `exec`.
  template <class ExecutionSpace, SparseMatrix Matrix>
  [[nodiscard]] Matrix multiply(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                                const Matrix& P) const {
    Workspace<typename Matrix::memory_space> workspace;
    const Matrix partial =
        ap_first ? spgemm(exec, A, P, workspace, with_p) : spgemm(exec, R, A, workspace, with_r);
    Matrix C = ap_first ? spgemm(exec, R, partial, workspace, with_r)
                        : spgemm(exec, partial, P, workspace, with_p);
    exec.fence("Keyfold::galerkin::release");
    return C;
  }
};

inline SpgemmOptions with_r_from_p(SpgemmOptions options) {
  if (options.op_b != Operation::none) {
    throw std::invalid_argument("Keyfold::galerkin: op_b needs the form that takes R, A and P");
  }
  if (options.op_a == Operation::none) {
    options.op_a = Operation::transpose;
  }
  return options;
}

}  // namespace detail

/// R·A·P. The options hold for each of its two products; `op_a` applies to R, and `op_b` to P.
/// It waits for `exec`, and throws as spgemm does.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& R, const Matrix& A,
                              const Matrix& P, const SpgemmOptions& options = {}) {
  const Kokkos::Profiling::ScopedRegion region("Keyfold::galerkin");
  detail::GalerkinSteps steps(exec, R, A, P, options);
  if constexpr (detail::is_cpu<ExecutionSpace>) {
    if (!options.workspace_bytes) {
      const Matrix r = detail::apply(exec, options.op_a, "Keyfold::galerkin: R", R);
      const Matrix p = detail::apply(exec, options.op_b, "Keyfold::galerkin: P", P);
      using Fused = detail::host::FusedProduct<ExecutionSpace, Matrix>;
      if (const auto C = Fused::multiply(exec, r, A, p, exec.concurrency())) {
        return *C;
      }
      steps.with_r.op_a = steps.with_p.op_b = Operation::none;
      return steps.multiply(exec, r, A, p);
    }
  }
  return steps.multiply(exec, R, A, P);
}

/// Pᵀ·A·P or, if `op_a` is conjugate_transpose, Pᴴ·A·P.
template <SparseMatrix Matrix, ExecutionSpaceFor<Matrix> ExecutionSpace>
[[nodiscard]] Matrix galerkin(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
                              const SpgemmOptions& options = {}) {
  return galerkin(exec, P, A, P, detail::with_r_from_p(options));
}

/// A Galerkin product whose values change. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class GalerkinPlan : public PlannedResult<Matrix> {
 public:
  GalerkinPlan(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : GalerkinPlan(detail::GalerkinSteps(exec, R, A, P, options), exec, R, A, P) {}

  GalerkinPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const SpgemmOptions& options = {})
      : GalerkinPlan(exec, P, A, P, detail::with_r_from_p(options)) {}

  [[nodiscard]] std::int64_t products() const { return first_.products() + second_.products(); }

  /// The memory that the plan holds, besides C's pattern.
  [[nodiscard]] std::size_t bytes() const {
    return first_.bytes() + detail::matrix_bytes<Matrix>(partial_.rows(), partial_.nnz()) +
           second_.bytes();
  }

  void numeric(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    this->check("Keyfold::GalerkinPlan::numeric", {{"A", A, a_}, {"P", P, p_}, {"R", R, r_}}, C);
    if (ap_first_) {
      first_.numeric(exec, A, P, partial_);
      second_.numeric(exec, R, partial_, C);
    } else {
      first_.numeric(exec, R, A, partial_);
      second_.numeric(exec, partial_, P, C);
    }
  }

  /// With P for R.
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& P,
               const Matrix& C) const {
    numeric(exec, P, A, P, C);
  }

 private:
  using Product = SpgemmPlan<ExecutionSpace, Matrix>;

  GalerkinPlan(const detail::GalerkinSteps& steps, const ExecutionSpace& exec, const Matrix& R,
               const Matrix& A, const Matrix& P)
      : r_(detail::extents_of(R)),
        a_(detail::extents_of(A)),
        p_(detail::extents_of(P)),
        ap_first_(steps.ap_first),
        first_(ap_first_ ? Product(exec, A, P, steps.with_p) : Product(exec, R, A, steps.with_r)),
        partial_(first_.make_result(exec)),
        second_(ap_first_ ? Product(exec, R, partial_, steps.with_r)
                          : Product(exec, partial_, P, steps.with_p)) {
    this->set_result(steps.result.rows, steps.result.columns, second_.row_map(), second_.entries());
  }

  detail::Extents r_;
  detail::Extents a_;
  detail::Extents p_;
  bool ap_first_;
  Product first_;
  Matrix partial_;
  Product second_;
};

}  // namespace Keyfold
