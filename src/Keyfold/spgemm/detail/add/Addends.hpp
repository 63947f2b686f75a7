#pragma once

#include <Keyfold/sparse/detail/Identity.hpp>
#include <Keyfold/sparse/detail/add/MergePath.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <stdexcept>

// The operands of a sum: their order, and their values.

namespace Keyfold::detail {

template <SparseMatrix Matrix>
void check_same_shape(const Matrix& A, const Matrix& B) {
  if (A.rows() != B.rows() || A.columns() != B.columns()) {
    throw std::invalid_argument("Keyfold::add: A is " + extents_of(A).shape() + ", but B is " +
                                extents_of(B).shape());
  }
}

/// Checks `M`, and gives it sorted rows with no repeated column.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix sorted(const ExecutionSpace& exec, const char* subject, const Matrix& M) {
  return check_pattern(exec, subject, M).sorted()
             ? M
             : spgemm(exec, identity<Matrix>(exec, M.rows()), M);
}

template <class Value>
struct AddValues {
  Value alpha;
  Value beta;
  const Value* a;
  const Value* b;
  Value* c;

  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t place, Sources<Offset> from) const {
    c[place] = Sum{}(from.in_a ? scaled(alpha, a[from.a]) : Value{},
                     from.in_b ? scaled(beta, b[from.b]) : Value{});
  }
};

}  // namespace Keyfold::detail
