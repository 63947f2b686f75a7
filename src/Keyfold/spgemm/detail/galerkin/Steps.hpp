#pragma once

#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/spgemm/detail/front/ProductSteps.hpp>
#include <Keyfold/spgemm/detail/galerkin/Factors.hpp>

#include <cstddef>
#include <cstdint>

namespace Keyfold::detail {

/// The work of a GalerkinPlan: two products, and the matrix between them.
template <class ExecutionSpace, SparseMatrix Matrix>
class GalerkinSteps {
  using Value = typename Matrix::value_type;
  using Product = ProductSteps<ExecutionSpace, Matrix>;

 public:
  GalerkinSteps(const ExecutionSpace& exec, const Matrix& R, const Matrix& A, const Matrix& P,
                const SpgemmOptions& options)
      : ap_first_(starts_with_ap(exec, R, A, P, options)),
        options_(for_each_product(exec, R, A, P, options)),
        first_(ap_first_ ? Product(exec, A, P, NoMask{}, for_p(options_))
                         : Product(exec, R, A, NoMask{}, for_r(options_))),
        partial_(with_values(exec, "Keyfold::GalerkinPlan::partial", first_.result())),
        second_(ap_first_ ? Product(exec, R, partial_, NoMask{}, for_r(options_))
                          : Product(exec, partial_, P, NoMask{}, for_p(options_))) {}

  [[nodiscard]] const Matrix& result() const { return second_.result(); }
  [[nodiscard]] std::int64_t terms() const { return first_.terms() + second_.terms(); }
  [[nodiscard]] static bool has_scratch() { return true; }

  [[nodiscard]] std::size_t bytes() const {
    return first_.bytes() + matrix_bytes<Matrix>(partial_.rows(), partial_.nnz()) + second_.bytes();
  }

  /// Whether the options are such as with_r_from_p gives.
  [[nodiscard]] bool takes_r_from_p() const {
    return options_.op_a != Operation::none && options_.op_b == Operation::none;
  }

  void numeric(const ExecutionSpace& exec, const Value* r, const Value* a, const Value* p,
               Value* c) const {
    Value* const partial = partial_.values().data();
    if (ap_first_) {
      first_.numeric(exec, a, p, partial);
      second_.numeric(exec, r, partial, c);
    } else {
      first_.numeric(exec, r, a, partial);
      second_.numeric(exec, partial, p, c);
    }
  }

 private:
  static SpgemmOptions for_r(SpgemmOptions options) {
    options.op_b = Operation::none;
    return options;
  }

  static SpgemmOptions for_p(SpgemmOptions options) {
    options.op_a = Operation::none;
    return options;
  }

  /// Each product may keep its workspace, so each gets half of what the intermediate leaves.
  [[nodiscard]] SpgemmOptions for_each_product(const ExecutionSpace& exec, const Matrix& R,
                                               const Matrix& A, const Matrix& P,
                                               SpgemmOptions options) const {
    SpgemmOptions first = ap_first_ ? for_p(options) : for_r(options);
    spend_on_product(exec, ap_first_ ? A : R, ap_first_ ? P : A, first);
    if (first.workspace_bytes) options.workspace_bytes = *first.workspace_bytes / 2;
    return options;
  }

  bool ap_first_;
  SpgemmOptions options_;
  Product first_;
  Matrix partial_;
  Product second_;
};

}  // namespace Keyfold::detail
