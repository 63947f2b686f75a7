#pragma once

#include <Keyfold/sparse/CsrMatrix.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

// Checks on what the host can see. `who` is the public function, which starts each message.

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

template <class Offset>
void check_nnz_fits(std::int64_t nnz, const char* who = "Keyfold::spgemm") {
  if (!std::in_range<Offset>(nnz)) {
    throw std::overflow_error(std::string(who) + ": C has " + std::to_string(nnz) +
                              " entries, but its offset type holds at most " +
                              std::to_string(std::numeric_limits<Offset>::max()) +
                              "; use 64-bit offsets, the fourth parameter of CsrMatrix");
  }
}

}  // namespace Keyfold::detail
