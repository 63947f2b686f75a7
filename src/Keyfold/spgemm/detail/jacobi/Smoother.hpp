#pragma once

#include <Keyfold/core/Allocate.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/sparse/detail/NewArrays.hpp>
#include <Keyfold/sparse/pattern/Checks.hpp>
#include <Keyfold/sparse/pattern/Inspect.hpp>
#include <Keyfold/spgemm/detail/engine/RoundedProduct.hpp>
#include <Keyfold/spgemm/detail/front/Budget.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

// I − ωD⁻¹A as a matrix. Each row is its 1 and then A's row: a product sums a repeated column.

namespace Keyfold::detail {

template <class Index, class Offset>
struct WriteSmootherPattern {
  Pattern<Index, Offset> a;
  Offset* row_map;
  Index* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    row_map[row] = row == 0 ? 0 : a.row_map[row] + static_cast<Offset>(row);
    if (row < static_cast<std::int64_t>(a.rows)) entries[row_map[row]] = static_cast<Index>(row);
  }

  KOKKOS_FUNCTION void operator()(Index row, Offset entry) const {
    entries[entry + row + 1] = a.entries[entry];
  }
};

template <class Value, class Index, class Offset>
struct WriteSmootherValues {
  Pattern<Index, Offset> smoother;
  Value omega;
  const Value* inverse_diagonal;
  const Value* a;
  Value* values;

  KOKKOS_FUNCTION void operator()(Index row, Offset entry) const {
    const Value weight =
        rounded_product(PlusTimes{}, static_cast<Value>(-omega), inverse_diagonal[row]);
    if (entry == smoother.begin(row)) {
      values[entry] = Value{1};
    } else if (omega == Value{}) {
      values[entry] = Value{};
    } else {
      values[entry] = rounded_product(PlusTimes{}, weight, a[entry - row - 1]);
    }
  }
};

/// The arithmetic of a product with a smoother whose ω is zero. The zeros that stand for A must not
/// spread an infinity or a NaN of B to other rows.
struct PlusScaled {
  using Add = Sum;

  template <class Value>
  KOKKOS_FUNCTION static Value multiply(const Value& coefficient, const Value& value) {
    return scaled(coefficient, value);
  }
};

/// Returns `multiply(semiring)`, with the semiring that a smoother of this `omega` needs.
template <class Value, class Multiply>
auto with_semiring_for([[maybe_unused]] Value omega, const Multiply& multiply) {
  if constexpr (!std::integral<Value>)
    if (omega == Value{}) return multiply(PlusScaled{});
  return multiply(PlusTimes{});
}

/// The smoother's pattern, with room for its values, which it charges to `options`.
template <class ExecutionSpace, SparseMatrix Matrix>
Matrix make_smoother(const ExecutionSpace& exec, const Matrix& A, SpgemmOptions& options) {
  using Index = typename Matrix::index_type;
  using Offset = typename Matrix::offset_type;
  using Space = typename Matrix::memory_space;
  if (A.rows() > A.columns()) {
    throw std::invalid_argument("Keyfold::jacobi: A is " + extents_of(A).shape() +
                                ", but needs a column for each row");
  }
  if (options.op_a != Operation::none) {
    throw std::invalid_argument("Keyfold::jacobi: op_a is not supported; transpose A first");
  }
  const std::size_t rows = A.rows();
  const std::size_t nnz = A.nnz() + rows;
  check_nnz_fits<Offset>(static_cast<std::int64_t>(nnz), "Keyfold::jacobi");
  spend_workspace(options, matrix_bytes<Matrix>(rows, nnz));
  check_pattern(exec, "Keyfold::jacobi: A", A);

  const auto row_map = allocate<Offset, Space>(exec, "Keyfold::jacobi::row_map", rows + 1);
  const auto [entries, values] = NewArrays<Matrix>(exec, "Keyfold::jacobi", nnz);
  const WriteSmootherPattern<Index, Offset> write{pattern_of(A), row_map.data(), entries.data()};
  Kokkos::parallel_for("Keyfold::jacobi::write_rows", range(exec, rows + 1), write);
  for_each_entry(exec, "Keyfold::jacobi::write_columns", write.a, write);
  return Matrix(rows, A.columns(), row_map, entries, values);
}

/// Sets the smoother's values from `a`, those of A.
template <class ExecutionSpace, SparseMatrix Matrix>
void set_smoother(const ExecutionSpace& exec, const Matrix& smoother,
                  const typename Matrix::value_type* a, typename Matrix::value_type omega,
                  const typename Matrix::const_values_type& inverse_diagonal) {
  if (inverse_diagonal.size() != extents_of(smoother).rows) {
    exec.fence("Keyfold::jacobi::release");
    throw std::invalid_argument("Keyfold::jacobi: A has " + std::to_string(smoother.rows()) +
                                " rows, but the inverse diagonal has " +
                                std::to_string(inverse_diagonal.size()));
  }
  using Write = WriteSmootherValues<typename Matrix::value_type, typename Matrix::index_type,
                                    typename Matrix::offset_type>;
  for_each_entry(
      exec, "Keyfold::jacobi::write_values", pattern_of(smoother),
      Write{pattern_of(smoother), omega, inverse_diagonal.data(), a, smoother.values().data()});
}

}  // namespace Keyfold::detail
