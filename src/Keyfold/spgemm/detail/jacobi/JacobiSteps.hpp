#pragma once

#include <Keyfold/spgemm/detail/front/ProductSteps.hpp>
#include <Keyfold/spgemm/detail/jacobi/Smoother.hpp>

#include <cstddef>

namespace Keyfold::detail {

/// The work of a JacobiPlan.
template <class ExecutionSpace, SparseMatrix Matrix>
class JacobiSteps {
  using Value = typename Matrix::value_type;

 public:
  JacobiSteps(const ExecutionSpace& exec, const Matrix& A, const Matrix& B, SpgemmOptions options)
      : smoother_(make_smoother(exec, A, options)),
        product_(exec, smoother_, B, NoMask{}, options) {}

  [[nodiscard]] const Matrix& result() const { return product_.result(); }
  [[nodiscard]] static bool has_scratch() { return true; }

  [[nodiscard]] std::size_t bytes() const {
    return matrix_bytes<Matrix>(smoother_.rows(), smoother_.nnz()) + product_.bytes();
  }

  void numeric(const ExecutionSpace& exec, const Value* a, const Value* b, Value omega,
               const typename Matrix::const_values_type& inverse_diagonal, Value* c) const {
    set_smoother(exec, smoother_, a, omega, inverse_diagonal);
    with_semiring_for(omega, [&]<class Semiring>(Semiring) {
      product_.template numeric<Semiring>(exec, smoother_.values().data(), b, c);
    });
  }

 private:
  Matrix smoother_;
  ProductSteps<ExecutionSpace, Matrix> product_;
};

}  // namespace Keyfold::detail
