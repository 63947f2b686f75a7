#include "Check.hpp"

#include "Scramble.hpp"

#include <type_traits>

namespace bench {
namespace {

using Rows = Kokkos::RangePolicy<ExecutionSpace>;

/// Rounding allowed in a row's sum, relative to its terms' magnitudes.
constexpr double tolerance = std::is_same_v<Value, float> ? 2e-5 : 1e-11;

/// The vector x is computed, never stored: B may have a hundred million columns.
KOKKOS_INLINE_FUNCTION double x(Index column) {
  return 0.5 + uniform(column);
}

KOKKOS_INLINE_FUNCTION double magnitude(const Complex& z) {
  return Kokkos::abs(z.real()) + Kokkos::abs(z.imag());
}

KOKKOS_INLINE_FUNCTION RowSum row_times_x(const Csr& M, Index row) {
  RowSum result{0, 0};
  for (Index at = M.row_map(row); at < M.row_map(row + 1); ++at) {
    const Complex term = Complex(M.values(at)) * x(M.entries(at));
    result.sum += term;
    result.magnitude += magnitude(term);
  }
  return result;
}

struct MultiplyB {
  Csr B;
  Array<RowSum> bx;

  KOKKOS_FUNCTION void operator()(Index row) const { bx(row) = row_times_x(B, row); }
};

struct MultiplyA {
  Csr A;
  Array<Index> b_row_map;
  Array<RowSum> bx;
  Array<RowSum> abx;

  KOKKOS_FUNCTION void operator()(Index row, std::int64_t& products) const {
    RowSum result{0, 0};
    for (Index at = A.row_map(row); at < A.row_map(row + 1); ++at) {
      const Index k = A.entries(at);
      const Complex a(A.values(at));
      result.sum += a * bx(k).sum;
      result.magnitude += magnitude(a) * bx(k).magnitude;
      products += b_row_map(k + 1) - b_row_map(k);
    }
    abx(row) = result;
  }
};

/// Counts C's faulty rows, and sums a hash of its pattern that ignores the order within a row.
struct Inspect {
  Csr C;
  Index nnz;
  Array<RowSum> expected;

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
    const double error = magnitude(row_times_x(C, row).sum - expected(row).sum);
    malformed += in_range ? 0 : 1;
    unsorted += ascending ? 0 : 1;
    wrong += error <= tolerance * expected(row).magnitude ? 0 : 1;  // a NaN is wrong
  }
};

}  // namespace

Checker::Checker(const Csr& A, const Csr& B)
    : columns_(B.columns), expected_("bench::check::abx", A.rows) {
  const Array<RowSum> bx("bench::check::bx", B.rows);
  Kokkos::parallel_for("bench::check::bx", Rows(0, B.rows), MultiplyB{B, bx});
  Kokkos::parallel_reduce("bench::check::abx", Rows(0, A.rows),
                          MultiplyA{A, B.row_map, bx, expected_}, products_);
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
  Kokkos::parallel_reduce("bench::check::c", Rows(0, C.rows), Inspect{C, C.nnz(), expected_},
                          malformed, unsorted, wrong, checksum);
  if (malformed > 0) return to_string(malformed) + " rows have offsets or columns out of range";
  if (must_be_sorted && unsorted > 0) return to_string(unsorted) + " rows are not sorted";
  if (wrong > 0) return "C x differs from A (B x) in " + to_string(wrong) + " rows";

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
