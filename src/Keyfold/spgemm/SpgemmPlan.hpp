#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/PlannedResult.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Mask.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>
#include <Keyfold/spgemm/detail/ProductSteps.hpp>

#include <cstdint>
#include <utility>

namespace Keyfold {

/// A product whose values change. PlannedResult has the contract; the constructors throw as spgemm
/// does.
template <class ExecutionSpace, SparseMatrix Matrix>
  requires ExecutionSpaceFor<ExecutionSpace, Matrix>
class SpgemmPlan : public PlannedResult<Matrix, detail::ProductSteps<ExecutionSpace, Matrix>> {
  using Steps = detail::ProductSteps<ExecutionSpace, Matrix>;
  using Base = PlannedResult<Matrix, Steps>;
  using typename Base::ConstValues;
  using typename Base::Values;

 public:
  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const SpgemmOptions& options = {})
      : SpgemmPlan(detail::plan_within_memory<Steps>(options, exec, A, B, detail::NoMask{}), exec,
                   A, B) {}

  SpgemmPlan(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
             const MaskFor<Matrix>& mask, const SpgemmOptions& options = {})
      : SpgemmPlan(detail::plan_within_memory<Steps>(options, exec, A, B, mask), exec, A, B) {}

  /// The number of multiplications in the product, were there no mask.
  [[nodiscard]] std::int64_t products() const { return this->steps().products(); }

  template <SemiringFor<typename Matrix::value_type> Semiring = PlusTimes>
  void numeric(const ExecutionSpace& exec, const Matrix& A, const Matrix& B,
               const Matrix& C) const {
    this->check_patterns(exec, {A, B}, C);
    numeric<Semiring>(exec, A.values(), B.values(), C.values());
  }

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
