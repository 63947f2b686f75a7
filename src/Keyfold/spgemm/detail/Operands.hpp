#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/detail/Pattern.hpp>
#include <Keyfold/spgemm/Options.hpp>
#include <Keyfold/spgemm/Semirings.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace Keyfold::detail {

/// The patterns of A and B: all that the symbolic phase reads.
template <class Index, class Offset>
struct Operands {
  Pattern<Index, Offset> a;
  Pattern<Index, Offset> b;
};

/// The values of A, B and C, and the arithmetic on them.
template <class Value, class Semiring>
struct Arithmetic {
  using value_type = Value;
  using semiring_type = Semiring;
  using Add = typename Semiring::Add;
  static constexpr bool with_values = true;

  const Value* a = nullptr;
  const Value* b = nullptr;
  Value* c = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION static Value zero() { return Add::template identity<Value>(); }

  KOKKOS_FORCEINLINE_FUNCTION static Value multiply(const Value& x, const Value& y) {
    return Semiring::multiply(x, y);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value add(const Value& x, const Value& y) {
    return Add{}(x, y);
  }
};

/// Stands in for Arithmetic where only C's columns are wanted.
template <class Value>
struct NoArithmetic {
  using value_type = Value;
  static constexpr bool with_values = false;

  Value* c = nullptr;
};

/// Whether terms cost less to form than to test against a complemented mask, and cannot overflow.
template <class Math>
inline constexpr bool has_cheap_terms = false;

template <class Value, class Semiring>
inline constexpr bool has_cheap_terms<Arithmetic<Value, Semiring>> =
    std::same_as<Semiring, OrAnd> || std::same_as<Semiring, PlusPair> ||
    (std::floating_point<Value> &&
     (std::same_as<Semiring, PlusTimes> || std::same_as<Semiring, MinPlus>));

/// The memory of a matrix of this type and size.
template <SparseMatrix Matrix>
std::size_t matrix_bytes(std::size_t rows, std::size_t nnz) {
  return ((rows + 1) * sizeof(typename Matrix::offset_type)) +
         (nnz * (sizeof(typename Matrix::index_type) + sizeof(typename Matrix::value_type)));
}

/// The memory of A, B and a C of `nnz` entries together: the yardstick of every budget.
template <SparseMatrix Matrix>
std::size_t product_bytes(const Matrix& A, const Matrix& B, std::size_t nnz) {
  return matrix_bytes<Matrix>(A.rows(), A.nnz()) + matrix_bytes<Matrix>(B.rows(), B.nnz()) +
         matrix_bytes<Matrix>(A.rows(), nnz);
}

template <SparseMatrix Matrix>
std::size_t reuse_budget(const SpgemmOptions& options, const Matrix& A, const Matrix& B,
                         std::size_t nnz) {
  // Enough to record finite elements of up to about 25 products to an entry of C.
  constexpr std::size_t default_multiple = 6;
  return options.reuse_bytes.value_or(default_multiple * product_bytes(A, B, nnz));
}

}  // namespace Keyfold::detail
