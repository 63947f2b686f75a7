#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Inspect.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace Keyfold::detail {

struct Extents {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t nnz = 0;

  bool operator==(const Extents&) const = default;

  [[nodiscard]] std::string shape() const {
    return std::to_string(rows) + " x " + std::to_string(columns);
  }
};

template <SparseMatrix Matrix>
Extents extents_of(const Matrix& matrix) {
  return {static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.columns()),
          static_cast<std::size_t>(matrix.nnz())};
}

template <SparseMatrix Matrix>
void check_shapes(const Matrix& A, const Matrix& B) {
  if (A.columns() != B.rows()) {
    throw std::invalid_argument("Keyfold::spgemm: A is " + extents_of(A).shape() + " and B is " +
                                extents_of(B).shape() +
                                ", but A needs as many columns as B has rows");
  }
}

/// Throws for the first fault in A or B, once InspectPatterns has found that there is one.
template <class ExecutionSpace, SparseMatrix Matrix>
[[noreturn]] void refuse_operands(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
  diagnose(exec, "Keyfold::spgemm: A", A);
  diagnose(exec, "Keyfold::spgemm: B", B);
  throw std::invalid_argument("Keyfold::spgemm: A or B changed while it was being read");
}

template <class Offset>
void check_nnz_fits(std::int64_t nnz) {
  if (!std::in_range<Offset>(nnz)) {
    throw std::overflow_error("Keyfold::spgemm: C has " + std::to_string(nnz) +
                              " entries, but its offset type holds at most " +
                              std::to_string(std::numeric_limits<Offset>::max()) +
                              "; use 64-bit offsets, the fourth parameter of CsrMatrix");
  }
}

template <SparseMatrix Matrix>
void check_planned(const char* name, const Matrix& matrix, const Extents& planned) {
  if (const Extents given = extents_of(matrix); given != planned) {
    throw std::invalid_argument(std::string("Keyfold::SpgemmPlan::numeric: ") + name + " is " +
                                given.shape() + " with " + std::to_string(given.nnz) +
                                " entries, but the plan is for " + planned.shape() + " with " +
                                std::to_string(planned.nnz));
  }
}

template <SparseMatrix Matrix>
void check_apart(const Matrix& C, const char* name, const Matrix& operand) {
  const auto starts_inside = [](const auto& x, const auto& y) {
    return x.size() > 0 && !std::less{}(x.data(), y.data()) &&
           std::less{}(x.data(), y.data() + y.size());
  };
  if (starts_inside(C.values(), operand.values()) || starts_inside(operand.values(), C.values())) {
    throw std::invalid_argument(std::string("Keyfold::SpgemmPlan::numeric: C's values overlap ") +
                                name + "'s, and a product cannot be formed in place");
  }
}

}  // namespace Keyfold::detail
