#include "Check.hpp"

#include "../Scramble.hpp"

#include <type_traits>

namespace bench {
namespace {

using Rows = Kokkos::RangePolicy<ExecutionSpace>;

/// The vector x is computed, never stored: B may have a hundred million columns.
KOKKOS_INLINE_FUNCTION RowSum x_at(Index column) {
  const double x = 0.5 + uniform(column);
  return {x, x};
}

KOKKOS_INLINE_FUNCTION double magnitude(const Complex& z) {
  return Kokkos::abs(z.real()) + Kokkos::abs(z.imag());
}

KOKKOS_INLINE_FUNCTION void add_term(RowSum& total, const Complex& factor, const RowSum& item) {
  total.sum += factor * item.sum;
  total.magnitude += magnitude(factor) * item.magnitude;
}

/// A vector that is x unless it is stored.
struct Vector {
  Array<RowSum> items;

  KOKKOS_FUNCTION RowSum operator()(Index i) const {
    return items.is_allocated() ? items(i) : x_at(i);
  }
};

KOKKOS_INLINE_FUNCTION RowSum row_times(const Csr& M, Index row, const Vector& vector) {
  RowSum total{0, 0};
  for (Index at = M.row_map(row); at < M.row_map(row + 1); ++at) {
    add_term(total, Complex(M.values(at)), vector(M.entries(at)));
  }
  return total;
}

/// Adds `factor`·M·vector to `result`.
struct Multiply {
  double factor;
  Csr M;
  Vector vector;
  Array<RowSum> result;

  KOKKOS_FUNCTION void operator()(Index row) const {
    add_term(result(row), factor, row_times(M, row, vector));
  }
};

struct MultiplyTransposed {
  Csr M;
  Vector vector;
  Array<RowSum> result;

  KOKKOS_FUNCTION void operator()(Index row) const {
    for (Index at = M.row_map(row); at < M.row_map(row + 1); ++at) {
      RowSum term{0, 0};
      add_term(term, Complex(M.values(at)), vector(row));
      RowSum& total = result(M.entries(at));
      Kokkos::atomic_add(&total.sum.real(), term.sum.real());
      Kokkos::atomic_add(&total.sum.imag(), term.sum.imag());
      Kokkos::atomic_add(&total.magnitude, term.magnitude);
    }
  }
};

/// A·B·x over the positions that A has. The rows of both are sorted, and are walked side by side.
struct MultiplyMasked {
  Csr A;
  Csr B;
  Array<RowSum> result;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index end = A.row_map(row + 1);
    for (Index at = A.row_map(row); at < end; ++at) {
      Index admitted = A.row_map(row);
      for (Index from = B.row_map(A.entries(at)); from < B.row_map(A.entries(at) + 1); ++from) {
        const Index column = B.entries(from);
        while (admitted < end && A.entries(admitted) < column) ++admitted;
        if (admitted == end || A.entries(admitted) != column) continue;
        add_term(result(row), Complex(A.values(at)) * Complex(B.values(from)), x_at(column));
      }
    }
  }
};

struct CountProducts {
  Array<Index> a_entries;
  Array<Index> b_row_map;

  KOKKOS_FUNCTION void operator()(Index at, std::int64_t& products) const {
    products += b_row_map(a_entries(at) + 1) - b_row_map(a_entries(at));
  }
};

struct LongestRow {
  Array<Index> row_map;

  KOKKOS_FUNCTION void operator()(Index row, Index& longest) const {
    longest = Kokkos::max(longest, row_map(row + 1) - row_map(row));
  }
};

/// The rounding allowed in a row's sum, relative to its terms' magnitudes.
double tolerance_for(const Csr& A) {
  Index longest = 0;
  Kokkos::parallel_reduce("bench::check::longest", Rows(0, A.rows), LongestRow{A.row_map},
                          Kokkos::Max<Index>(longest));
  return std::is_same_v<Value, float> ? 2e-5 + (2e-8 * static_cast<double>(longest)) : 1e-11;
}

Array<RowSum> zeros(Index size) {
  Array<RowSum> items("bench::check::vector", size);
  return items;
}

template <class Functor>
Vector computed(Index rows, const Functor& functor) {
  Kokkos::parallel_for("bench::check::multiply", Rows(0, rows), functor);
  return {functor.result};
}

Vector times(const Csr& M, const Vector& vector) {
  return computed(M.rows, Multiply{1, M, vector, zeros(M.rows)});
}

Vector transposed_times(const Csr& M, const Vector& vector) {
  return computed(M.rows, MultiplyTransposed{M, vector, zeros(M.columns)});
}

Vector result_times_x(Operation operation, const Csr& A, const Csr& B) {
  switch (operation) {
    case Operation::product:
      return times(A, times(B, {}));
    case Operation::galerkin:
      return transposed_times(B, times(A, times(B, {})));
    case Operation::masked:
      return computed(A.rows, MultiplyMasked{A, B, zeros(A.rows)});
    case Operation::transpose:
      return transposed_times(A, {});
    default:
      return computed(A.rows, Multiply{add_factor, A, {}, times(B, {}).items});
  }
}

/// Counts C's faulty rows, and sums a hash of its pattern that ignores the order within a row.
struct Inspect {
  Csr C;
  Index nnz;
  Array<RowSum> expected;
  double tolerance;
  Vector x_vector{};

  KOKKOS_FUNCTION void operator()(Index row, std::int64_t& malformed, std::int64_t& unsorted,
                                  std::int64_t& wrong, std::uint64_t& checksum) const {
    const Index begin = C.row_map(row);
    const Index end = C.row_map(row + 1);
    if (begin < 0 || end < begin || end > nnz || (row == 0 && begin != 0) ||
        (row + 1 == C.rows && end != nnz)) {
      ++malformed;
      return;
    }
    const std::uint64_t row_seed = scramble(row);
    bool in_range = true;
    bool ascending = true;
    for (Index at = begin; at < end; ++at) {
      in_range &= C.entries(at) >= 0 && C.entries(at) < C.columns;
      ascending &= at == begin || C.entries(at - 1) < C.entries(at);
      checksum += scramble(row_seed + C.entries(at));
    }
    const double error = magnitude(row_times(C, row, x_vector).sum - expected(row).sum);
    malformed += in_range ? 0 : 1;
    unsorted += ascending ? 0 : 1;
    wrong += error <= tolerance * expected(row).magnitude ? 0 : 1;  // a NaN is wrong
  }
};

}  // namespace

Checker::Checker(Operation operation, const Csr& A, const Csr& B)
    : columns_(operation == Operation::transpose ? A.rows : B.columns),
      expected_(result_times_x(operation, A, B).items),
      tolerance_(tolerance_for(A)) {
  if (operation == Operation::product || operation == Operation::masked) {
    Kokkos::parallel_reduce("bench::check::products", Rows(0, A.nnz()),
                            CountProducts{A.entries, B.row_map}, products_);
  }
}

std::string Checker::fault(const Csr& C, bool must_be_sorted, const std::string& source) {
  using std::to_string;
  if (C.rows != static_cast<Index>(expected_.size()) || C.columns != columns_) {
    return "its shape is " + to_string(C.rows) + " by " + to_string(C.columns);
  }

  std::int64_t malformed = 0;
  std::int64_t unsorted = 0;
  std::int64_t wrong = 0;
  std::uint64_t checksum = 0;
  Kokkos::parallel_reduce("bench::check::c", Rows(0, C.rows),
                          Inspect{C, C.nnz(), expected_, tolerance_}, malformed, unsorted, wrong,
                          checksum);
  if (malformed > 0) return to_string(malformed) + " rows have offsets or columns out of range";
  if (must_be_sorted && unsorted > 0) return to_string(unsorted) + " rows are not sorted";
  if (wrong > 0) return "C x is wrong in " + to_string(wrong) + " rows";

  if (first_source_.empty()) {
    first_source_ = source;
    nnz_ = C.nnz();
    checksum_ = checksum;
  }
  if (C.nnz() == nnz_ && checksum == checksum_) return {};
  return "its pattern of " + to_string(C.nnz()) + " entries differs from " + first_source_ +
         "'s of " + to_string(nnz_);
}

}  // namespace bench
