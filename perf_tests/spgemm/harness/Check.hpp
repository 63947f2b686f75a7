#pragma once

#include "../Contender.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace bench {

/// One entry of a matrix times a vector, beside the sum of its terms' magnitudes.
struct RowSum {
  Complex sum;
  double magnitude;
};

/// Checks results of one operation without forming another: C·x must be what the operands make of
/// x, such as A·(B·x); C must be well formed; and its pattern must be that of the first C that
/// passed.
class Checker {
 public:
  Checker(Operation operation, const Csr& A, const Csr& B);

  /// What is wrong with `C`, which came from `source`; empty if nothing is.
  [[nodiscard]] std::string fault(const Csr& C, bool must_be_sorted, const std::string& source);

  /// The multiplications in A·B; zero for an operation that does not form it.
  [[nodiscard]] std::int64_t products() const { return products_; }
  /// nnz(C), once a product has passed.
  [[nodiscard]] std::int64_t nnz() const { return nnz_; }

 private:
  Index columns_;
  Array<RowSum> expected_;
  double tolerance_;
  std::int64_t products_ = 0;
  std::string first_source_;
  std::int64_t nnz_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace bench
