#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/front/ProductSteps.hpp>

#include <cstdint>
#include <utility>

namespace Keyfold {

/// A product that is repeated for new values on the same patterns. PlannedResult has the contract.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmPlan : public PlannedResult<Matrix, detail::ProductSteps<ExecutionSpace, Matrix>> {
  using Steps = detail::ProductSteps<ExecutionSpace, Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  /// Finds the pattern of A·B and, if `reuse_bytes` allows, records where each term goes. It waits
  /// for `exec`, and throws as spgemm does.
  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const SpgemmOptions& options = {})
      : SpgemmPlan(detail::plan_within_memory<Steps>(options, exec, A, B, detail::NoMask{}), exec,
                   A, B) {}

  /// Plans the entries of A·B that `mask` admits. It waits for `exec`, and throws as spgemm does.
  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const MaskFor<Matrix>& mask, const SpgemmOptions& options = {})
      : SpgemmPlan(detail::plan_within_memory<Steps>(options, exec, A, B, mask), exec, A, B) {}

  /// The number of terms, or scalar multiplications, that A·B has without a mask.
  [[nodiscard]] std::int64_t products() const { return this->steps().terms(); }

  /// Sets C to A·B, after checking the three patterns, which waits for `exec`. Each call may use
  /// another semiring.
  template <SemiringFor<typename Matrix::value_type> Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               const Matrix& C) const {
    this->check_patterns(exec, {A, B}, C);
    numeric<Semiring>(exec, A.values(), B.values(), C.values());
  }

  /// Sets C's values `c` from those of A and B, with no check of the patterns.
  template <SemiringFor<typename Matrix::value_type> Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const ConstValues& a, const ConstValues& b,
               const Values& c) const {
    const auto turn = this->begin_numeric(exec, {a, b}, c);
    this->steps().template numeric<Semiring>(exec, a.data(), b.data(), c.data());
  }

 private:
  SpgemmPlan(Steps&& work, const ExecutionSpace& exec, const Matrix& A, const Matrix& B)
      : Base("Keyfold::SpgemmPlan::numeric", exec, {{"A", A}, {"B", B}}, std::move(work)) {}
};

}  // namespace Keyfold
