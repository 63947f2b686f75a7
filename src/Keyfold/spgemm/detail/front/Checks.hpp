#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/Operation.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/Options.hpp>

#include <stdexcept>
#include <string>

namespace Keyfold::detail {

template <SparseMatrix Matrix>
Extents extents_of(const Matrix& matrix, Operation operation) {
  const Extents own = extents_of(matrix);
  return operation == Operation::none ? own : Extents{own.columns, own.rows, own.nnz};
}

template <SparseMatrix Matrix>
void check_shapes(const Matrix& A, const Matrix& B, const SpgemmOptions& options) {
  const Extents a = extents_of(A, options.op_a);
  const Extents b = extents_of(B, options.op_b);
  const auto name = [](const std::string& letter, Operation operation) {
    return operation == Operation::none ? letter : letter + "'s transpose";
  };
  if (a.columns != b.rows) {
    throw std::invalid_argument("Keyfold::spgemm: " + name("A", options.op_a) + " is " + a.shape() +
                                " and " + name("B", options.op_b) + " is " + b.shape() +
                                ", but the first needs as many columns as the second has rows");
  }
}

/// Throws for the first fault in A or B, once InspectPatterns has found that there is one.
template <class ExecutionSpace, SparseMatrix Matrix>
[[noreturn]] void refuse_operands(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
  diagnose(exec, "Keyfold::spgemm: A", A);
  diagnose(exec, "Keyfold::spgemm: B", B);
  throw std::invalid_argument("Keyfold::spgemm: A or B changed while it was being read");
}

/// Checks both patterns, waits, and returns what was found of B.
template <class ExecutionSpace, SparseMatrix Matrix>
PatternStats check_operands(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
  const PatternStats stats = inspect_patterns(exec, pattern_of(B), pattern_of(A));
  if (stats.faults != 0) refuse_operands(exec, A, B);
  return stats;
}

}  // namespace Keyfold::detail
