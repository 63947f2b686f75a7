#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace tool {

using Magnitude = std::uint64_t;

template <class Value>
KOKKOS_FUNCTION Magnitude magnitude(Value whole) {
  const auto bits = static_cast<Magnitude>(static_cast<std::int64_t>(whole));
  return whole < 0 ? ~bits + 1 : bits;
}

template <class Matrix>
using Magnitudes = Kokkos::View<Magnitude*, typename Matrix::memory_space>;

template <class Matrix>
struct LargestInRow {
  Matrix B;
  Magnitudes<Matrix> largest;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (auto k = B.row_map()(row); k < B.row_map()(row + 1); ++k) {
      largest(row) = Kokkos::max(largest(row), magnitude(B.values()(k)));
    }
  }
};

/// No term and no partial sum in a row of A·B passes the sum, over that row of A, of each magnitude
/// times the largest in its row of B.
template <class Matrix>
struct FirstRowPastLimit {
  Matrix A;
  Magnitudes<Matrix> largest;
  Magnitude limit;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& first) const {
    Magnitude room = limit;
    for (auto k = A.row_map()(row); k < A.row_map()(row + 1); ++k) {
      const Magnitude a = magnitude(A.values()(k));
      const Magnitude b = largest(A.entries()(k));
      if (b != 0 && a > room / b) {
        first = Kokkos::min(first, row);
        return;
      }
      room -= a * b;
    }
  }
};

/// Throws unless A·B, both of whole numbers, is sure to be exact in their type.
template <class ExecutionSpace, class Matrix>
void require_exact_product(const ExecutionSpace& exec, const Matrix& A, const Matrix& B) {
  if (A.columns() != B.rows()) return;  // which spgemm refuses
  using Rows = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
  constexpr int bits = std::numeric_limits<typename Matrix::value_type>::digits;
  const Magnitudes<Matrix> largest(Kokkos::view_alloc(exec, "Keyfold::tool::largest"), B.rows());
  Kokkos::parallel_for("Keyfold::tool::largest", Rows(exec, 0, B.rows()),
                       LargestInRow<Matrix>{B, largest});
  std::int64_t first = 0;
  Kokkos::parallel_reduce("Keyfold::tool::bound", Rows(exec, 0, A.rows()),
                          FirstRowPastLimit<Matrix>{A, largest, (Magnitude{1} << bits) - 1},
                          Kokkos::Min<std::int64_t>(first));
  if (first >= A.rows()) return;
  throw std::overflow_error(
      "the integers in row " + std::to_string(first + 1) + " of the product may reach 2^" +
      std::to_string(bits) +
      ", and would not be exact; declare the files real to have them rounded");
}

}  // namespace tool
