#include <Keyfold.hpp>

#include <complex>

using Exec = Kokkos::DefaultExecutionSpace;
using Keyfold::CsrMatrix;  // NOLINT(misc-unused-using-decls)

#ifdef MISTAKE_STD_COMPLEX_VALUES
// Error: Value must be an integer, a real or a Kokkos::complex
auto gram(const CsrMatrix<std::complex<double>>& A) {
  return Keyfold::spgemm(Exec{}, A, A, {.op_a = Keyfold::Operation::conjugate_transpose});
}
#endif

#ifdef MISTAKE_BLOCK_VALUES
// Error: Value must be an integer, a real or a Kokkos::complex
struct Block {
  double items[2][2];
};
auto coarse(const CsrMatrix<Block>& A) {
  return Keyfold::galerkin(Exec{}, A, A);
}
#endif

#ifdef MISTAKE_CONST_VALUES
// Error: and not const
auto square(const CsrMatrix<const double>& A) {
  return Keyfold::spgemm(Exec{}, A, A);
}
#endif

#ifdef MISTAKE_SHORT_INDEX
// Error: IndexType
CsrMatrix<double, short> A;
#endif

#ifdef MISTAKE_TWO_MATRIX_TYPES
// Error: the operands must have one type
auto product(const CsrMatrix<double>& A, const CsrMatrix<float>& B) {
  return Keyfold::spgemm(Exec{}, A, B);
}
#endif

#ifdef MISTAKE_SEMIRING_WITHOUT_ORDER
// Error: a merge rule Add that takes the matrices' values
auto paths(const CsrMatrix<Kokkos::complex<double>>& A) {
  return Keyfold::spgemm<Keyfold::MinPlus>(Exec{}, A, A);
}
#endif

#ifdef MISTAKE_MERGE_RULE_FOR_SEMIRING
// Error: a semiring needs a static multiply
auto paths(const CsrMatrix<double>& A) {
  return Keyfold::spgemm<Keyfold::Min>(Exec{}, A, A);
}
#endif

#ifdef MISTAKE_MEMORY_SPACE_FOR_INSTANCE
// Error: must be an execution space instance
auto square(const CsrMatrix<double>& A) {
  return Keyfold::spgemm(Exec::memory_space{}, A, A);
}
#endif
